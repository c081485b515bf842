//! The rows below a header: data is copied into a draft, and headings and notes are set apart.

use std::borrow::Cow;

use itertools::Itertools;

use super::Style;
use super::draft::{Draft, Field, Origin};
use super::frame::Frame;
use super::head::Sample;
use super::parts::{Part, repeats};
use super::text::{is_sentence, mentions, opens_note, same_wording, unwrap};
use super::values::Look;
use crate::model::table::{SetApart, SetApartKind};

/// The name of the column that carries the headings printed among the rows.
const HEADING: &str = "heading";
/// Words of a row that marks a condition on moving up a scale. It heads nothing.
const BARRIER_WORDS: &[&str] =
    &["barrier", "bar", "advancement", "transition", "progression", "gateway", "attainment"];
const NOTE_HEADERS: &[&str] = &["note", "notes", "comment", "comments", "remark", "remarks"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Data,
    Heading,
    Note,
    RepeatedHeader,
}

/// One table's rows, and the places among them where a row that is not data interrupts.
pub struct Body {
    pub draft: Draft,
    pub breaks: Vec<usize>,
}

pub fn gather(parts: &[Part<'_>], style: Style) -> Option<Body> {
    let first = parts.first()?;
    let mut draft = Draft {
        caption: first.caption.clone(),
        section: first.frame.grid.section.clone(),
        fields: first.headers().cloned().map(Field::headed).collect(),
        headerless: first.zones.header.is_empty(),
        scanned: parts.iter().any(|part| part.frame.grid.scanned),
        ..Draft::default()
    };
    let labels = draft.fields.iter().map(|f| !mentions(&f.header(), NOTE_HEADERS)).collect_vec();
    let (mut headings, mut breaks) = (Vec::new(), Vec::new());
    for (index, part) in parts.iter().enumerate() {
        let (frame, page) = (part.frame, part.frame.grid.page);
        for (&row, role) in part.zones.body.iter().zip(roles(part, index + 1 == parts.len(), style))
        {
            let kind = match role {
                Role::RepeatedHeader => continue,
                Role::Data => {
                    for ((field, &col), &label) in
                        draft.fields.iter_mut().zip(&part.columns).zip(&labels)
                    {
                        field.printed.push(&cell(frame, row, col, label, style));
                    }
                    draft.pages.push(page);
                    continue;
                }
                Role::Note => SetApartKind::Note,
                Role::Heading => {
                    let text = frame.filled(row).next().map(|(_, text)| unwrap(text));
                    headings.push((draft.rows(), text.unwrap_or_default()));
                    SetApartKind::Heading
                }
            };
            breaks.push(draft.rows());
            draft.set_apart.push(SetApart { kind, page, text: frame.line(row, " | ") });
        }
    }
    drop_empty_fields(&mut draft, first, style);
    if !draft.headerless && !headings.is_empty() {
        draft.fields.insert(0, heading_field(&headings, draft.rows()));
    }
    (draft.rows() > 0).then_some(Body { draft, breaks })
}

/// A cell's text, or that of the label merged down over it. Notes and amounts are not repeated.
fn cell<'g>(frame: &Frame<'g>, row: usize, col: usize, label: bool, style: Style) -> Cow<'g, str> {
    let mut text = frame.text(row, col);
    if text.is_empty()
        && label
        && let Some(span) = frame.merge(row, col).filter(|span| span.col == col)
    {
        let merged = frame.text(span.row, col);
        let amount =
            matches!(Look::of(merged), Look::Number | Look::Percent) && merged.len() > "9.9".len();
        if !amount && !is_sentence(merged) && !opens_note(merged) {
            text = merged;
        }
    }
    if style == Style::Page { unwrap(text) } else { Cow::Borrowed(text) }
}

/// A named column of a data file stays even when empty, so that the file keeps its family.
fn drop_empty_fields(draft: &mut Draft, first: &Part<'_>, style: Style) {
    let mut columns = first.columns.iter();
    let named =
        |col: usize| first.zones.header.iter().any(|&row| !first.frame.text(row, col).is_empty());
    draft.fields.retain(|field| {
        columns.next().is_some_and(|&col| named(col))
            || field.printed.iter().any(|text| !text.is_empty())
    });
    if style == Style::Page {
        adopt_stray_headers(&mut draft.fields);
    }
}

/// On a page, a header may be set one column to the side of its cells.
fn adopt_stray_headers(fields: &mut Vec<Field>) {
    let is_empty = |field: &Field| field.printed.iter().all(str::is_empty);
    for index in (1..fields.len()).rev() {
        let Some([left, right]) = fields.get_mut(index - 1..=index) else { continue };
        let (header, cells, spare) = match (is_empty(left), is_empty(right)) {
            (true, false) => (left, right, index - 1),
            (false, true) => (right, left, index),
            _ => continue,
        };
        if cells.tiers.is_empty() || cells.tiers == header.tiers {
            (cells.name, cells.tiers) = (header.name.clone(), header.tiers.clone());
            fields.remove(spare);
        }
    }
}

