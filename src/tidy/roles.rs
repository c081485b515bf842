//! What each row below a header is: data, a heading, a note, or the header again.

use itertools::Itertools;

use super::Style;
use super::frame::Frame;
use super::head::Sample;
use super::parts::{Part, repeats};
use super::text::{is_mark, is_sentence, mentions, opens_note, same_wording};
use super::values::{Look, is_dash};

/// Words of a row that marks a condition on moving up a scale. It heads nothing.
const BARRIER_WORDS: &[&str] =
    &["barrier", "bar", "advancement", "transition", "progression", "gateway", "attainment"];
/// Directly above the notes, a lone cell of this many words is the first of them.
const NOTE_WORDS: usize = 5;
/// `per 1,000 people` is about the longest of units.
const UNIT_WORDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Data,
    Heading,
    Note,
    RepeatedHeader,
}

/// The role of each row of the part's body.
pub fn roles(part: &Part<'_>, ends_table: bool, style: Style) -> Vec<Role> {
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
    if let Some((first, &row)) = roles.first_mut().zip(rows.first())
        && judge.gives_units(row)
    {
        *first = Role::Note;
    }
    let last_wide = rows.iter().rposition(|&row| judge.banner(row).is_none());
    let Some(tail) = last_wide.map(|index| index + 1) else { return vec![Role::Data; rows.len()] };
    // Once the notes at the foot begin they run to the end, and a heading there heads nothing.
    let begins = |index: &usize| match roles[*index] {
        Role::Note => true,
        Role::Heading => ends_table,
        _ => frame.follows_gap(rows[*index]) && !frame.follows_gap(rows[tail - 1]),
    };
    if let Some(start) = (tail..rows.len()).find(begins) {
        let is_prose = |&&row: &&usize| {
            judge.banner(row).is_some_and(|(_, text)| text.split_whitespace().count() >= NOTE_WORDS)
        };
        let above = rows[tail..start].iter().rev().take_while(is_prose).count();
        roles[start - above..].fill(Role::Note);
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
        // `Note 1:` with its text in the next cell.
        if let Ok((col, note)) = cells.clone().exactly_one()
            && opens_note(text)
            && is_sentence(note)
            && !self.value_columns.is_empty()
        {
            return Some((col, text));
        }
        let may_echo = self.style == Style::Page && !self.value_columns.is_empty();
        let alone = cells.all(|(_, other)| may_echo && same_wording(text, other));
        (alone && Look::of(text) == Look::Text).then_some((col, text))
    }

    /// Whether a data file's row only says what its numbers count, as `,,hours,$` does. Taken into
    /// the header, it would put the file in another family than its plainer copies.
    fn gives_units(&self, row: usize) -> bool {
        let is_unit = |(col, text): (usize, &str)| {
            self.value_columns.contains(&col)
                && Look::of(text) == Look::Text
                && text.split_whitespace().count() <= UNIT_WORDS
        };
        // A dash stands for no unit.
        let mut cells = self.frame.filled(row).filter(|(_, text)| !is_dash(text)).peekable();
        self.style == Style::Data && cells.peek().is_some() && cells.all(is_unit)
    }

    fn role(&self, row: usize, col: usize, text: &str) -> Role {
        let peers = self.full_rows.iter().map(|&peer| self.frame.text(peer, col));
        let spans = self.frame.reach(row, col) > 1;
        let wordy = is_sentence(text) && (spans || !peers.clone().any(is_sentence));
        let barrier = self.style == Style::Page && mentions(text, BARRIER_WORDS);
        // A label like its neighbours, whose amounts were left blank.
        let sibling = !spans
            && self.frame.lone(row).is_some()
            && peers.clone().any(|peer| same_pattern(peer, text));
        let merged_down = !spans && self.frame.merge(row, col).is_some();
        let footnote = opens_note(text) && text.contains([' ', ':']) || text.chars().all(is_mark);
        let stands_out = spans || !self.value_columns.is_empty();
        if sibling || merged_down {
            Role::Data
        } else if footnote || (wordy || barrier) && stands_out {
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
