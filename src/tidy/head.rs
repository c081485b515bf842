//! Where a grid's titles end and its header ends, judged by how its first rows differ from the rest.

use itertools::Itertools;

use super::Style;
use super::frame::Frame;
use super::grade::Grade;
use super::text::{is_sentence, same_wording};
use super::values::Look;

/// More rows than this above the header are not titles but a list with few cells filled.
const MAX_TITLES: usize = 12;
/// A header of wrapped lines may be this deep.
const MAX_HEADER_ROWS: usize = 10;
/// Rows enough to show what each column holds.
const SAMPLE_ROWS: usize = 60;
/// A header over the labels is no longer than this, in words.
const STUB_WORDS: usize = 3;
/// Fewer consecutive numbers across a row are too likely to be data.
const MIN_NUMBERED: usize = 3;

/// A run of a frame's rows, divided into its three zones.
#[derive(Clone, Copy)]
pub struct Zones<'f> {
    pub titles: &'f [usize],
    pub header: &'f [usize],
    pub body: &'f [usize],
}

impl<'f> Zones<'f> {
    pub fn find(frame: &Frame<'_>, rows: &'f [usize], style: Style) -> Self {
        let titles = count_titles(frame, rows, style);
        let zones = Self::below(frame, rows, titles, style);
        // In `name,` above `Ann,3`, the lone cell is the header.
        let lone_header = style == Style::Data
            && zones.header.is_empty()
            && titles > 0
            && !frame.follows_gap(rows[titles])
            && frame.lone(rows[titles - 1]).is_some_and(|(_, text)| !text.contains(' '));
        if lone_header { Self::split(rows, titles - 1, 1) } else { zones }
    }

    fn below(frame: &Frame<'_>, rows: &'f [usize], titles: usize, style: Style) -> Self {
        let rest = &rows[titles..];
        let found = Sample::new(frame, rest).count_header(style);
        let marked = rest.partition_point(|&row| row < frame.grid.header_rows.unwrap_or(0));
        // Some authors mark every row as a header.
        let marked = if marked < rest.len() && marked <= MAX_HEADER_ROWS { marked } else { 0 };
        Self::split(rows, titles, found.max(marked))
    }

    pub fn split(rows: &'f [usize], titles: usize, header: usize) -> Self {
        let (titles, rest) = rows.split_at(titles);
        let (header, body) = rest.split_at(header);
        Self { titles, header, body }
    }
}

fn count_titles(frame: &Frame<'_>, rows: &[usize], style: Style) -> usize {
    let sample = rows.iter().take(SAMPLE_ROWS);
    let widest = sample.clone().map(|&row| frame.filled(row).count()).max().unwrap_or(0);
    let wide_rows = sample.filter(|&&row| frame.filled(row).count() * 2 > widest);
    let margin = wide_rows.filter_map(|&row| frame.filled(row).next()).map(|(col, _)| col).min();
    let Some(margin) = margin.filter(|_| widest > 1) else { return 0 };
    let is_title = |row: usize, next: usize| match frame.filled(row).collect_vec()[..] {
        [(col, text)] => {
            let stub = frame.text(next, col).is_empty()
                && frame.reach(row, col) == 1
                && (frame.merge(next, col).is_some()
                    || style == Style::Page && text.split_whitespace().count() <= STUB_WORDS);
            !stub && (col <= margin || style == Style::Data && frame.follows_gap(next))
        }
        // `Printed on:` with its date.
        [(col, key), _] => {
            col <= margin && widest > 3 && (key.ends_with(':') || frame.follows_gap(next))
        }
        _ => false,
    };
    let titles = rows.iter().tuple_windows().take_while(|&(&row, &next)| is_title(row, next));
    Some(titles.take(MAX_TITLES + 1).count()).filter(|&count| count <= MAX_TITLES).unwrap_or(0)
}

/// The first rows below the titles, with what each column holds.
pub struct Sample<'f> {
    frame: &'f Frame<'f>,
    rows: &'f [usize],
    /// The columns of numbers or dates, with the look of most of their cells.
    pub value_columns: Vec<(usize, Look)>,
}

impl<'f> Sample<'f> {
    pub fn new(frame: &'f Frame<'f>, rows: &'f [usize]) -> Self {
        let rows = &rows[..rows.len().min(SAMPLE_ROWS)];
        let has_value = |row: usize| frame.filled(row).any(|(_, text)| Look::of(text).is_value());
        let valued = rows.iter().copied().filter(|&row| has_value(row)).collect_vec();
        // Headers hold values too, such as years, so the later rows are the better witnesses.
        let witnesses = &valued[(valued.len() / 2).min(MAX_HEADER_ROWS / 2)..];
        let look = |col: usize| {
            let looks = witnesses.iter().map(|&row| Look::of(frame.text(row, col)));
            let counts = looks.filter(|look| !matches!(look, Look::Blank | Look::Missing)).counts();
            let (look, _) = counts.into_iter().max_by_key(|&(look, count)| (count, look))?;
            look.is_value().then_some((col, look))
        };
        let value_columns = frame.columns.iter().filter_map(|&col| look(col)).collect();
        Self { frame, rows, value_columns }
    }

