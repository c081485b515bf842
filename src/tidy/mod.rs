//! Grids as printed become tables of named, typed columns. Pure: no I/O.
//!
//! Grids are first cut and joined into tables (`frame`, `head`, `header`, `parts`), whose rows are
//! gathered into drafts (`roles`, `body`, `columns`). Once the whole document has shown how it
//! writes numbers and dates (`values`), each draft loses its totals (`totals`), has its labels
//! filled (`fill`) and is reshaped (`long`, `ranges`).

mod body;
mod columns;
mod doubts;
mod draft;
mod fill;
mod frame;
mod grade;
mod head;
mod header;
mod long;
mod parts;
mod ranges;
mod roles;
#[cfg(test)]
mod tests;
mod text;
mod totals;
mod values;

use itertools::Itertools;

use self::body::Body;
use self::draft::{Draft, Field};
use self::frame::Frame;
use self::long::Scales;
use self::values::{Habits, Survey};
use crate::model::diagnostic::Diagnostic;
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
    warnings: Vec<String>,
}

impl Context {
    fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    fn assume(&mut self, field: &Field, what: &str) {
        let name = if field.tiers.is_empty() { field.name.clone() } else { field.header() };
        self.warn(format!("column {name:?} {what}"));
    }
}

/// Makes tables of a document's grids. Whatever had to be assumed is in the reading's warnings.
pub fn tidy(extraction: Extraction) -> Reading {
    let Extraction { kind, title, pages, grids, diagnostics, ocr } = extraction;
    let warnings = Vec::new();
    let style = match kind {
        SourceKind::Pdf | SourceKind::Docx | SourceKind::Html => Style::Page,
        SourceKind::Sheet | SourceKind::Csv => Style::Data,
    };
    let mut context =
        Context { kind, style, habits: Habits::default(), scales: Scales::default(), warnings };
    let bodies = gather(grids, &mut context);
    let surveys = bodies.iter().map(|body| survey(&body.draft, &mut context)).collect_vec();
    let finished = bodies.into_iter().zip(surveys);
    let tables = finished.map(|(body, surveys)| finish(body, &surveys, &mut context)).collect();
    Reading {
        kind,
        title,
        pages,
        tables,
        diagnostics: diagnostics
            .into_iter()
            .chain(context.warnings.into_iter().unique().map(Diagnostic::remark))
            .collect(),
        recipe: Recipe::new(ocr),
    }
}

/// Takes the grids, so that their memory is free before the values are made.
fn gather(grids: Vec<Grid>, context: &mut Context) -> Vec<Body> {
    let frames = grids.iter().zip(0..).map(|(grid, index)| Frame::new(grid, index)).collect_vec();
    let (mut bodies, mut header_before) = (Vec::new(), Vec::new());
    for mut parts in parts::tables(&frames, context.style) {
        // Neither a box with a single row nor the few lines of a cover sheet have a header.
        let is_box = context.kind.is_prose() && parts.iter().all(|part| part.zones.body.is_empty());
        let is_cover = context.kind == SourceKind::Sheet
            && frames.len() > 1
            && parts.iter().all(|part| part.frame.is_few_lines());
        if is_box || is_cover {
            parts.iter_mut().for_each(parts::Part::drop_header);
        }
        if let Some(first) = parts.first_mut() {
            if first.complete_header(&header_before) {
                let page = first.frame.grid.page;
                context
                    .warn(format!("page {page}: blank headers were taken from the table before"));
            }
            header_before = first.headers().cloned().collect();
        }
        match (Body::gather(&parts, context.style), parts.first()) {
            (Some(body), _) => bodies.push(body),
            (None, Some(part)) => {
                let header = part.headers().flatten().join(", ");
                context.warn(format!("the table headed {header:?} has no rows"));
            }
            (None, None) => {}
        }
    }
    bodies
}

/// Surveys each column, and notes what the table shows of the document's habits and scales.
fn survey(draft: &Draft, context: &mut Context) -> Vec<Survey> {
    let surveys = draft.fields.iter().map(|field| Survey::of(&field.printed)).collect_vec();
    let wording = draft.fields.iter().flat_map(|field| &field.tiers).chain(&draft.caption);
    let in_wording = wording.map(|text| long::period::habits(text));
    surveys.iter().map(Survey::habits).chain(in_wording).for_each(|h| context.habits.add(h));
    if context.kind.is_prose() {
        context.scales.note(draft);
    }
    surveys
}

fn finish(
    Body { mut draft, breaks, .. }: Body,
    surveys: &[Survey],
    context: &mut Context,
) -> Table {
    let mut habits = Habits::default();
    surveys.iter().for_each(|survey| habits.add(survey.habits()));
    for (field, survey) in draft.fields.iter_mut().zip(surveys) {
        survey.read(field, habits, draft.scanned, context);
    }
    let totals = totals::set_apart(&mut draft, context.style);
    if context.style == Style::Page {
        let moved_up = |row: &usize| row - totals.partition_point(|total| total < row);
        let breaks = breaks.iter().merge(&totals).map(moved_up).collect_vec();
        fill::fill_labels(&mut draft, &breaks, context.kind);
    }
    long::reshape(&mut draft, context);
    ranges::widen(&mut draft, context);
    ranges::add_bases(&mut draft);
    let doubts = doubts::find(&draft);
    let table = Table { doubts, ..draft.finish() };
    context.warnings.extend(doubts::warning(&table));
    table
}
