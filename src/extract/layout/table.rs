//! A region read as a table.

use std::ops::Range;

use itertools::Itertools;

use super::cells::{self, Cell};
use super::columns::Columns;
use super::lattice::Lattice;
use super::lexicon::{Kind, is_caption, is_note};
use super::page::Rect;
use super::region::{Region, Ruling};
use super::rows;

/// A row across the whole table with so many words is a title or a note, and no heading.
const TITLE_WORDS: usize = 5;

/// A cell that holds text.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
    pub text: String,
    pub kind: Kind,
    pub bold: bool,
    pub in_header: bool,
    pub rect: Rect,
}

impl Entry {
    fn new(cell: Cell<'_>, in_header: bool) -> Option<Self> {
        let mut text = cell.phrases.first()?.text.clone();
        for (before, phrase) in cell.phrases.iter().tuple_windows() {
            let beside =
                phrase.rect.left >= before.rect.right && phrase.rect.overlap_y(&before.rect) > 0.0;
            text.push(if beside { ' ' } else { '\n' });
            text.push_str(&phrase.text);
        }
        let kind = if let [only] = cell.phrases[..] { only.kind } else { Kind::of(&text) };
        let bold = cell.phrases[0].is_bold();
        let rect = Rect::around(cell.phrases.iter().map(|phrase| phrase.rect));
        Some(Self { rows: cell.rows, cols: cell.cols, text, kind, bold, in_header, rect })
    }

    pub fn word_count(&self) -> usize {
        self.text.split_whitespace().count()
    }
}

/// Every row and column has an entry that starts in it.
#[derive(Clone, Debug)]
pub(super) struct Table {
    /// Row by row.
    pub entries: Vec<Entry>,
    pub width: usize,
    pub height: usize,
    pub area: Rect,
    /// A title printed inside the frame.
    pub title: Option<String>,
    pub ruling: Ruling,
}

impl Table {
    pub fn read(mut region: Region<'_>) -> Self {
        let columns = Columns::find(&region);
        region.lines.iter_mut().for_each(|line| columns.split(line));
        let rows = rows::find(&region, &columns);
        let lattice = Lattice::new(&region, &columns, &rows);
        let entries = cells::build(&lattice).into_iter().filter_map(|cell| {
            let in_header = lattice.is_header(cell.rows.start);
            Entry::new(cell, in_header)
        });
        let mut table = Self::new(entries.collect(), region.area, region.ruling);
        table.lift_title_and_notes();
        table
    }

    fn new(mut entries: Vec<Entry>, area: Rect, ruling: Ruling) -> Self {
        let height = close_up(&mut entries, |entry| &mut entry.rows);
        let width = close_up(&mut entries, |entry| &mut entry.cols);
        entries.sort_by_key(|entry| (entry.rows.start, entry.cols.start));
        Self { entries, width, height, area, title: None, ruling }
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[Entry]> + Clone {
        self.entries.chunk_by(|a, b| a.rows.start == b.rows.start)
    }

    /// The parts of a table that is folded into newspaper columns, each under the same header.
    pub fn unfold(self) -> Vec<Self> {
        let header = self.rows().next().unwrap_or_default();
        let repeats = |&period: &usize| {
            let same =
                |(a, b): (&Entry, &Entry)| a.text.split_whitespace().eq(b.text.split_whitespace());
            self.width.is_multiple_of(period)
                && !header[..period].iter().map(|entry| &entry.text).all_equal()
                && header.iter().zip(&header[period..]).all(same)
                && self.entries.iter().all(|e| e.cols.start / period == (e.cols.end - 1) / period)
        };
        let named =
            header.len() == self.width && header.iter().all(|entry| entry.kind == Kind::Text);
        let Some(period) = (2..=self.width / 2).find(|period| named && repeats(period)) else {
            return vec![self];
        };
        let part = |index| {
            let entries = self
                .entries
                .iter()
                .filter(|e| e.cols.start / period == index)
                .cloned()
                .collect_vec();
            let area = Rect::around(entries.iter().map(|entry| entry.rect));
            Self {
                title: self.title.clone().filter(|_| index == 0),
                ..Self::new(entries, area, self.ruling)
            }
        };
        (0..self.width / period).map(part).filter(|part| part.height > 1).collect()
    }

    /// The height of one line of its smallest type.
    pub fn em(&self) -> f32 {
        self.entries.iter().map(|entry| entry.rect.height()).reduce(f32::min).unwrap_or_default()
    }

    /// The share of its cells that hold text.
    pub fn filled(&self) -> f32 {
        let cells: usize =
            self.entries.iter().map(|entry| entry.rows.len() * entry.cols.len()).sum();
        cells as f32 / (self.width * self.height) as f32
    }

    pub fn column(&self, col: usize) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(move |entry| entry.cols.start == col)
    }

