//! What each row below a header is by its shape: data, a heading, a note, or the header again.

use itertools::Itertools;

use super::margins;
use super::restarts::repeats;
use super::sample::{RowSample, SAMPLE_ROWS};
use super::segments::Segment;
use crate::tidy::Audience;
use crate::tidy::frame::Frame;
use crate::tidy::layout::LineRole;
use crate::tidy::text::{is_sentence, opens_note, same_wording};
use crate::tidy::values::Look;
use crate::vocabulary::{Term, is_mark};

/// Directly above the notes, a lone cell of this many words is the first of them.
const NOTE_WORDS: usize = 5;

/// Where in its table a segment stands, and what is known of that table.
#[derive(Clone, Copy)]
pub struct SegmentStanding {
    pub opens: bool,
    pub closes: bool,
    pub pay: bool,
    pub audience: Audience,
}

/// The rows of the segment's body, each with its role. Those that repeat its header are left out.
pub fn roles(segment: &Segment<'_>, standing: SegmentStanding) -> Vec<(usize, LineRole)> {
    let frame = segment.frame;
    let repeated = |row: usize| {
        frame.columns.len() > 1
            && segment.zones.header.iter().any(|&header| repeats(frame, row, header))
            && frame.lone(row).is_none()
    };
    let rows = segment.zones.body.iter().copied().filter(|&row| !repeated(row)).collect_vec();
    let judge = LoneRowJudge::new(frame, &rows, standing);
    let mut roles = rows.iter().map(|&row| judge.role(row)).collect_vec();
    if rows.iter().all(|&row| judge.banner(row).is_some()) && standing.opens && standing.closes {
        roles.fill(LineRole::Data);
    } else {
        margins::mark_top(&judge.sample, &mut roles, standing.audience);
        judge.mark_notes(&rows, &mut roles);
        if standing.closes {
            margins::mark_foot(&judge.sample, &rows, &mut roles, standing.audience);
        }
    }
    if !standing.opens && rows.first().is_some_and(|&row| judge.is_tail(row)) {
        roles[0] = LineRole::Tail;
    }
    rows.into_iter().zip(roles).collect()
}

/// Judges the rows that say only one thing.
struct LoneRowJudge<'f> {
    frame: &'f Frame<'f>,
    standing: SegmentStanding,
    sample: RowSample<'f>,
    /// The first rows that say more.
    full_rows: Vec<usize>,
    /// Whether the table is laid out under headings. In a data file, a row with one cell filled is
    /// otherwise just a row with blanks.
    has_headings: bool,
    /// Lines that start with `#` are exceptions.
    has_comments: bool,
}

impl<'f> LoneRowJudge<'f> {
    fn new(frame: &'f Frame<'f>, rows: &'f [usize], standing: SegmentStanding) -> Self {
        let full_rows = rows.iter().copied().filter(|&row| frame.lone(row).is_none());
        let sample = RowSample::new(frame, rows);
        let lone = |row: &&usize| frame.lone(**row).is_some();
        let opens_with_one = rows.first().is_some_and(|row| lone(&row))
            && rows.iter().filter(lone).nth(1).is_some()
            && (sample.value_columns.len() > 1
                || frame.columns.len() > 2 && !sample.value_columns.is_empty());
        let comments = sample.rows.iter().filter(|&&row| margins::is_comment(frame, row)).count();
        Self {
            frame,
            standing,
            full_rows: full_rows.take(SAMPLE_ROWS).collect(),
            has_headings: opens_with_one
                || standing.audience == Audience::Page && !sample.value_columns.is_empty(),
            has_comments: standing.audience == Audience::Data && 2 * comments < sample.rows.len(),
            sample,
        }
    }

    fn has_values(&self) -> bool {
        !self.sample.value_columns.is_empty()
    }

    /// The one thing that a row says in words, be it once or, on a page, in each column of values.
    fn banner(&self, row: usize) -> Option<(usize, &'f str)> {
        let mut cells = self.frame.filled(row);
        let (col, text) = cells.next().filter(|_| self.frame.columns.len() > 1)?;
        // `Note 1:` with its text in the next cell.
        if let Ok((col, note)) = cells.clone().exactly_one()
            && is_sentence(note)
            && opens_note(text)
            && self.has_values()
        {
            return Some((col, text));
        }
        let may_echo = self.standing.audience == Audience::Page && self.has_values();
        let alone = cells.all(|(_, other)| may_echo && same_wording(text, other));
        // A number or a date heads rows too, in the labels' place.
        let is_words = || match Look::of(text) {
            Look::Year | Look::Date | Look::Number => {
                self.frame.columns.first() == Some(&col)
                    && !self.sample.holds_values(col)
                    && self.has_values()
            }
            look => look == Look::Text,
        };
        (alone && is_words()).then_some((col, text))
    }

