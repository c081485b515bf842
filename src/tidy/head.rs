//! Where a grid's titles end and its header ends, judged by how its first rows differ from the
//! rest.

use itertools::Itertools;

use super::Style;
use super::frame::Frame;
use super::grade::Grade;
use super::text::same_wording;
use super::values::number::{Amount, opens_with_money};
use super::values::{Look, is_dash};

/// More rows than this above the header are not titles but a list with few cells filled.
const MAX_TITLES: usize = 12;
/// A header of wrapped lines may be this deep.
const MAX_HEADER_ROWS: usize = 10;
/// Rows enough to show what each column holds.
const SAMPLE_ROWS: usize = 60;
/// A header over the labels is no longer than this, in words.
const STUB_WORDS: usize = 3;
/// A row with fewer than one in this many of its cells filled says little about the columns.
const SPARSE: usize = 3;
/// Over columns of words, a cell of more words than this is no header.
const HEADER_WORDS: usize = 7;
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
        let header = Sample::new(frame, &rows[titles..]).count_header(style);
        // In `name,` above `Ann,3`, the lone cell is the header.
        let lone_header = style == Style::Data
            && header == 0
            && titles > 0
            && !frame.follows_gap(rows[titles])
            && frame.lone(rows[titles - 1]).is_some_and(|(_, text)| !text.contains(' '));
        if lone_header {
            Self::split(rows, titles - 1, 1)
        } else {
            Self::split(rows, titles, header)
        }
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

/// Whether a cell reads as a definition or a form's prompt does.
fn is_running_text(text: &str) -> bool {
    let count = text.split_whitespace().count();
    let open_ended = text.starts_with(char::is_lowercase) || text.ends_with(['.', ';']);
    count > HEADER_WORDS || text.ends_with(':') || count > 2 && open_ended
}

/// The first rows below the titles, with what each column holds.
pub struct Sample<'f> {
    frame: &'f Frame<'f>,
    rows: &'f [usize],
    /// The columns of numbers or dates, with the look of most of their cells.
    pub value_columns: Vec<(usize, Look)>,
    /// Those of them that are never blank.
    steady: Vec<usize>,
}

impl<'f> Sample<'f> {
    pub fn new(frame: &'f Frame<'f>, rows: &'f [usize]) -> Self {
        let rows = &rows[..rows.len().min(SAMPLE_ROWS)];
        let has_value = |row: usize| frame.filled(row).any(|(_, text)| Look::of(text).is_value());
        let mut valued = rows.iter().copied().filter(|&row| has_value(row)).collect_vec();
        let widest = valued.iter().map(|&row| frame.filled(row).count()).max().unwrap_or(0);
        valued.retain(|&row| frame.filled(row).count() * SPARSE > widest);
        // Headers hold values too, such as years, so the later rows are the better witnesses.
        let witnesses = &valued[(valued.len() / 2).min(MAX_HEADER_ROWS / 2)..];
        let look = |col: usize| {
            let looks = witnesses.iter().map(|&row| Look::of(frame.text(row, col)));
            let counts = looks.filter(|look| !matches!(look, Look::Blank | Look::Missing)).counts();
            let (look, _) = counts.into_iter().max_by_key(|&(look, count)| (count, look))?;
            look.is_value().then_some((col, look))
        };
        let value_columns = frame.columns.iter().filter_map(|&col| look(col)).collect_vec();
        let is_steady =
            |&col: &usize| witnesses.iter().all(|&row| !frame.text(row, col).is_empty());
        let steady = value_columns.iter().map(|&(col, _)| col).filter(is_steady).collect();
        Self { frame, rows, value_columns, steady }
    }

    fn count_header(&self, style: Style) -> usize {
        let Some(&first) = self.rows.first() else { return 0 };
        let Some(mut count) = self.first_data() else {
            return self.count_text_header(first, style).max(self.count_marked());
        };
        if style == Style::Data {
            count = (1..count).find(|&index| !self.completes(index)).unwrap_or(count);
        }
        count = count.max(self.count_marked());
        while count > 1 && !self.belongs_to_header(count - 1) {
            count -= 1;
        }
        // A heading at the top of a page, above rows that continue a table.
        let over_nothing = self.frame.lone(first).is_some() && self.words_over_values(first) == 0;
        let is_heading = over_nothing || self.frame.lone(first).is_none() && self.is_heading(first);
        if count == 1 && is_heading { 0 } else { count }
    }