    /// Takes out the title and the notes that share the table's frame.
    fn lift_title_and_notes(&mut self) {
        let em = self.em();
        let across = |entry: &Entry| entry.cols.len() == self.width;
        let is_title = |row: &&[Entry]| matches!(row, [only] if is_caption(&only.text) || (across(only) && (only.word_count() >= TITLE_WORDS || only.rect.height() > 1.4 * em)));
        let is_footnote = |row: &&[Entry]| matches!(row, [only] if is_note(&only.text) || (across(only) && only.word_count() >= 2 * TITLE_WORDS));
        let titles = self.rows().take_while(is_title).count();
        let notes = self
            .rows()
            .skip(titles)
            .collect_vec()
            .into_iter()
            .rev()
            .take_while(is_footnote)
            .count();
        if titles + notes > 0 {
            let title =
                self.entries[..titles].iter().flat_map(|entry| entry.text.lines()).join(" ");
            let body = self.entries[titles..self.entries.len() - notes].to_vec();
            *self = Self {
                title: (titles > 0).then_some(title),
                ..Self::new(body, self.area, self.ruling)
            };
        }
    }
}

/// Renumbers rows or columns, keeping only the divisions that part two entries, and says how many
/// are left.
fn close_up(entries: &mut [Entry], axis: fn(&mut Entry) -> &mut Range<usize>) -> usize {
    let ranges = entries.iter_mut().map(|entry| axis(entry).clone()).collect_vec();
    let ends = ranges.iter().map(|range| range.end).sorted_unstable().collect_vec();
    let ended_by = |&start: &usize| ends.partition_point(|&end| end <= start);
    let starts = ranges.iter().map(|range| range.start).sorted_unstable();
    let starts = starts.dedup_by(|a, b| ended_by(a) == ended_by(b)).collect_vec();
    let before = |end: usize| starts.partition_point(|&start| start < end);
    for range in entries.iter_mut().map(axis) {
        *range = before(range.start + 1) - 1..before(range.end);
    }
    starts.len()
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::{grids, rows};

    #[test]
    fn a_title_and_a_note_inside_the_frame_are_not_rows() {
        let drawing = "
            +------------------------+
            | Table 2 Pay by grade   |
            +-----------+------------+
            | Grade     | Pay        |!
            +-----------+------------+
            | Clerk     | 40,000     |
            +-----------+------------+
            | Source: the payroll    |
            +------------------------+";
        let grid = &grids(drawing)[0];
        assert_eq!(rows(grid), ["Grade|Pay", "Clerk|40,000"]);
        assert_eq!(grid.caption.as_deref(), Some("Table 2 Pay by grade"));
        assert_eq!(grid.header_rows, Some(1));
    }

    #[test]
    fn a_table_folded_into_columns_is_read_down_each() {
        let drawing = "
            Step    Pay          Step    Pay
            1       40,000       3       42,000
            2       41,000       4       43,000";
        let grids = grids(drawing);
        assert_eq!(rows(&grids[0]), ["Step|Pay", "1|40,000", "2|41,000"]);
        assert_eq!(rows(&grids[1]), ["Step|Pay", "3|42,000", "4|43,000"]);
        assert!(grids[1].follows);
    }
}
