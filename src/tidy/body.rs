//! The rows below a header: data is copied into a draft, and headings and notes are set apart.

use super::draft::{Draft, Field, Origin};
use super::frame::Frame;
use super::parts::Part;
use super::roles::{Role, roles};
use super::text::{is_sentence, mentions, opens_note, unwrap};
use super::values::Look;
use super::{Style, columns};
use crate::model::address::Address;
use crate::model::table::{SetApart, SetApartKind};

/// The name of the column that carries the headings printed among the rows.
const HEADING: &str = "heading";
const NOTE_HEADERS: &[&str] = &["note", "notes", "comment", "comments", "remark", "remarks"];

/// One table's rows.
pub struct Body {
    pub draft: Draft,
    /// The rows that come directly after a heading or a note.
    pub breaks: Vec<usize>,
    headings: Vec<Heading>,
}

struct Heading {
    /// The first row below it.
    start: usize,
    text: String,
    address: Option<Address>,
}

impl Body {
    /// The rows of all `parts`, if any are data.
    pub fn gather(parts: &[Part<'_>], style: Style) -> Option<Self> {
        let first = parts.first()?;
        let draft = Draft {
            caption: first.caption.clone(),
            section: first.frame.grid.section.clone(),
            fields: (first.headers().zip(&first.header_cells))
                .map(|(tiers, cells)| Field::headed(tiers.clone(), cells.clone()))
                .collect(),
            headerless: first.zones.header.is_empty(),
            scanned: parts.iter().any(|part| part.frame.grid.scanned),
            ..Draft::default()
        };
        let mut body = Self { draft, breaks: Vec::new(), headings: Vec::new() };
        for (index, part) in parts.iter().enumerate() {
            body.append(part, &roles(part, index + 1 == parts.len(), style), style);
        }
        body.settle_columns(first, style);
        (body.draft.rows() > 0).then_some(body)
    }

    fn append(&mut self, part: &Part<'_>, roles: &[Role], style: Style) {
        let (frame, page) = (part.frame, part.frame.grid.page);
        let mut data = Vec::with_capacity(roles.len());
        for (&row, role) in part.zones.body.iter().zip(roles) {
            let kind = match role {
                Role::RepeatedHeader => continue,
                Role::Data => {
                    data.push(row);
                    self.draft.pages.push(page);
                    continue;
                }
                Role::Note => SetApartKind::Note,
                Role::Heading => {
                    let first = frame.filled(row).next();
                    self.headings.push(Heading {
                        start: self.draft.rows(),
                        text: first.map(|(_, text)| unwrap(text).into_owned()).unwrap_or_default(),
                        address: first.map(|(col, _)| frame.address(row, col)),
                    });
                    SetApartKind::Heading
                }
            };
            self.breaks.push(self.draft.rows());
            self.draft.set_apart.push(SetApart {
                kind,
                page,
                text: frame.line(row, " | "),
                label: frame.line(row, " "),
                cells: Vec::new(),
            });
        }
        for (field, col) in self.draft.fields.iter_mut().zip(&part.columns) {
            let fills = !mentions(&field.header(), NOTE_HEADERS);
            for &row in &data {
                let cell = col.map(|col| (printed_row(frame, row, col, fills), col));
                let text = cell.map_or("", |(row, col)| frame.text(row, col));
                field.addresses.push(cell.map(|(row, col)| frame.address(row, col)));
                field.printed.push(&if style == Style::Page { unwrap(text) } else { text.into() });
            }
        }
    }

    fn settle_columns(&mut self, first: &Part<'_>, style: Style) {
        let draft = &mut self.draft;
        // A named column stays even when empty, so that the table keeps its family.
        let is_named = |col: usize| {
            first.zones.header.iter().any(|&row| !first.frame.text(row, col).is_empty())
        };
        let mut cols = 0..;
        draft.fields.retain(|field| cols.next().is_some_and(is_named) || !field.is_blank());
        if style == Style::Page {
            columns::merge_halves(&mut draft.fields);
            columns::adopt_stray_headers(&mut draft.fields);
            if self.breaks.is_empty() {
                columns::stack_blocks(draft);
            }
        }
        draft.name_blanks();
        if !draft.headerless && !self.headings.is_empty() {
            draft.fields.insert(0, heading_field(&self.headings, draft.rows()));
        }
    }
}

/// A cell's own row or, if the column `fills`, that of the label merged down over it. Notes and
/// amounts are not repeated.
fn printed_row(frame: &Frame<'_>, row: usize, col: usize, fills: bool) -> usize {
    if !fills || !frame.text(row, col).is_empty() {
        return row;
    }
    let is_label = |&top: &usize| {
        let text = frame.text(top, col);
        let is_amount =
            matches!(Look::of(text), Look::Number | Look::Percent) && text.len() > "9.9".len();
        !is_amount && !is_sentence(text) && !opens_note(text)
    };
    let span = frame.merge(row, col).filter(|span| span.col == col);
    span.map(|span| span.row).filter(is_label).unwrap_or(row)
}

/// Of several headings one above another, the last counts.
fn heading_field(headings: &[Heading], rows: usize) -> Field {
    let above = |row: usize| headings[..headings.partition_point(|h| h.start <= row)].last();
    Field {
        printed: (0..rows).map(|row| above(row).map_or("", |heading| &heading.text)).collect(),
        addresses: (0..rows).map(|row| above(row)?.address).collect(),
        ..Field::derived(HEADING, "Heading", Origin::Headings)
    }
}
