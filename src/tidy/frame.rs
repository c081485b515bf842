//! A grid without its empty rows and columns, and with its merged cells resolved.

use std::collections::HashMap;
use std::rc::Rc;

use itertools::{Itertools, iproduct};

use super::mend::{Mended, Moves};
use super::values::Look;
use crate::model::address::Address;
use crate::model::grid::{Grid, RowStyle, Span};

/// A title, a source and a date.
const FEW_LINES: usize = 3;

pub struct Frame<'g> {
    pub grid: &'g Grid,
    /// The grid's position among the document's.
    pub index: usize,
    origins: &'g [(usize, usize)],
    pub moves: &'g Rc<Moves>,
    /// The grid's rows that hold any text.
    pub rows: Vec<usize>,
    /// The grid's columns that hold any text.
    pub columns: Vec<usize>,
    /// The merged cell that covers each position.
    merges: HashMap<(usize, usize), Span>,
}

impl<'g> Frame<'g> {
    pub fn new(Mended { grid, origins, moves }: &'g Mended, index: usize) -> Self {
        let (height, width) = (grid.height(), grid.width);
        let filled = |row, col| !grid.cell(row, col).trim().is_empty();
        let rows = (0..height).filter(|&row| (0..width).any(|col| filled(row, col))).collect_vec();
        let columns = (0..width).filter(|&col| rows.iter().any(|&row| filled(row, col))).collect();
        let mut merges = HashMap::new();
        for span in &grid.spans {
            if span.row < height && span.col < width && filled(span.row, span.col) {
                let down = (span.row..height).take(span.rows);
                let across = (span.col..width).take(span.cols);
                merges.extend(iproduct!(down, across).map(|position| (position, *span)));
            }
        }
        Self { grid, index, origins, moves, rows, columns, merges }
    }

    pub fn address(&self, row: usize, col: usize) -> Address {
        let (row, col) =
            self.origins.get(row * self.grid.width + col).copied().unwrap_or((row, col));
        Address { grid: self.index as u32, row: row as u32, col: col as u32 }
    }

    pub fn printed_row(&self, row: usize) -> usize {
        self.moves.printed_row(row)
    }

    pub fn style(&self, row: usize) -> RowStyle {
        self.grid.row_styles.get(row).copied().unwrap_or_default()
    }

    /// Whether the file states that the cell is a number or a date.
    pub fn is_typed(&self, row: usize, col: usize) -> bool {
        self.grid.typed.get(row * self.grid.width + col) == Some(&true)
    }

    pub fn look(&self, row: usize, col: usize) -> Look {
        Look::of(self.text(row, col))
    }

    /// Whether any cell of the row is a number or a date.
    pub fn has_values(&self, row: usize) -> bool {
        self.filled(row).any(|(_, text)| Look::of(text).is_value())
    }

    /// Whether it is one column of so few rows that it is more likely a remark than a list.
    pub fn is_few_lines(&self) -> bool {
        self.columns.len() == 1 && self.rows.len() <= FEW_LINES
    }

    /// The cell's own text.
    pub fn text(&self, row: usize, col: usize) -> &'g str {
        self.grid.cell(row, col).trim()
    }

    /// The merged cell at this position, if there is one.
    pub fn merge(&self, row: usize, col: usize) -> Option<Span> {
        self.merges.get(&(row, col)).copied()
    }

    /// The row's cells that have text of their own, with their columns.
    pub fn filled(&self, row: usize) -> impl Iterator<Item = (usize, &'g str)> + Clone {
        let cells = self.columns.iter().map(move |&col| (col, self.text(row, col)));
        cells.filter(|(_, text)| !text.is_empty())
    }

    /// The row's only cell with text.
    pub fn lone(&self, row: usize) -> Option<(usize, &'g str)> {
        self.filled(row).exactly_one().ok()
    }

    /// How many of the frame's columns the cell stretches over.
    pub fn reach(&self, row: usize, col: usize) -> usize {
        self.merge(row, col).map_or(1, |span| {
            let before = |end: usize| self.columns.partition_point(|&c| c < end);
            before(span.col.saturating_add(span.cols)) - before(span.col)
        })
    }

    /// Whether an empty row stands directly above this one.
    pub fn follows_gap(&self, row: usize) -> bool {
        row > 0 && self.rows.binary_search(&(row - 1)).is_err()
    }
}

/// A grid's position in its document, and one of its rows.
pub type GridRow = (usize, usize);
