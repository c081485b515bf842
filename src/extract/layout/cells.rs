//! Puts a region's phrases into cells, and works out which cells are merged.

use std::ops::Range;

use itertools::Itertools;

use super::columns::Columns;
use super::headings::{Beneath, Placed};
use super::lexicon::runs_on;
use super::page::Rect;
use super::region::Region;
use super::rows::{Row, WRAP_GAP};
use super::table::Cell;
use super::text::{Phrase, median};

/// More lines than this, one beside each row, are a list and not a label.
const MOST_LABEL_LINES: usize = 3;
/// Rows this many times further apart than usual are in different groups.
const GROUP_PITCH: f32 = 1.5;

/// Every cell, empty ones too, ordered by its first row.
pub(super) fn build<'r>(
    region: &'r Region<'r>,
    columns: &'r Columns,
    rows: &'r [Row],
) -> Vec<Cell<'r>> {
    let builder = Builder::new(region, columns, rows);
    let mut cells: Vec<Cell<'_>> = Vec::new();
    // The cell that last started in each column.
    let mut latest: Vec<Option<usize>> = vec![None; columns.0.len()];
    for row in 0..rows.len() {
        for cell in builder.row(row) {
            let above = latest[cell.cols.start].map(|index| &mut cells[index]);
            match above.filter(|above| {
                above.rows.end == row && above.cols == cell.cols && builder.merges(above, &cell)
            }) {
                Some(above) => {
                    above.rows.end += 1;
                    above.phrases.extend(cell.phrases);
                }
                None => {
                    latest[cell.cols.start] = Some(cells.len());
                    cells.push(cell);
                }
            }
        }
    }
    cells
}

struct Builder<'r> {
    region: &'r Region<'r>,
    columns: &'r Columns,
    rows: &'r [Row],
    /// For each row and column, whether a ruling line runs down its left.
    walls: Vec<Vec<bool>>,
    /// For each column, whether most rows have that line, so that its absence means a merged cell.
    walled: Vec<bool>,
    /// The first column in which most of the body is values.
    first_values: usize,
    /// The first row after the header.
    first_row: usize,
    /// Each row's height on the page, and the usual distance between two.
    middles: Vec<f32>,
    usual_pitch: f32,
}

impl<'r> Builder<'r> {
    fn new(region: &'r Region<'r>, columns: &'r Columns, rows: &'r [Row]) -> Self {
        let middle = |row: &Row| {
            Rect::around(region.lines[row.lines.clone()].iter().map(|line| line.rect)).mid_y()
        };
        let middles = rows.iter().map(middle).collect_vec();
        let walls_at = |&y: &f32| {
            let inner = columns.0.iter().tuple_windows();
            let inner = inner
                .map(|(a, b)| b.ruled && region.rules.parts_columns(a.middle(), b.middle(), y));
            [true].into_iter().chain(inner).collect_vec()
        };
        let walls = middles.iter().map(walls_at).collect_vec();
        let walled = (0..columns.0.len())
            .map(|col| 2 * walls.iter().filter(|row| row[col]).count() >= rows.len());
        let mut balance = vec![0; columns.0.len()];
        for phrase in region.lines[region.header..].iter().flat_map(|line| &line.phrases) {
            balance[columns.under(&phrase.rect).start] +=
                if phrase.kind.is_value() { 1 } else { -1 };
        }
        Self {
            region,
            columns,
            rows,
            walled: walled.collect(),
            walls,
            first_row: rows.partition_point(|row| row.lines.start < region.header),
            first_values: balance.iter().position(|&values| values > 0).unwrap_or(balance.len()),
            usual_pitch: median(middles.iter().tuple_windows().map(|(a, b)| b - a))
                .unwrap_or_default(),
            middles,
        }
    }

    fn is_header(&self, row: usize) -> bool {
        row < self.first_row
    }

    fn phrases(&self, row: usize) -> impl Iterator<Item = &'r Phrase<'r>> {
        self.region.lines[self.rows[row].lines.clone()].iter().flat_map(|line| &line.phrases)
    }

