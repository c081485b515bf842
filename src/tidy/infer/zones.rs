//! Where a grid's titles end and its header ends, judged by how its first rows differ from the
//! rest.

use itertools::Itertools;

use super::margins::{is_comment, numbers_columns};
use super::sample::{RowSample, SAMPLE_ROWS};
use crate::tidy::Audience;
use crate::tidy::frame::Frame;
use crate::tidy::pay::Grade;
use crate::tidy::text::same_wording;
use crate::tidy::time::{CalendarTie, Timed};
use crate::tidy::values::Look;
use crate::tidy::values::number::{Amount, opens_with_money};
use crate::vocabulary::{Term, is_dashes};

/// More rows than this above the header are not titles but a list with few cells filled.
const MAX_TITLES: usize = 24;
/// A header of wrapped lines may be this deep.
const MAX_HEADER_ROWS: usize = 10;
/// A header over the labels is no longer than this, in words.
const STUB_WORDS: usize = 3;
/// Over columns of words, a cell of more words than this is no header.
const HEADER_WORDS: usize = 7;
/// Alone above a whole header, so many words are a title.
const TITLE_WORDS: usize = 5;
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
    pub fn find(frame: &'f Frame<'f>, rows: &'f [usize], audience: Audience) -> Self {
        let mut titles = count_titles(frame, rows, audience);
        titles += RowSample::new(frame, &rows[titles..]).count_preamble(audience);
        let header = RowSample::new(frame, &rows[titles..]).count_header(audience);
        // In `name,` above `Ann,3`, the lone cell is the header.
        let lone_header = audience == Audience::Data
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

/// The leading rows that are titles by their own shape.
fn count_titles(frame: &Frame<'_>, rows: &[usize], audience: Audience) -> usize {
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
                    || audience == Audience::Page && text.split_whitespace().count() <= STUB_WORDS);
            // Whatever stands alone above a line that reaches right across is a title too.
            let above_title = frame
                .lone(next)
                .is_some_and(|(col, _)| col <= margin && frame.reach(next, col) > 1);
            !stub
                && (col <= margin
                    || audience == Audience::Data && (frame.follows_gap(next) || above_title))
        }
        // `Printed on:` with its date.
        [(col, key), _]
            if col <= margin && widest > 3 && (key.ends_with(':') || frame.follows_gap(next)) =>
        {
            true
        }
        _ => {
            audience == Audience::Data
                && is_comment(frame, row)
                && (is_comment(frame, next)
                    || frame.filled(next).all(|(_, text)| Look::of(text) != Look::Number))
        }
    };
    let titles = rows.iter().tuple_windows().take_while(|&(&row, &next)| is_title(row, next));
    Some(titles.take(MAX_TITLES + 1).count()).filter(|&count| count <= MAX_TITLES).unwrap_or(0)
}

fn is_dated(text: &str) -> bool {
    Timed::of(text, false).is_some_and(|timed| timed.tie >= CalendarTie::Year)
}

/// Whether a cell reads as a definition or a form's prompt does.
fn is_running_text(text: &str) -> bool {
    let count = text.split_whitespace().count();
    let open_ended = text.starts_with(char::is_lowercase) || text.ends_with(['.', ';']);
    count > HEADER_WORDS || text.ends_with(':') || count > 2 && open_ended
}