    fn role(&self, row: usize) -> LineRole {
        let is_comment = self.has_comments && margins::is_comment(self.frame, row);
        if is_comment || margins::is_rule(self.frame, row) || self.is_footnotes(row) {
            return LineRole::Note;
        }
        let Some((col, text)) = self.banner(row) else {
            // `Million | tonnes`, typed into two cells.
            let mut cells = self.frame.filled(row);
            let is_unit = cells.clone().count() == 2
                && self.standing.audience == Audience::Data
                && cells.all(|(col, text)| Look::of(text) == Look::Text && self.is_unit(col));
            return if is_unit { LineRole::Heading } else { LineRole::Data };
        };
        let peers = self.full_rows.iter().map(|&peer| self.frame.text(peer, col));
        let spans = self.frame.reach(row, col) > 1;
        let wordy =
            is_sentence(text) && !text.ends_with(':') && (spans || !peers.clone().any(is_sentence));
        let barrier = self.standing.pay && Term::Barrier.is_in(text);
        // A label like its neighbours, whose amounts were left blank.
        let sibling = !spans
            && self.frame.lone(row).is_some()
            && peers.clone().any(|peer| same_pattern(peer, text));
        let footnote = opens_note(text) && text.contains([' ', ':']) || text.chars().all(is_mark);
        let stands_out = spans || self.has_values();
        if sibling {
            LineRole::Data
        } else if footnote || (wordy || barrier) && stands_out {
            LineRole::Note
        } else if spans || self.has_headings || self.is_set_off(row, col) || self.is_unit(col) {
            LineRole::Heading
        } else {
            LineRole::Data
        }
    }

    /// Whether a row of several cells is notes side by side, or a sentence across the amounts with
    /// the page's number beside it.
    fn is_footnotes(&self, row: usize) -> bool {
        if self.standing.audience != Audience::Page
            || !self.has_values()
            || self.frame.lone(row).is_some()
        {
            return false;
        }
        let mut cells = self.frame.filled(row);
        let Some((col, text)) = cells.clone().next() else { return false };
        let across = col..col + self.frame.reach(row, col);
        let covered = self.sample.value_columns.iter().filter(|(col, _)| across.contains(col));
        let is_remark = 2 * covered.count() > self.sample.value_columns.len().max(2)
            && is_sentence(text)
            && !Term::Total.opens(text);
        is_remark || cells.all(|(_, text)| opens_note(text) && text.contains(' '))
    }

    /// Whether lone words stand among amounts that all have labels, as `Million tonnes` does.
    fn is_unit(&self, col: usize) -> bool {
        let is_labelled = |&peer: &usize| {
            let first = self.frame.filled(peer).next();
            first.is_some_and(|(first, _)| first < col && !self.sample.holds_values(first))
        };
        let mut records = self.full_rows.iter().filter(|&&peer| self.frame.has_values(peer));
        self.sample.value_columns.contains(&(col, Look::Number)) && records.all(is_labelled)
    }

    /// Whether a lone cell has a column to itself, or type of its own.
    fn is_set_off(&self, row: usize, col: usize) -> bool {
        let style = self.frame.style(row);
        let peers = || self.full_rows.iter().copied();
        let mostly = |test: &dyn Fn(usize) -> bool| {
            2 * peers().filter(|&peer| test(peer)).count() > self.full_rows.len()
        };
        self.has_values()
            && (peers().all(|peer| self.frame.filled(peer).all(|(other, _)| other > col))
                || style.bold && mostly(&|peer| !self.frame.style(peer).bold)
                || mostly(&|peer| self.frame.style(peer).indent > style.indent))
    }

    /// Once the notes at the foot begin they run to the end, and a heading there heads nothing.
    fn mark_notes(&self, rows: &[usize], roles: &mut [LineRole]) {
        let Some(last_wide) = rows.iter().rposition(|&row| self.banner(row).is_none()) else {
            return;
        };
        let begins = |index: &usize| match roles[*index] {
            LineRole::Note => true,
            LineRole::Heading => self.standing.closes,
            _ => self.frame.follows_gap(rows[*index]) && !self.frame.follows_gap(rows[last_wide]),
        };
        if let Some(start) = (last_wide + 1..rows.len()).find(begins) {
            let is_prose = |&&row: &&usize| {
                self.banner(row)
                    .is_some_and(|(_, text)| text.split_whitespace().count() >= NOTE_WORDS)
            };
            let above = rows[last_wide + 1..start].iter().rev().take_while(is_prose).count();
            roles[start - above..].fill(LineRole::Note);
        }
    }

    /// Whether a page's first row has only words that go on from the page before: they start in
    /// lower case, or lack the first cell that every other row has.
    fn is_tail(&self, row: usize) -> bool {
        let Some((col, text)) = self.frame.filled(row).next() else { return false };
        let lacks_label = self.frame.reach(row, col) == 1
            && !self.frame.style(row).bold
            && self.full_rows.iter().filter(|&&peer| peer != row).all(|&peer| {
                self.frame.filled(peer).next().is_some_and(|(first, _)| first < col)
                    && !self.frame.text(peer, col).is_empty()
            });
        self.standing.audience == Audience::Page
            && self.has_values()
            && self.sample.over_values(row).all(str::is_empty)
            && (text.starts_with(char::is_lowercase) && !text.contains(')') || lacks_label)
    }
}

/// Whether two numbered labels differ only in their numbers.
fn same_pattern(a: &str, b: &str) -> bool {
    fn pattern(text: &str) -> impl Iterator<Item = char> {
        text.chars().map(|c| if c.is_numeric() { '0' } else { c }).dedup()
    }
    a.contains(char::is_numeric) && pattern(a).eq(pattern(b))
}
