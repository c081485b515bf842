//! A region with its rows and columns, and what the ruling lines say about each crossing.

use std::ops::Range;

use itertools::Itertools;

use super::columns::PageColumns;
use super::page::Rect;
use super::region::Region;
use super::rows::LineRow;
use super::text::{Line, Phrase, median};

pub(super) struct Lattice<'r> {
    pub region: &'r Region<'r>,
    pub columns: &'r PageColumns,
    pub rows: &'r [LineRow],
    /// For each row and column, whether a ruling line or the table's edge runs down its left.
    pub walls: Vec<Vec<bool>>,
    /// For each column, whether most rows have that line, so that its absence means a merged cell.
    pub walled: Vec<bool>,
    /// The first row after the header.
    pub first_row: usize,
    /// The first column in which most of the body is values. Those before it hold labels.
    pub first_values: usize,
    /// Each row's height on the page.
    pub middles: Vec<f32>,
    /// The usual distance from one row to the next.
    pub pitch: f32,
}

impl<'r> Lattice<'r> {
    pub fn new(region: &'r Region<'r>, columns: &'r PageColumns, rows: &'r [LineRow]) -> Self {
        let middle = |row: &LineRow| Line::around(&region.lines[row.lines.clone()]).mid_y();
        let middles = rows.iter().map(middle).collect_vec();
        let walls = middles.iter().map(|&y| walls_at(y, region, columns)).collect_vec();
        let is_walled = |col: usize| 2 * walls.iter().filter(|row| row[col]).count() >= rows.len();
        let pitches = middles.iter().tuple_windows().map(|(above, below)| below - above);
        Self {
            region,
            columns,
            rows,
            walled: (0..columns.0.len()).map(is_walled).collect(),
            walls,
            first_row: rows.partition_point(|row| row.lines.start < region.header),
            first_values: first_values(region, columns),
            pitch: median(pitches).unwrap_or_default(),
            middles,
        }
    }

    pub fn width(&self) -> usize {
        self.columns.0.len()
    }

    pub fn is_header(&self, row: usize) -> bool {
        row < self.first_row
    }

    pub fn phrases(&self, row: usize) -> impl Iterator<Item = &'r Phrase<'r>> {
        self.region.lines[self.rows[row].lines.clone()].iter().flat_map(|line| &line.phrases)
    }

    /// The columns of a phrase, stopping at the ruling lines on either side of its middle.
    pub fn place(&self, phrase: &Phrase<'_>, row: usize) -> Range<usize> {
        let (Range { start, end }, x) = (self.columns.under(&phrase.rect), phrase.rect.mid_x());
        let home = self.columns.under(&Rect { left: x, right: x, ..phrase.rect });
        let home = home.start.clamp(start, end - 1);
        // A name set to the left of its box may be nearer to the amounts before the box than to its own.
        let own = self.columns.0[home];
        if phrase.rect.left >= own.right
            && home + 1 < self.width()
            && self.region.rules.parts_columns(own.middle(), x, phrase.rect.mid_y())
        {
            return home + 1..home + 2;
        }
        let is_wall = |&col: &usize| self.walls[row][col];
        (start + 1..=home).rfind(is_wall).unwrap_or(start)
            ..(home + 1..end).find(is_wall).unwrap_or(end)
    }

    /// Whether a ruling line parts `row` from the one above, in column `col`.
    pub fn is_ruled_above(&self, row: usize, col: usize) -> bool {
        let (lines, start) = (&self.region.lines, self.rows[row].lines.start);
        let (above, below) = (lines[start - 1].rect.mid_y(), lines[start].rect.mid_y());
        self.region.rules.parts_rows(above, below, self.columns.0[col].middle())
    }

    /// Whether the column lies inside a frame, and lines cross it.
    pub fn is_boxed(&self, col: usize) -> bool {
        let Rect { top, bottom, .. } = self.region.area;
        self.region.is_framed()
            && self.region.rules.parts_rows(top, bottom, self.columns.0[col].middle())
    }
}

fn walls_at(y: f32, region: &Region<'_>, columns: &PageColumns) -> Vec<bool> {
    let pairs = columns.0.iter().tuple_windows();
    let inner =
        pairs.map(|(a, b)| b.ruled && region.rules.parts_columns(a.middle(), b.middle(), y));
    [true].into_iter().chain(inner).collect()
}

fn first_values(region: &Region<'_>, columns: &PageColumns) -> usize {
    let mut balance = vec![0; columns.0.len()];
    for phrase in region.lines[region.header..].iter().flat_map(|line| &line.phrases) {
        let col = columns.under(&phrase.rect).start;
        balance[col] += if phrase.kind.is_value() { 1 } else { -1 };
    }
    balance.iter().position(|&values| values > 0).unwrap_or(balance.len())
}