    /// The columns of a phrase, stopping at the ruling lines on either side of its middle.
    fn place(&self, phrase: &Phrase<'_>, row: usize) -> Range<usize> {
        let (under, x) = (self.columns.under(&phrase.rect), phrase.rect.mid_x());
        let home = self
            .columns
            .under(&Rect { left: x, right: x, ..phrase.rect })
            .start
            .clamp(under.start, under.end - 1);
        let walls = &self.walls[row];
        let start = (under.start + 1..=home).rfind(|&col| walls[col]).unwrap_or(under.start);
        start..(home + 1..under.end).find(|&col| walls[col]).unwrap_or(under.end)
    }

    /// The cells of one row, from left to right.
    fn row(&self, row: usize) -> Vec<Cell<'r>> {
        let width = self.columns.0.len();
        let placed =
            self.phrases(row).map(|phrase| (self.place(phrase, row), phrase)).collect_vec();
        let mut joined = vec![false; width];
        for (cols, _) in &placed {
            joined[cols.start + 1..cols.end].fill(true);
        }
        let boxes = (0..width).filter(|&col| self.walls[row][col]).chain([width]);
        for (start, end) in boxes.tuple_windows().filter(|(start, end)| end - start > 1) {
            let inside = placed.iter().filter(|(cols, _)| (start..end).contains(&cols.start));
            let texts = inside
                .map(|(cols, phrase)| (cols.clone(), phrase.rect))
                .sorted_by_key(|(cols, _)| cols.start);
            let texts = texts
                .coalesce(|a, b| {
                    if b.0.start < a.0.end {
                        Ok((a.0.start..a.0.end.max(b.0.end), a.1.union(b.1)))
                    } else {
                        Err((a, b))
                    }
                })
                .collect_vec();
            for cols in self.widen(row, start..end, &texts) {
                joined[cols.start + 1..cols.end].fill(true);
            }
        }
        let starts = (0..width).filter(|&col| !joined[col]).chain([width]).collect_vec();
        let mut cells = starts
            .iter()
            .tuple_windows()
            .map(|(&a, &b)| Cell { rows: row..row + 1, cols: a..b, phrases: Vec::new() })
            .collect_vec();
        for (cols, phrase) in placed {
            cells[starts.partition_point(|&start| start <= cols.start) - 1].phrases.push(phrase);
        }
        cells
    }

    /// The columns that each text really spans, in a stretch of a row with no upright rule.
    fn widen(&self, row: usize, room: Range<usize>, texts: &[Placed]) -> Vec<Range<usize>> {
        let whole_row = room.len() == self.columns.0.len();
        let boxed = self.walled[room.start + 1..room.end].iter().all(|&walled| walled);
        if texts.len() <= 1
            && (boxed || (self.is_header(row) && self.region.is_framed() && !whole_row))
        {
            return vec![room];
        }
        if self.is_header(row + 1) {
            let lines = &self.region.lines[self.rows[row + 1].lines.start..self.region.header];
            return Beneath { lines, columns: self.columns, rules: &self.region.rules }
                .spans(texts, room);
        }
        // A heading in the body, across some of the figures, is about all of them.
        let is_banner =
            matches!(texts, [(cols, _)] if whole_row && cols.start > 0 && cols.len() > 1);
        is_banner.then_some(1..room.end).into_iter().collect()
    }

    fn is_ruled_above(&self, row: usize, cols: &Range<usize>) -> bool {
        let (lines, start) = (&self.region.lines, self.rows[row].lines.start);
        let x = self.columns.0[cols.start].middle();
        self.region.rules.parts_rows(lines[start - 1].rect.mid_y(), lines[start].rect.mid_y(), x)
    }

    fn pitch(&self, row: usize) -> f32 {
        self.middles[row] - self.middles[row - 1]
    }

    /// Whether `below` is more of the cell `above`, which has the same columns.
    fn merges(&self, above: &Cell<'_>, below: &Cell<'_>) -> bool {
        let (row, cols) = (below.rows.start, &below.cols);
        if self.is_ruled_above(row, cols) {
            return false;
        }
        if self.is_header(row) {
            return true;
        }
        let ruled_beside = self.rows[row - 1].band != self.rows[row].band && row != self.first_row;
        if !(ruled_beside && self.region.is_framed() && self.is_ruled_anywhere(cols)) {
            return self.share_label(row, cols);
        }
        let Some((last, next)) = above.phrases.last().zip(below.phrases.first()) else {
            return true;
        };
        let tight = next.rect.top - last.rect.bottom < WRAP_GAP * next.rect.height();
        let astride = !self
            .region
            .rules
            .level_between(last.rect.top + 1.0, last.rect.bottom - 1.0)
            .is_empty();
        let values = last.kind.is_value() && next.kind.is_value();
        tight
            && !values
            && (astride || runs_on(&last.text, &next.text) || !self.is_listed(row, cols))
    }

    fn texts_in(&self, rows: Range<usize>, cols: &Range<usize>) -> Vec<Option<&'r Phrase<'r>>> {
        rows.map(|row| self.phrases(row).find(|p| cols.contains(&self.place(p, row).start)))
            .collect()
    }

    /// The rows around `row`, up to the nearest above which `is_cut`.
    fn stretch(&self, row: usize, is_cut: impl Fn(usize) -> bool) -> Range<usize> {
        let start = (1..row).rfind(|&row| is_cut(row)).unwrap_or_default();
        start..(row + 1..self.rows.len()).find(|&row| is_cut(row)).unwrap_or(self.rows.len())
    }

    /// Whether every row of the ruled box around `row` has text of its own in these columns.
    fn is_listed(&self, row: usize, cols: &Range<usize>) -> bool {
        let texts = self.texts_in(self.stretch(row, |row| self.is_ruled_above(row, cols)), cols);
        let filled = texts.iter().flatten().count();
        let wraps = texts.iter().flatten().tuple_windows().any(|(a, b)| runs_on(&a.text, &b.text));
        let many = filled > MOST_LABEL_LINES || (filled == MOST_LABEL_LINES && !wraps);
        (many && 4 * filled >= 3 * texts.len()) || are_alike(&texts)
    }

    /// Whether `row` and the one above lie in a group for which these columns hold one label.
    fn share_label(&self, row: usize, cols: &Range<usize>) -> bool {
        if cols.end > self.first_values || self.is_header(row - 1) || self.parts_groups(row, cols) {
            return false;
        }
        let rows = self.stretch(row, |row| self.parts_groups(row, cols));
        let texts = self.texts_in(rows.clone(), cols);
        let filled = texts.iter().flatten().count();
        let blocks = texts.iter().map(Option::is_some).dedup().filter(|&filled| filled).count();
        if blocks != 1 || filled > MOST_LABEL_LINES || are_alike(&texts) {
            return false;
        }
        let next = cols.end..cols.end + 1;
        let labelled_beside = cols.end < self.first_values
            && self.texts_in(rows.clone(), &next).iter().all(Option::is_some);
        let boxed = self.region.is_framed() && self.rows.last().is_some_and(|last| last.band > 2);
        let above = texts.iter().take_while(|text| text.is_none()).count();
        let centred = above > 0 && above.abs_diff(texts.len() - filled - above) <= 1;
        centred || (boxed && (filled < texts.len() || labelled_beside))
    }

    /// Whether a ruling line, a wide gap or a heading parts `row` from the one above.
    fn parts_groups(&self, row: usize, cols: &Range<usize>) -> bool {
        let is_heading = |row| self.is_header(row) || !self.phrases(row).any(|p| p.kind.is_value());
        let open = !self.region.is_framed()
            || !self.walled.get(cols.end).is_some_and(|&walled| walled)
            || !self.is_ruled_anywhere(cols);
        self.is_ruled_above(row, cols)
            || (open
                && (is_heading(row)
                    || is_heading(row - 1)
                    || self.pitch(row) > GROUP_PITCH * self.usual_pitch))
    }

    fn is_ruled_anywhere(&self, cols: &Range<usize>) -> bool {
        let Rect { top, bottom, .. } = self.region.area;
        self.region.rules.parts_rows(top, bottom, self.columns.0[cols.start].middle())
    }
}

/// Whether several texts read like items of one list, not like the lines of one label.
fn are_alike(texts: &[Option<&Phrase<'_>>]) -> bool {
    texts.iter().flatten().tuple_windows().any(|(a, b)| {
        a.words[0].text == b.words[0].text || (a.kind.is_value() && b.kind.is_value())
    })
}
