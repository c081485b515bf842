//! Gathers cells by position, in any order, and lays them out as a grid.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::{ExtractError, limits};
use crate::model::address::Places;
use crate::model::grid::{Grid, Span};
use crate::model::texts::Texts;

/// A gap of two lines says as much as a longer one, and shortening it keeps a stray cell in a
/// sheet's far corner from costing billions of empty ones.
const LONGEST_GAP: usize = 2;

#[derive(Debug, Default)]
pub struct Sparse {
    texts: Texts,
    text_bytes: usize,
    /// Row, column and index into `texts`.
    places: Vec<[u32; 3]>,
    /// For each of `texts`, as in [`Grid::typed`].
    typed: Vec<bool>,
    spans: Vec<Span>,
    hidden_rows: IndexSet,
    hidden_cols: IndexSet,
}

impl Sparse {
    pub fn put(
        &mut self,
        row: usize,
        col: usize,
        text: &str,
        typed: bool,
    ) -> Result<(), ExtractError> {
        let index = self.texts.len();
        self.text_bytes += text.len();
        limits::check(row.max(col).max(index), limits::MAX_CELLS, "cells")?;
        limits::check(self.text_bytes, limits::MAX_TEXT_BYTES, "bytes of text")?;
        self.places.push([row as u32, col as u32, index as u32]);
        self.texts.push(text);
        self.typed.push(typed);
        Ok(())
    }

    /// Merges cells. The part of a span that lies beyond the last cell is dropped.
    pub fn merge(&mut self, span: Span) {
        if span.rows > 1 || span.cols > 1 {
            self.spans.push(span);
        }
    }

    /// The row and column of each cell.
    pub fn positions(&self) -> impl Iterator<Item = (usize, usize)> {
        self.places.iter().map(|place| (place[0] as usize, place[1] as usize))
    }

    /// Takes rows and columns out, leaving no gap, and gives the places of the cells that go with
    /// them. A merged cell stays while any of it shows.
    pub fn hide(&mut self, rows: IndexSet, cols: IndexSet) -> Vec<(usize, usize)> {
        let mut moved = HashMap::new();
        for span in &mut self.spans {
            let (row, col) = (rows.next_outside(span.row), cols.next_outside(span.col));
            let (bottom, right) = (span.row + span.rows, span.col + span.cols);
            if row < bottom && col < right {
                moved.insert((span.row, span.col), (row, col));
                *span = Span { row, col, rows: bottom - row, cols: right - col };
            }
        }
        let mut gone = Vec::new();
        self.places.retain_mut(|place| {
            let at = (place[0] as usize, place[1] as usize);
            if !rows.contains(at.0) && !cols.contains(at.1) {
                return true;
            }
            match moved.get(&at) {
                Some(&(row, col)) => *place = [row as u32, col as u32, place[2]],
                None => gone.push(at),
            }
            moved.contains_key(&at)
        });
        (self.hidden_rows, self.hidden_cols) = (rows, cols);
        gone
    }

    pub fn into_grid(mut self) -> Result<Grid, ExtractError> {
        self.places.sort_unstable();
        self.places.dedup_by_key(|&mut [row, col, _]| (row, col));
        let used = |axis: usize| self.places.iter().map(move |place| place[axis]);
        let rows = Axis::new(used(0).dedup(), &self.hidden_rows);
        let cols = Axis::new(used(1).unique().sorted(), &self.hidden_cols);
        let size = rows.0.len().saturating_mul(cols.0.len());
        limits::check(size, limits::MAX_CELLS, "cells")?;
        if size > limits::SMALL_GRID_CELLS {
            let what = "empty cells for each filled one";
            limits::check(size / self.places.len(), limits::MAX_EMPTY_PER_FILLED, what)?;
        }

        let (mut cells, mut typed) = (Texts::default(), Vec::new());
        let has_types = self.typed.contains(&true);
        let mut places = self.places.iter().peekable();
        for (&row, &col) in rows.0.iter().cartesian_product(&cols.0) {
            let place =
                places.next_if(|place| (place[0] as usize, place[1] as usize) == (row, col));
            let index = place.map(|place| place[2] as usize);
            cells.push(index.map_or("", |index| &self.texts[index]));
            typed.extend(has_types.then(|| index.is_some_and(|index| self.typed[index])));
        }
        let spans = self.spans.iter().filter_map(|span| {
            let (row, rows) = rows.project(span.row, span.rows)?;
            let (col, cols) = cols.project(span.col, span.cols)?;
            (rows > 1 || cols > 1).then_some(Span { row, col, rows, cols })
        });
        Ok(Grid {
            page: 1,
            width: cols.0.len(),
            cells,
            typed,
            spans: spans.collect(),
            places: Places {
                rows: rows.0.iter().copied().collect(),
                cols: cols.0.iter().copied().collect(),
                ..Places::default()
            },
            ..Grid::default()
        })
    }
}

