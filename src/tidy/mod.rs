//! Grids as printed become tables of named, typed columns. Pure: no I/O.
//!
//! Between the two stands each table's [`Layout`]. It is made in four steps, since each needs the
//! cells as the step before leaves them: the outline of the table, the format of each column, the
//! part that each row plays, and the headers that are data. Every step is first judged by `infer`
//! and then carried out by `apply`, unless `correct` has a steward's word on it.

mod apply;
mod correct;
mod draft;
mod facts;
mod findings;
mod finish;
mod frame;
mod infer;
mod layout;
mod mend;
mod pay;
mod regular;
mod stated;
mod summable;
#[cfg(test)]
pub mod tests;
mod text;
mod time;
mod topic;
mod values;

use chrono::NaiveDate;
use itertools::Itertools;

use self::apply::Body;
use self::correct::Corrections;
pub use self::facts::day;
use self::findings::Findings;
use self::frame::Frame;
use self::infer::ColumnSurvey;
use self::layout::Layout;
use self::pay::Scales;
pub use self::regular::{Pass, Regular};
use self::values::{ColumnFormat, Habits};
use crate::model::context::VALID_FROM;
use crate::model::correction::Offered;
use crate::model::grid::{Extraction, Grid, SourceKind};
use crate::model::recipe::Recipe;
use crate::model::table::{Reading, Table};

/// Who a file was laid out for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Audience {
    /// A reader, who understands wrapped lines and labels printed once for several rows.
    Page,
    /// A program, to which a blank is a blank.
    Data,
}

/// What the tables of one document share.
struct DocumentState {
    kind: SourceKind,
    audience: Audience,
    habits: Habits,
    scales: Scales,
    /// The day on which the document says that it takes effect.
    commencement: Option<NaiveDate>,
    findings: Findings,
    corrections: Corrections,
}

/// Makes tables of a document's grids, and says where they may differ from its pages. It gives each
/// table's formats too, and reports a sign of life after each step.
pub fn tidy(
    extraction: Extraction,
    corrections: &[Offered],
    report: &dyn Fn(),
) -> (Reading, Vec<Vec<ColumnFormat>>) {
    let Extraction { kind, title, pages, mut grids, prose, diagnostics, ocr } = extraction;
    let audience = match kind {
        SourceKind::Pdf | SourceKind::Docx | SourceKind::Html => Audience::Page,
        SourceKind::Sheet | SourceKind::Csv => Audience::Data,
    };
    let (habits, scales, findings) =
        (Habits::default(), Scales::default(), Findings::new(diagnostics));
    let (fields, offered) = (facts::field_lines(kind, &prose, &grids), corrections);
    let corrections = Corrections::place(offered, &mut grids);
    let mut document =
        DocumentState { kind, audience, habits, scales, commencement: None, findings, corrections };
    let outlined = outline(grids, &mut document, report);
    // A column may be read only once the whole document has shown how it writes numbers and dates.
    let surveys = outlined.iter().map(|(layout, body)| survey(layout, body, &mut document, report));
    let surveys = surveys.collect_vec();
    let mut facts = facts::read(&prose, &fields, &document.habits);
    document.corrections.set_facts(offered, &mut facts);
    let commences = facts.iter().find(|fact| fact.name == VALID_FROM);
    document.commencement = commences.and_then(|fact| fact.value.parse().ok());
    let tables = outlined.into_iter().zip(surveys);
    let tables =
        tables.map(|((layout, body), surveys)| read(layout, body, &surveys, &mut document, report));
    let (tables, formats): (Vec<_>, _) = tables.unzip();
    let diagnostics = document.findings.into_diagnostics(&tables);
    let Corrections { patches, applied, lapses, .. } = document.corrections;
    let recipe = Recipe {
        offered: offered.iter().map(|offered| offered.id).collect(),
        corrections: applied.into_iter().collect(),
        ..Recipe::new(ocr)
    };
    let reading = Reading {
        kind,
        title,
        pages,
        tables,
        facts,
        diagnostics,
        recipe,
        lapses,
        corrected: patches.into_texts(),
    };
    (reading, formats)
}

/// Takes the grids, so that their memory is free before the values are made.
fn outline(
    grids: Vec<Grid>,
    document: &mut DocumentState,
    report: &dyn Fn(),
) -> Vec<(Layout, Body)> {
    let mended = grids.into_iter().map(|grid| mend::mend(grid, document.kind)).collect_vec();
    let frames =
        mended.iter().enumerate().map(|(index, grid)| Frame::new(grid, index)).collect_vec();
    let audience = document.audience;
    let gather = |layout| {
        report();
        let body = Body::gather(&layout, &frames, audience);
        (layout, body)
    };
    infer::outlines(&frames, document).into_iter().map(gather).collect()
}

/// Surveys each column, and notes what the table shows of the document's habits and scales.
fn survey(
    layout: &Layout,
    body: &Body,
    document: &mut DocumentState,
    report: &dyn Fn(),
) -> Vec<ColumnSurvey> {
    let fields = &body.draft.fields;
    let surveys = fields.iter().map(ColumnSurvey::of).inspect(|_| report()).collect_vec();
    let wording = fields.iter().flat_map(|field| &field.header.tiers).chain(&layout.caption);
    let in_wording = wording.map(|text| time::habits(text));
    surveys.iter().map(ColumnSurvey::habits).chain(in_wording).for_each(|h| document.habits.add(h));
    if layout.pay && document.kind.is_prose() {
        document.scales.note(&body.draft);
    }
    surveys
}

fn read(
    mut layout: Layout,
    mut body: Body,
    surveys: &[ColumnSurvey],
    document: &mut DocumentState,
    report: &dyn Fn(),
) -> (Table, Vec<ColumnFormat>) {
    document.findings.start_table(body.draft.pages[0]);
    infer::formats(&mut layout, &body.draft, surveys, document);
    body.read(&layout);
    report();

    let checks = infer::rows(&mut layout, &mut body, document);
    let totals = document.findings.check_totals(&checks, &body);
    document.findings.check_merges(&layout, &body);
    let mut draft = body.arrange(&layout);
    report();

    // An order that was chosen for a column is also that of the dates in headers and titles.
    let (habits, order) =
        (document.habits, layout.columns.iter().find_map(|column| column.chosen.order));
    document.habits = order.map_or(habits, |order| habits.with_order(order));
    layout.across = infer::across(&layout, &draft, document);
    apply::lengthen(&layout, &mut draft, document);
    let corrected = document.corrections.patches.cells_in(&draft);
    let doubts = document.findings.check_cells(&draft, &corrected);
    let (topic, contexts) =
        (topic::of(&layout, &draft), stated::read(&layout, &mut draft, document));
    document.habits = habits;
    report();
    let formats = draft.fields.iter().map(|field| field.format).collect();
    let mut table = Table { topic, contexts, totals, doubts, corrected, ..draft.finish(layout) };
    document.corrections.patches.restore_print(&mut table);
    (table, formats)
}