impl RowSample<'_> {
    /// The rows above one that is a whole header by itself, and that add nothing to its names.
    fn count_preamble(&self, audience: Audience) -> usize {
        let mut candidates = 1..self.rows.len().saturating_sub(1).min(MAX_TITLES);
        let is_header = |&index: &usize| {
            self.names_every_column(index)
                && (self.value_columns.is_empty()
                    || (index + 1..self.rows.len()).take(2).any(|next| self.is_data(next)))
        };
        let is_whole = |&index: &usize| {
            self.rows[..index].iter().all(|&row| self.is_preamble(row, self.rows[index], audience))
        };
        candidates.find(is_header).filter(is_whole).unwrap_or(0)
    }

    /// Whether `row` is a title, a total, or a label line such as `Run on,2024-03-14`, and not the
    /// upper tier of the `header` below it.
    fn is_preamble(&self, row: usize, header: usize, audience: Audience) -> bool {
        let frame = self.frame;
        let (cells, names) = (frame.filled(row).collect_vec(), frame.filled(header).collect_vec());
        let ((col, text), is_sparse) = (cells[0], 2 * cells.len() <= names.len());
        let (reach, is_long) =
            (frame.reach(row, col), text.split_whitespace().count() >= TITLE_WORDS);
        if col > names[0].0 && cells.len() == 1 && Look::of(text) != Look::Number {
            // Over periods, it words them or names their measure.
            let over_periods = names.iter().any(|(_, name)| {
                Timed::of(name, false).is_some_and(|timed| timed.tie > CalendarTie::Span)
            });
            let is_title = if reach == 1 {
                is_dated(text)
            } else {
                is_long && reach + 1 >= names.len() && reach > 2
            };
            return is_title && !over_periods;
        }
        let has_amount = cells.iter().any(|(_, text)| Look::of(text) == Look::Number);
        let is_title =
            col == names[0].0 && (is_long || is_dated(text) || Term::Caption.opens(text));
        let is_plain = cells.iter().zip(&names).all(|(&(col, _), &(under, _))| {
            col == under && (frame.reach(row, col) == 1 || cells.len() == 1)
        });
        let is_line = cells.len() != names.len()
            || text.ends_with(':')
            || self.reads_as_sentence(row) && !self.reads_as_sentence(header);
        is_sparse && (has_amount || is_title) || audience == Audience::Data && is_plain && is_line
    }

    /// Whether the row at `index` has a name of its own over each of several columns that those below use.
    fn names_every_column(&self, index: usize) -> bool {
        let (frame, row, below) = (self.frame, self.rows[index], &self.rows[index + 1..]);
        let is_used = |&&col: &&usize| {
            2 * below.iter().filter(|&&other| !frame.text(other, col).is_empty()).count()
                > below.len()
        };
        let is_own = |&&col: &&usize| {
            frame
                .merge(row, col)
                .is_none_or(|span| span.col == col || span.cols * 2 > frame.columns.len())
        };
        let mut names =
            frame.columns.iter().filter(is_used).filter(is_own).map(|&col| frame.text(row, col));
        let is_name = |text: &str| matches!(Look::of(text), Look::Text | Look::Year | Look::Date);
        names.clone().nth(1).is_some()
            && names.clone().all(is_name)
            && names.all_unique()
            && !self.is_data(index)
    }

    /// As `Tree survey, north park, March 2024` does: only some cells start with a capital.
    fn reads_as_sentence(&self, row: usize) -> bool {
        let mut cells = self.frame.filled(row).map(|(_, text)| text);
        let opens = cells
            .next()
            .is_some_and(|first| first.starts_with(char::is_uppercase) && first.contains(' '));
        opens && cells.any(|text| text.starts_with(char::is_lowercase) || is_dated(text))
    }

    fn count_header(&self, audience: Audience) -> usize {
        let Some(&first) = self.rows.first() else { return 0 };
        let Some(mut count) = self.first_data() else {
            return self.count_text_header(first, audience).max(self.count_marked());
        };
        if audience == Audience::Data {
            count = (1..count).find(|&index| !self.completes(index)).unwrap_or(count);
        }
        count = count.max(self.count_marked());
        if count > 0 && numbers_columns(self, count - 1) {
            count -= 1;
        }
        // A first heading may have its unit under it.
        let is_lone = |index: usize| self.frame.lone(self.rows[index]).is_some();
        if count > 2
            && is_lone(count - 1)
            && is_lone(count - 2)
            && !self.belongs_to_header(count - 2)
        {
            count -= 2;
        }
        while count > 1 && !self.belongs_to_header(count - 1) {
            count -= 1;
        }
        // A heading at the top of a page, above rows that continue a table.
        let over_nothing =
            self.frame.lone(first).is_some() && self.words_over_values(first).next().is_none();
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
            self.steady.iter().map(move |&col| self.frame.look(self.rows[index], col))
        };
        let opening = candidates.clone().take_while(|&index| !steady(index).any(Look::is_value));
        let names = |&index: &usize| steady(index).filter(|&look| look == Look::Text).count() > 1;
        let named = opening.filter(names).last().map_or(0, |index| index + 1);
        candidates.skip(named).find(|&index| self.is_data(index))
    }

    /// Where every column is words, only merged cells show that a header has several rows.
    fn count_text_header(&self, first: usize, audience: Audience) -> usize {
        let mut cells = self.frame.filled(first);
        let depth = cells.clone().filter_map(|(col, _)| self.frame.merge(first, col));
        let end = depth.map(|span| span.row.saturating_add(span.rows)).max().unwrap_or(first);
        let grouped = cells.clone().any(|(col, _)| self.frame.reach(first, col) > 1);
        if audience == Audience::Page && cells.any(|(_, text)| is_running_text(text)) {
            0
        } else if grouped {
            self.rows.partition_point(|&row| row < end).clamp(1, MAX_HEADER_ROWS)
        } else {
            1
        }
    }

    /// Whether the row has values like those below it, at least as often as it has words there.
    pub fn is_data(&self, index: usize) -> bool {
        let row = self.rows[index];
        let look = |col| self.frame.look(row, col);
        let years = self.value_columns.iter().filter(|&&(col, _)| look(col) == Look::Year).count();
        let agrees = |&&(col, usual): &&(usize, Look)| match (look(col), usual) {
            // In a first row, `x` is a name.
            (Look::Missing, _) => index > 0 || self.frame.text(row, col).len() > 1,
            (Look::Number, Look::Year | Look::Percent) => true,
            (Look::Year, Look::Number) => years == 1 && index > 0,
            (look, usual) => look == usual,
        };
        // Whatever else it says, a dash or a sum of money is no header.
        let is_entry =
            |text: &str| is_dashes(text) || Look::of(text) == Look::Text && opens_with_money(text);
        let entries = self.frame.filled(row).skip(1).filter(|(_, text)| is_entry(text)).count();
        let agreeing = self.value_columns.iter().filter(agrees).count()
            + entries.min(self.value_columns.len());
        // With no label, `2%` over a column of money is the rise that it brings.
        let is_rise =
            |&&(col, usual): &&(usize, Look)| (look(col), usual) == (Look::Percent, Look::Number);
        let rises = self.value_columns.iter().filter(is_rise).count();
        let rises = if look(self.frame.columns[0]) == Look::Blank { rises } else { 0 };
        agreeing > 0
            && agreeing >= self.words_over_values(row).count() + rises
            && !self.is_series(index)
    }

    /// Whether the row counts up, as 1, 2, 4 does, across columns whose cells are no such small numbers.
    fn is_series(&self, index: usize) -> bool {
        let small = |row: usize| {
            self.over_values(row)
                .filter(|text| !text.is_empty())
                .map(|text| text.trim_matches(['<', '>', '+']).parse::<u8>().ok())
        };
        let numbers =
            small(self.rows[index]).skip_while(Option::is_none).collect::<Option<Vec<_>>>();
        numbers.is_some_and(|numbers| {
            let steps = numbers.iter().tuple_windows().map(|(a, b)| b.checked_sub(*a));
            let rises = steps.clone().all(|step| step == Some(1))
                || numbers.len() > 2 * MIN_NUMBERED && steps.clone().all(|step| step.is_some());
            let below = self.rows[index + 1..].iter().find(|&&row| self.frame.has_values(row));
            numbers.len() >= MIN_NUMBERED
                && rises
                && below.is_some_and(|&next| small(next).flatten().count() <= 1)
        })
    }

    /// In a data file a header goes on only into a row that names what is still unnamed.
    fn completes(&self, index: usize) -> bool {
        let (above, row) = (self.rows[index - 1], self.rows[index]);
        let unnamed = |&col: &usize| {
            let open = self.frame.text(above, col).is_empty()
                && self
                    .frame
                    .merge(above, col)
                    .is_none_or(|span| span.cols > 1 || span.row + span.rows <= row)
                || self.frame.reach(above, col) > 1;
            open && !self.frame.text(row, col).is_empty()
        };
        let is_bare = self.over_values(row).all(str::is_empty);
        let merged_over = self
            .value_columns
            .iter()
            .any(|&(col, _)| self.frame.merge(row, col).is_some_and(|span| span.row < row));
        // `Dec` and `Jan` under the same forecast year.
        let tells_apart = |(&(left, _), &(right, _)): (&(usize, Look), &(usize, Look))| {
            let [outer, inner] =
                [above, row].map(|row| [left, right].map(|col| self.frame.text(row, col)));
            !outer[0].is_empty() && outer[0] == outer[1] && inner[0] != inner[1]
        };
        is_bare && merged_over
            || self.names_members(index)
            || self.value_columns.iter().tuple_windows().any(tells_apart)
            || self.value_columns.iter().any(|(col, look)| {
                unnamed(col) && (*look != Look::Date || self.value_columns.len() == 1)
            })
    }

    /// Whether the row names the members of groups, as `Name,Town,Amount,Date` does under
    /// `Payee,,Payment,`. One blank header and one word such as `Free` are too little to go on.
    fn names_members(&self, index: usize) -> bool {
        let (frame, above, row) = (self.frame, &self.rows[..index], self.rows[index]);
        let is_unnamed = |&&col: &&usize| above.iter().all(|&row| frame.text(row, col).is_empty());
        let unnamed = frame.columns.iter().skip_while(is_unnamed).filter(is_unnamed);
        let members = unnamed.filter(|&&col| frame.look(row, col) == Look::Text).count();
        let words = self.words_over_values(row);
        words.clone().count() == self.value_columns.len()
            && members > 0
            && (members > 1 || words.unique().count() > 1)
    }

    /// Whether the last row above the data is part of the header, and neither the first heading nor
    /// a first row with a word for its amount, as `Under fives | Free` is.
    fn belongs_to_header(&self, index: usize) -> bool {
        let row = self.rows[index];
        let Some((col, text)) = self.frame.filled(row).next() else { return false };
        let unnamed =
            self.rows[..index].iter().all(|&above| self.frame.text(above, col).is_empty());
        let marked = self.frame.grid.header_rows;
        let is_entry = marked.is_none_or(|marked| row >= marked)
            && !unnamed
            && !self.holds_values(col)
            && !text.starts_with(char::is_lowercase)
            && self.names_every_column(index - 1)
            && (self.words_over_values(row).unique().count() == 1
                || marked == Some(row) && self.words_over_values(row).next().is_some());
        !self.is_heading(row)
            && !is_entry
            && (self.over_values(row).any(|text| !text.is_empty())
                || text.starts_with(char::is_lowercase)
                || unnamed && self.frame.reach(row, col) == 1 && !self.heads_rows(index, col))
    }

    /// Whether a lone cell under a header is the first of several headings, and not the name of the
    /// labels' column.
    fn heads_rows(&self, index: usize, col: usize) -> bool {
        let is_alike = |&&row: &&usize| self.frame.lone(row).is_some_and(|(other, _)| other == col);
        let text = self.frame.text(self.rows[index], col);
        is_alike(&&self.rows[index])
            && (text.ends_with(':')
                || self.rows[index + 1..self.rows.len() - 1].iter().any(|row| is_alike(&row)))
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
