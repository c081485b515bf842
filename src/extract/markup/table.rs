//! Places the cells of a marked-up table, row by row, around those merged from above.

use itertools::Itertools;

use crate::extract::blocks::{self, Block, FilledCell};
use crate::extract::glance::Glance;
use crate::extract::sparse::Sparse;
use crate::extract::{ExtractError, limits};
use crate::model::grid::{Grid, RowStyle, Span};

/// Browsers allow no wider a cell.
const MAX_COLSPAN: usize = 1000;

/// How a cell is marked up.
#[derive(Clone, Copy, Debug)]
pub struct CellMarkup {
    pub rows: usize,
    pub cols: usize,
    pub header: bool,
    /// It is the lower part of the cell above, which is how Word merges downwards.
    pub continues: bool,
}

impl Default for CellMarkup {
    fn default() -> Self {
        Self { rows: 1, cols: 1, header: false, continues: false }
    }
}

#[derive(Debug, Default)]
pub struct MarkupTable {
    cells: Vec<(Span, String)>,
    /// For each column, the index of the lowest cell in it.
    lowest: Vec<Option<usize>>,
    rows: Vec<RowTally>,
    col: usize,
}

#[derive(Debug, Default)]
struct RowTally {
    filled: usize,
    /// Filled cells that are not marked as headers.
    plain: usize,
    /// The column and the style of its first filled cell.
    first: Option<(usize, RowStyle)>,
}

impl MarkupTable {
    /// A row whose cells all reach into the next has no height of its own, so the two are one.
    pub fn start_row(&mut self) {
        let last = self.rows.len().saturating_sub(1);
        let mut own = self.cells.iter().rev().take_while(|(span, _)| span.row == last).peekable();
        if own.peek().is_some() && own.all(|(span, _)| span.rows > 1) {
            for &index in self.lowest.iter().flatten().unique() {
                let span = &mut self.cells[index].0;
                span.rows -= usize::from(span.row + span.rows > last + 1);
            }
        } else {
            self.rows.push(RowTally::default());
        }
        self.col = 0;
    }

    /// Leaves columns of the current row empty.
    pub fn skip(&mut self, cols: usize) {
        self.col += cols.min(MAX_COLSPAN);
    }

    /// Cuts off the merged cells that claim rows beyond the current one.
    pub fn end_group(&mut self) {
        for &index in self.lowest.iter().flatten() {
            let span = &mut self.cells[index].0;
            span.rows = span.rows.min(self.rows.len() - span.row);
        }
    }

    pub fn push(
        &mut self,
        cell: CellMarkup,
        text: String,
        style: RowStyle,
    ) -> Result<(), ExtractError> {
        let Some(row) = self.rows.len().checked_sub(1) else { return Ok(()) };
        while self.above().is_some_and(|(span, _)| span.rows > row - span.row) {
            self.col += 1;
        }
        let (col, cols) = (self.col, cell.cols.clamp(1, MAX_COLSPAN));
        limits::check((row + 1).saturating_mul(col + cols), limits::MAX_CELLS, "cells")?;
        let above = self.above().filter(|(span, _)| span.col == col && span.row + span.rows == row);
        if let Some((span, _)) = above.filter(|_| cell.continues && text.is_empty()) {
            span.rows += 1;
        } else {
            if !text.is_empty() {
                let row = &mut self.rows[row];
                row.filled += 1;
                row.plain += usize::from(!cell.header);
                row.first.get_or_insert((col, style));
            }
            self.lowest.resize(self.lowest.len().max(col + cols), None);
            self.lowest[col..col + cols].fill(Some(self.cells.len()));
            self.cells.push((Span { row, col, rows: cell.rows.max(1), cols }, text));
        }
        self.col += cols;
        Ok(())
    }

    fn above(&mut self) -> Option<&mut (Span, String)> {
        let index = (*self.lowest.get(self.col)?)?;
        self.cells.get_mut(index)
    }

    /// How many rows have several filled cells.
    pub fn full_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.filled > 1).count()
    }

    /// The leading rows of header cells, unless that is none or all of them.
    pub fn header_rows(&self) -> Option<usize> {
        let count = self.rows.iter().position(|row| row.plain > 0)?;
        // A lone label at the left, under the names of the columns, heads the first group of rows.
        let is_heading =
            |row: &&RowTally| row.filled == 1 && row.first.is_some_and(|(col, _)| col == 0);
        let headings = self.rows[..count].iter().rev().take_while(is_heading).count();
        let count = if headings < count { count - headings } else { count };
        self.rows[..count].iter().any(|row| row.filled > 0).then_some(count)
    }

    /// The padding that all of a column's cells have is no indent.
    fn row_styles(&self) -> Vec<RowStyle> {
        let firsts = self.rows.iter().filter_map(|row| row.first);
        let indents = firsts.map(|(col, style)| (col, style.indent)).into_grouping_map();
        let least = indents.reduce(|least, _, indent| least.min(indent));
        let relative = |(col, style): (usize, RowStyle)| RowStyle {
            indent: style.indent - least[&col],
            ..style
        };
        self.rows.iter().map(|row| row.first.map(relative).unwrap_or_default()).collect()
    }

    pub fn into_texts(self) -> impl Iterator<Item = String> {
        self.cells.into_iter().map(|(_, text)| text).filter(|text| !text.is_empty())
    }

    /// One grid, or one for each block that is printed side by side.
    pub fn into_grids(mut self, caption: Option<String>) -> Result<Vec<Grid>, ExtractError> {
        self.end_group();
        let filled = self.cells.iter().filter(|(_, text)| !text.is_empty()).collect_vec();
        let starts = |of: fn(&Span) -> usize| {
            filled.iter().map(|(span, _)| of(span)).unique().sorted().collect_vec()
        };
        let (rows, cols) = (starts(|span| span.row), starts(|span| span.col));
        // Spacers between the blocks count for nothing.
        let among = |starts: &[usize], first: usize, count: usize| {
            starts.partition_point(|&at| at < first)
                ..starts.partition_point(|&at| at < first + count)
        };
        let cells = filled.iter().map(|(span, text)| FilledCell {
            rows: among(&rows, span.row, span.rows),
            cols: among(&cols, span.col, span.cols),
            text,
            kind: Glance::of(text),
        });
        let Some(blocks) = blocks::unfold(&cells.collect_vec(), caption.as_deref()) else {
            return Ok(vec![Grid { caption, ..self.grid()? }]);
        };
        let of_block = |Block { title, body, .. }| {
            let mut cells = Sparse::default();
            for (span, text) in body.into_iter().map(|at| filled[at]) {
                cells.put(span.row, span.col, text, false)?;
                cells.merge(*span);
            }
            Ok(Grid { caption: title, ..cells.into_grid()? })
        };
        blocks.into_iter().map(of_block).collect()
    }

    fn grid(&self) -> Result<Grid, ExtractError> {
        let mut cells = Sparse::default();
        for (span, text) in &self.cells {
            cells.put(span.row, span.col, text, false)?;
            cells.merge(*span);
        }
        // A row with no cells of its own still counts among the header rows.
        let mut used = vec![false; self.rows.len()];
        self.cells.iter().for_each(|(span, _)| used[span.row] = true);
        let left = self.cells.iter().map(|(span, _)| span.col).min().unwrap_or(0);
        for row in (0..used.len()).filter(|&row| !used[row]) {
            cells.put(row, left, "", false)?;
        }
        Ok(Grid {
            header_rows: self.header_rows(),
            row_styles: self.row_styles(),
            ..cells.into_grid()?
        })
    }
}