    /// The rows that the file marks as headers. Some authors mark every row, or a row of amounts.
    fn count_marked(&self) -> usize {
        let marked =
            self.rows.partition_point(|&row| row < self.frame.grid.header_rows.unwrap_or(0));
        let has_amounts = |index: &usize| {
            let mut amounts =
                self.frame.filled(self.rows[*index]).filter_map(|(_, text)| Amount::parse(text));
            self.is_data(*index) && amounts.any(|amount| amount.figures.len() >= "1,000".len())
        };
        let credible = marked < self.rows.len() && marked <= MAX_HEADER_ROWS;
        if credible { (0..marked).find(has_amounts).unwrap_or(marked) } else { 0 }
    }

    /// The index of the first row of data. Figures over sparse columns do not make one while the
    /// columns that are always filled have yet to be named.
    fn first_data(&self) -> Option<usize> {
        let candidates = 0..self.rows.len().min(MAX_HEADER_ROWS + 1);
        let steady = |index: usize| {
            self.steady.iter().map(move |&col| Look::of(self.frame.text(self.rows[index], col)))
        };
        let opening = candidates.clone().take_while(|&index| !steady(index).any(Look::is_value));
        let names = |&index: &usize| steady(index).filter(|&look| look == Look::Text).count() > 1;
        let named = opening.filter(names).last().map_or(0, |index| index + 1);
        candidates.skip(named).find(|&index| self.is_data(index))
    }

    /// Where every column is words, only merged cells show that a header has several rows.
    fn count_text_header(&self, first: usize, style: Style) -> usize {
        let mut cells = self.frame.filled(first);
        let depth = cells.clone().filter_map(|(col, _)| self.frame.merge(first, col));
        let end = depth.map(|span| span.row.saturating_add(span.rows)).max().unwrap_or(first);
        let grouped = cells.clone().any(|(col, _)| self.frame.reach(first, col) > 1);
        if style == Style::Page && cells.any(|(_, text)| is_running_text(text)) {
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
        // Whatever else it says, a dash or a sum of money is no header.
        let is_entry =
            |text: &str| is_dash(text) || Look::of(text) == Look::Text && opens_with_money(text);
        let entries = self.frame.filled(row).skip(1).filter(|(_, text)| is_entry(text)).count();
        let agreeing = self.value_columns.iter().filter(agrees).count()
            + entries.min(self.value_columns.len());
        agreeing > 0 && agreeing >= self.words_over_values(row) && !self.numbers_columns(index)
    }

    fn words_over_values(&self, row: usize) -> usize {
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

    /// In a data file a header goes on only into a row that names what is still unnamed.
    fn completes(&self, index: usize) -> bool {
        let (above, row) = (self.rows[index - 1], self.rows[index]);
        let unnamed = |&(col, _): &(usize, Look)| {
            let open = self.frame.text(above, col).is_empty() || self.frame.reach(above, col) > 1;
            open && !self.frame.text(row, col).is_empty()
        };
        self.value_columns.iter().any(unnamed)
    }

    /// Whether the last row above the data is part of the header, and not the first heading.
    fn belongs_to_header(&self, index: usize) -> bool {
        let row = self.rows[index];
        let Some((col, text)) = self.frame.filled(row).next() else { return false };
        let over_values = |&(col, _): &(usize, Look)| !self.frame.text(row, col).is_empty();
        let unnamed =
            self.rows[..index].iter().all(|&above| self.frame.text(above, col).is_empty());
        !self.is_heading(row)
            && (self.value_columns.iter().any(over_values)
                || text.starts_with(char::is_lowercase)
                || unnamed && self.frame.reach(row, col) == 1)
    }

    /// Whether the row is one cell across the whole grid, or one grade however often printed.
    fn is_heading(&self, row: usize) -> bool {
        let mut cells = self.frame.filled(row);
        cells.next().is_some_and(|(col, text)| {
            self.frame.reach(row, col) == self.frame.columns.len()
                || cells.all(|(_, other)| same_wording(text, other))
                    && Grade::parse(text).is_some_and(|grade| grade.is_on_a_scale())
        })
    }
}
