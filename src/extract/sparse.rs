//! Gathers cells by position, in any order, and lays them out as a grid.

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
    spans: Vec<Span>,
}

impl Sparse {
    pub fn put(&mut self, row: usize, col: usize, text: &str) -> Result<(), ExtractError> {
        let index = self.texts.len();
        self.text_bytes += text.len();
        limits::check(row.max(col).max(index), limits::MAX_CELLS, "cells")?;
        limits::check(self.text_bytes, limits::MAX_TEXT_BYTES, "bytes of text")?;
        self.places.push([row as u32, col as u32, index as u32]);
        self.texts.push(text);
        Ok(())
    }

    /// Merges cells. The part of a span that lies beyond the last cell is dropped.
    pub fn merge(&mut self, span: Span) {
        if span.rows > 1 || span.cols > 1 {
            self.spans.push(span);
        }
    }

    pub fn into_grid(mut self) -> Result<Grid, ExtractError> {
        self.places.sort_unstable();
        self.places.dedup_by_key(|&mut [row, col, _]| (row, col));
        let rows = Axis::new(self.places.iter().map(|place| place[0]).dedup());
        let cols = Axis::new(self.places.iter().map(|place| place[1]).unique().sorted());
        limits::check(rows.0.len().saturating_mul(cols.0.len()), limits::MAX_CELLS, "cells")?;

        let mut places = self.places.iter().peekable();
        let positions = rows.0.iter().cartesian_product(&cols.0);
        let cells = positions.map(|(&row, &col)| {
            let place =
                places.next_if(|place| (place[0] as usize, place[1] as usize) == (row, col));
            place.map_or("", |place| &self.texts[place[2] as usize])
        });
        let spans = self.spans.iter().filter_map(|span| {
            let (row, rows) = rows.project(span.row, span.rows)?;
            let (col, cols) = cols.project(span.col, span.cols)?;
            (rows > 1 || cols > 1).then_some(Span { row, col, rows, cols })
        });
        Ok(Grid {
            page: 1,
            width: cols.0.len(),
            cells: cells.collect(),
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

/// The rows, or the columns, that a grid keeps.
struct Axis(Vec<usize>);

impl Axis {
    fn new(used_in_order: impl Iterator<Item = u32>) -> Self {
        let mut kept = Vec::new();
        for line in used_in_order.map(|line| line as usize) {
            let next = kept.last().map_or(line, |last| last + 1);
            kept.extend((next..line).take(LONGEST_GAP).chain([line]));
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
        cells.put(1_000_000, 16_000, "z").unwrap();
        cells.put(4, 2, "a").unwrap();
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
        (0..11_000).for_each(|line| cells.put(line, line, "x").unwrap());
        assert!(matches!(cells.into_grid(), Err(ExtractError::TooLarge { what: "cells", .. })));
    }
}