/// `headings` holds each heading with the first row below it. Of several in a row, the last counts.
fn heading_field(headings: &[(usize, Cow<'_, str>)], rows: usize) -> Field {
    let above =
        |row: usize| headings[..headings.partition_point(|(start, _)| *start <= row)].last();
    Field {
        printed: (0..rows).map(|row| above(row).map_or("", |(_, text)| text)).collect(),
        ..Field::derived(HEADING, "Heading", Origin::Headings)
    }
}

fn roles(part: &Part<'_>, ends_table: bool, style: Style) -> Vec<Role> {
    let (frame, rows) = (part.frame, part.zones.body);
    let judge = Judge::new(part, style);
    let role = |&row: &usize| {
        let repeated = || part.zones.header.iter().any(|&header| repeats(frame, row, header));
        match judge.banner(row) {
            Some((col, text)) => judge.role(row, col, text),
            None if frame.columns.len() > 1 && repeated() => Role::RepeatedHeader,
            None => Role::Data,
        }
    };
    let mut roles = rows.iter().map(role).collect_vec();
    let last_wide = rows.iter().rposition(|&row| judge.banner(row).is_none());
    let Some(tail) = last_wide.map(|index| index + 1) else { return vec![Role::Data; rows.len()] };
    // Once the notes at the foot begin they run to the end, and a heading there heads nothing.
    let begins = |index: &usize| match roles[*index] {
        Role::Note => true,
        Role::Heading => ends_table,
        _ => frame.follows_gap(rows[*index]) && !frame.follows_gap(rows[tail - 1]),
    };
    if let Some(start) = (tail..rows.len()).find(begins) {
        roles[start..].fill(Role::Note);
    }
    roles
}

/// Judges the rows that say only one thing.
struct Judge<'f> {
    frame: &'f Frame<'f>,
    style: Style,
    /// The first rows that say more.
    full_rows: Vec<usize>,
    value_columns: Vec<usize>,
    /// Whether the table is laid out under headings. In a data file, a row with one cell filled is
    /// otherwise just a row with blanks.
    has_headings: bool,
}

impl<'f> Judge<'f> {
    /// Rows enough to show what a column's labels are like.
    const WITNESSES: usize = 60;

    fn new(part: &Part<'f>, style: Style) -> Self {
        let (frame, rows) = (part.frame, part.zones.body);
        let full_rows = rows.iter().copied().filter(|&row| frame.lone(row).is_none());
        let sample = Sample::new(frame, rows);
        let value_columns = sample.value_columns.iter().map(|&(col, _)| col).collect_vec();
        let lone = |row: &&usize| frame.lone(**row).is_some();
        let opens_with_one = rows.first().is_some_and(|row| lone(&row))
            && rows.iter().filter(lone).nth(1).is_some()
            && value_columns.len() > 1;
        Self {
            frame,
            style,
            full_rows: full_rows.take(Self::WITNESSES).collect(),
            has_headings: opens_with_one || style == Style::Page && !value_columns.is_empty(),
            value_columns,
        }
    }

    /// The one thing that a row says in words, be it once or, on a page, in each column of values.
    fn banner(&self, row: usize) -> Option<(usize, &'f str)> {
        let mut cells = self.frame.filled(row);
        let (col, text) = cells.next().filter(|_| self.frame.columns.len() > 1)?;
        let may_echo = self.style == Style::Page && !self.value_columns.is_empty();
        let alone = cells.all(|(_, other)| may_echo && same_wording(text, other));
        (alone && Look::of(text) == Look::Text).then_some((col, text))
    }

    fn role(&self, row: usize, col: usize, text: &str) -> Role {
        let peers = self.full_rows.iter().map(|&peer| self.frame.text(peer, col));
        let spans = self.frame.reach(row, col) > 1;
        let wordy = is_sentence(text) && (spans || !peers.clone().any(is_sentence));
        let barrier = self.style == Style::Page && mentions(text, BARRIER_WORDS);
        // A label like its neighbours, whose amounts were left blank.
        let sibling = !spans && peers.clone().any(|peer| same_pattern(peer, text));
        if sibling || self.frame.merge(row, col).is_some_and(|span| span.rows > 1 && !spans) {
            Role::Data
        } else if opens_note(text) && text.contains([' ', ':'])
            || (wordy || barrier) && (spans || !self.value_columns.is_empty())
        {
            Role::Note
        } else if spans || self.has_headings {
            Role::Heading
        } else {
            Role::Data
        }
    }
}

/// Whether two numbered labels differ only in their numbers.
fn same_pattern(a: &str, b: &str) -> bool {
    fn pattern(text: &str) -> impl Iterator<Item = char> {
        text.chars().map(|c| if c.is_numeric() { '0' } else { c }).dedup()
    }
    a.contains(char::is_numeric) && pattern(a).eq(pattern(b))
}