/// A set of rows, or of columns.
#[derive(Debug, Default)]
pub struct IndexSet(Vec<Range<usize>>);

impl IndexSet {
    pub fn contains(&self, line: usize) -> bool {
        self.next_outside(line) != line
    }

    /// The first line from `line` on that is not in the set.
    fn next_outside(&self, line: usize) -> usize {
        let run = self.0.get(self.0.partition_point(|run| run.end <= line));
        run.filter(|run| run.start <= line).map_or(line, |run| run.end)
    }
}

impl FromIterator<Range<usize>> for IndexSet {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(runs: I) -> Self {
        let runs = runs.into_iter().filter(|run| !run.is_empty()).sorted_by_key(|run| run.start);
        let joined = runs.coalesce(|a, b| {
            if b.start <= a.end { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) }
        });
        Self(joined.collect())
    }
}

/// The rows, or the columns, that a grid keeps.
struct Axis(Vec<usize>);

impl Axis {
    fn new(used_in_order: impl Iterator<Item = u32>, hidden: &IndexSet) -> Self {
        let mut kept = Vec::new();
        for line in used_in_order.map(|line| line as usize) {
            let after = |last: &usize| Some(hidden.next_outside(last + 1));
            let gap = std::iter::successors(kept.last().and_then(after), after);
            kept.extend(gap.take_while(|&empty| empty < line).take(LONGEST_GAP).chain([line]));
        }
        Self(kept)
    }

    /// Where `length` lines from `start` end up.
    fn project(&self, start: usize, length: usize) -> Option<(usize, usize)> {
        let first = self.0.binary_search(&start).ok()?;
        Some((first, self.0.partition_point(|&line| line < start + length.max(1)) - first))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::fixtures::rows;

    #[test]
    fn a_stray_cell_far_away_costs_little() {
        let mut cells = Sparse::default();
        cells.put(1_000_000, 16_000, "z", false).unwrap();
        cells.put(4, 2, "a", false).unwrap();
        cells.merge(Span { row: 4, col: 2, rows: 1, cols: 9 });
        let grid = cells.into_grid().unwrap();
        assert_eq!(rows(&grid), ["a|||", "|||", "|||", "|||z"]);
        assert_eq!(grid.spans, [Span { row: 0, col: 0, rows: 1, cols: 3 }]);
        assert_eq!(
            (grid.places.column_letters(0), grid.places.row_number(3)),
            ("C".into(), 1_000_001)
        );
    }

    #[test]
    fn too_many_cells_are_refused_before_they_are_laid_out() {
        let mut cells = Sparse::default();
        (0..11_000).for_each(|line| cells.put(line, line, "x", false).unwrap());
        assert!(matches!(cells.into_grid(), Err(ExtractError::TooLarge { what: "cells", .. })));
    }

    #[test]
    fn cells_along_a_diagonal_are_refused_before_they_are_laid_out() {
        let mut cells = Sparse::default();
        (0..9_000).for_each(|line| cells.put(line, line, "x", false).unwrap());
        assert!(cells.into_grid().unwrap_err().to_string().contains("empty cells for each"));
    }
}