    fn count_header(&self, style: Style) -> usize {
        let Some(&first) = self.rows.first() else { return 0 };
        let mut candidates = 0..self.rows.len().min(MAX_HEADER_ROWS + 1);
        let Some(mut count) = candidates.find(|&index| self.is_data(index)) else {
            return self.count_text_header(first, style);
        };
        if style == Style::Data {
            count = (1..count).find(|&index| !self.completes(index)).unwrap_or(count);
        }
        while count > 1 && !self.belongs_to_header(count - 1) {
            count -= 1;
        }
        // A heading at the top of a page, above rows that continue a table.
        if count == 1 && self.frame.lone(first).is_some() && self.words_over_values(first) == 0 {
            return 0;
        }
        count
    }

    /// Where every column is words, only merged cells show that a header has several rows.
    fn count_text_header(&self, first: usize, style: Style) -> usize {
        let mut cells = self.frame.filled(first);
        let depth = cells.clone().filter_map(|(col, _)| self.frame.merge(first, col));
        let end = depth.map(|span| span.row.saturating_add(span.rows)).max().unwrap_or(first);
        let grouped = cells.clone().any(|(col, _)| self.frame.reach(first, col) > 1);
        if style == Style::Page && cells.any(|(_, text)| is_sentence(text) || text.ends_with(':')) {
            0
        } else if grouped {
            self.rows.partition_point(|&row| row < end).clamp(1, MAX_HEADER_ROWS)
        } else {
            1
        }
    }

    /// Whether the row has values like those below it, at least as often as it has words there.
    fn is_data(&self, index: usize) -> bool {
        let row = self.rows[index];
        let look = |col| Look::of(self.frame.text(row, col));
        let years = self.value_columns.iter().filter(|&&(col, _)| look(col) == Look::Year).count();
        let agrees = |&&(col, usual): &&(usize, Look)| match (look(col), usual) {
            (Look::Missing, _) | (Look::Number, Look::Year | Look::Percent) => true,
            (Look::Year, Look::Number) => years == 1 && index > 0,
            (look, usual) => look == usual,
        };
        let agreeing = self.value_columns.iter().filter(agrees).count();
        agreeing > 0 && agreeing >= self.words_over_values(row) && !self.numbers_columns(index)
    }

    pub fn words_over_values(&self, row: usize) -> usize {
        let looks = self.value_columns.iter().map(|&(col, _)| Look::of(self.frame.text(row, col)));
        looks.filter(|&look| look == Look::Text).count()
    }

    /// Whether the row counts 1, 2, 3 across columns whose cells are no such small numbers.
    fn numbers_columns(&self, index: usize) -> bool {
        let small = |row: usize| {
            let cells = self.value_columns.iter().map(move |&(col, _)| self.frame.text(row, col));
            cells.filter(|text| !text.is_empty()).map(|text| text.parse::<u8>().ok())
        };
        let numbers =
            small(self.rows[index]).skip_while(Option::is_none).collect::<Option<Vec<_>>>();
        numbers.is_some_and(|numbers| {
            numbers.len() >= MIN_NUMBERED
                && numbers.iter().tuple_windows().all(|(a, b)| b.checked_sub(*a) == Some(1))
                && self.rows.get(index + 1).is_some_and(|&next| small(next).flatten().count() <= 1)
        })
    }

    /// In a data file a header goes on only into a row that names what is still unnamed, or
    /// that gives units.
    fn completes(&self, index: usize) -> bool {
        let (above, row) = (self.rows[index - 1], self.rows[index]);
        let unnamed = |&(col, _): &(usize, Look)| {
            self.frame.text(above, col).is_empty() && !self.frame.text(row, col).is_empty()
        };
        let is_unit = |text: &str| text.starts_with(['(', '[', '$', '£', '€', '%']);
        self.value_columns.iter().any(unnamed)
            || self.frame.filled(row).all(|(_, text)| is_unit(text))
    }

    /// Whether the last row above the data is part of the header, and not the first heading.
    fn belongs_to_header(&self, index: usize) -> bool {
        let row = self.rows[index];
        let mut cells = self.frame.filled(row);
        let Some((col, text)) = cells.next() else { return false };
        let echoed = cells.all(|(_, other)| same_wording(text, other));
        let over_values = |&(col, _): &(usize, Look)| !self.frame.text(row, col).is_empty();
        if echoed && Grade::parse(text).is_some()
            || self.frame.reach(row, col) == self.frame.columns.len()
        {
            return false;
        }
        let unnamed =
            || self.rows[..index].iter().all(|&above| self.frame.text(above, col).is_empty());
        self.value_columns.iter().any(over_values)
            || text.starts_with(char::is_lowercase)
            || unnamed() && self.frame.reach(row, col) == 1
    }
}
