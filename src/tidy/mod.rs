//! Grids as printed become tables of named, typed columns. Pure: no I/O.
//!
//! Between the two stands each table's [`Layout`]. It is made in four steps, since each needs the
//! cells as the step before leaves them: the outline of the table, the format of each column, the
//! part that each row plays, and the headers that are data. Every step is first judged by `infer`
//! and then carried out by `apply`.

mod apply;
mod draft;
mod facts;
mod findings;
mod frame;
mod infer;
mod layout;
mod mend;
mod pay;
mod stated;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod topic;
mod values;

use chrono::NaiveDate;
use itertools::Itertools;

use self::apply::Body;
use self::findings::Findings;
use self::frame::Frame;
use self::infer::Survey;
use self::layout::Layout;
use self::pay::Scales;
use self::values::Habits;
use crate::model::context::VALID_FROM;
use crate::model::grid::{Extraction, Grid, SourceKind};
use crate::model::recipe::Recipe;
use crate::model::table::{Reading, Table};

/// Who a file was laid out for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// A reader, who understands wrapped lines and labels printed once for several rows.
    Page,
    /// A program, to which a blank is a blank.
    Data,
}

/// What the tables of one document share.
struct Context {
    kind: SourceKind,
    style: Style,
    habits: Habits,
    scales: Scales,
    /// The day on which the document says that it takes effect.
    commencement: Option<NaiveDate>,
    findings: Findings,
}

/// Makes tables of a document's grids, and says where they may differ from its pages.
pub fn tidy(extraction: Extraction) -> Reading {
    let Extraction { kind, title, pages, grids, prose, diagnostics, ocr } = extraction;
    let style = match kind {
        SourceKind::Pdf | SourceKind::Docx | SourceKind::Html => Style::Page,
        SourceKind::Sheet | SourceKind::Csv => Style::Data,
    };
    let (habits, scales, findings) =
        (Habits::default(), Scales::default(), Findings::new(diagnostics));
    let mut context = Context { kind, style, habits, scales, commencement: None, findings };
    let fields = facts::field_lines(kind, &prose, &grids);
    let outlined = outline(grids, &mut context);
    // A column may be read only once the whole document has shown how it writes numbers and dates.
    let surveys = outlined.iter().map(|(layout, body)| survey(layout, body, &mut context));
    let surveys = surveys.collect_vec();
    let facts = facts::read(&prose, &fields, &context.habits);
    let commences = facts.iter().find(|fact| fact.name == VALID_FROM);
    context.commencement = commences.and_then(|fact| fact.value.parse().ok());
    let tables = outlined.into_iter().zip(surveys);
    let tables = tables.map(|((layout, body), surveys)| read(layout, body, &surveys, &mut context));
    let tables = tables.collect_vec();
    let diagnostics = context.findings.into_diagnostics(&tables);
    Reading { kind, title, pages, tables, facts, diagnostics, recipe: Recipe::new(ocr) }
}

/// Takes the grids, so that their memory is free before the values are made.
fn outline(grids: Vec<Grid>, context: &mut Context) -> Vec<(Layout, Body)> {
    let mended = grids.into_iter().map(|grid| mend::mend(grid, context.kind)).collect_vec();
    let frames =
        mended.iter().enumerate().map(|(index, grid)| Frame::new(grid, index)).collect_vec();
    let gather = |layout| {
        let body = Body::gather(&layout, &frames, context.style);
        (layout, body)
    };
    infer::outlines(&frames, context.kind, context.style, &mut context.findings)
        .into_iter()
        .map(gather)
        .collect()
}

/// Surveys each column, and notes what the table shows of the document's habits and scales.
fn survey(layout: &Layout, body: &Body, context: &mut Context) -> Vec<Survey> {
    let fields = &body.draft.fields;
    let surveys = fields.iter().map(Survey::of).collect_vec();
    let wording = fields.iter().flat_map(|field| &field.header.tiers).chain(&layout.caption);
    let in_wording = wording.map(|text| time::habits(text));
    surveys.iter().map(Survey::habits).chain(in_wording).for_each(|h| context.habits.add(h));
    if layout.pay && context.kind.is_prose() {
        context.scales.note(&body.draft);
    }
    surveys
}

fn read(mut layout: Layout, mut body: Body, surveys: &[Survey], context: &mut Context) -> Table {
    context.findings.start_table(body.draft.pages[0]);
    infer::formats(&mut layout, &body.draft, surveys, context);
    body.read(&layout);

    let checks = infer::rows(&mut layout, &mut body, context);
    let totals = context.findings.check_totals(&checks, &body);
    context.findings.check_merges(&layout, &body);
    let mut draft = body.arrange(&layout);

    layout.across = infer::across(&layout, &draft, context);
    apply::lengthen(&layout, &mut draft, context);
    let doubts = context.findings.check_cells(&draft);
    let (topic, contexts) =
        (topic::of(&layout, &draft), stated::read(&layout, &mut draft, context));
    Table { topic, contexts, totals, doubts, ..draft.finish(layout) }
}
