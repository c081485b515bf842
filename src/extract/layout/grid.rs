//! Turns a table into a grid, with the evidence of how it is set.

use std::ops::Range;

use hayro::kurbo::Affine;
use itertools::Itertools;

use super::page::Rect;
use super::table::{PageTable, TextCell};
use crate::extract::glance::Glance;
use crate::model::address::Places;
use crate::model::grid::{Grid, RowStyle, Span};

/// Texts that line up differ by less than this many ems.
const ALIGNED: f32 = 0.2;

impl PageTable {
    pub fn to_grid(&self, to_viewer: Affine) -> Grid {
        let columns = self.extents(self.width, |entry| &entry.cols);
        let boxes = self.cell_rects(&columns).iter().map(|r| r.seen_through(to_viewer)).collect();
        let mut texts = vec![""; self.width * self.height];
        let mut spans = Vec::new();
        for TextCell { rows, cols, text, .. } in &self.entries {
            texts[rows.start * self.width + cols.start] = text;
            if rows.len() > 1 || cols.len() > 1 {
                spans.push(Span {
                    row: rows.start,
                    col: cols.start,
                    rows: rows.len(),
                    cols: cols.len(),
                });
            }
        }
        Grid {
            width: self.width,
            cells: texts.into_iter().collect(),
            spans,
            header_rows: self.header_rows(),
            row_styles: self.row_styles(),
            edges: columns.iter().map(|column| (column.left, column.right)).collect(),
            places: Places { boxes, ..Places::default() },
            ..Grid::default()
        }
    }

    /// The leading rows that are bold, if they name several columns and the body is not bold.
    fn header_rows(&self) -> Option<usize> {
        let is_header =
            |row: &&[TextCell]| row.iter().all(|entry| entry.bold && entry.kind != Glance::Amount);
        let leading = self.rows().take_while(is_header).collect_vec();
        let count = leading.iter().rposition(|row| row.len() > 1)? + 1;
        let depth = leading[..count].iter().copied().flatten().map(|entry| entry.rows.end).max()?;
        let next_has_numbers = self
            .rows()
            .skip(count)
            .find(|row| row.len() > 1)?
            .iter()
            .any(|entry| entry.kind.is_number() || !entry.bold);
        (depth == count && next_has_numbers).then_some(count)
    }

    fn row_styles(&self) -> Vec<RowStyle> {
        let em = self.em();
        let margins = (0..self.width).map(|col| self.margin(col, em)).collect_vec();
        let style = |first: &TextCell| {
            let margin = margins[first.cols.start].filter(|_| !first.in_header);
            let indent = margin.map_or(0.0, |margin| (first.rect.left - margin) / em);
            RowStyle { indent: indent.max(0.0), bold: first.bold }
        };
        self.rows().map(|row| style(&row[0])).collect()
    }

    /// Where the body's text starts in a column, unless it is centred or set to the right.
    fn margin(&self, col: usize, em: f32) -> Option<f32> {
        let body = self.column(col).filter(|entry| !entry.in_header).map(|entry| entry.rect);
        let most_in_line = |edge: fn(&Rect) -> f32| {
            let edges = body.clone().map(|rect| edge(&rect)).sorted_by(f32::total_cmp);
            let edges = edges.collect_vec();
            let reach = |at: f32| edges.partition_point(|&other| other <= at + ALIGNED * em);
            edges.iter().enumerate().map(|(index, &at)| reach(at).saturating_sub(index)).max()
        };
        let otherwise = most_in_line(Rect::mid_x).max(most_in_line(|rect| rect.right));
        let is_flush_left = most_in_line(|rect| rect.left) >= otherwise;
        body.map(|rect| rect.left).reduce(f32::min).filter(|_| is_flush_left)
    }

    /// The bounds of the text in each of `count` rows or columns, leaving out merged cells.
    fn extents(&self, count: usize, axis: fn(&TextCell) -> &Range<usize>) -> Vec<Rect> {
        let starting = self.entries.iter().into_group_map_by(|entry| axis(entry).start);
        let extent = |index| {
            let entries = starting.get(&index).into_iter().flatten();
            Rect::around(entries.min_set_by_key(|e| axis(e).len()).iter().map(|e| e.rect))
        };
        (0..count).map(extent).collect()
    }

    /// The rectangle of each cell, row by row. An empty cell's is where its row and column cross.
    fn cell_rects(&self, columns: &[Rect]) -> Vec<Rect> {
        let rows = self.extents(self.height, |entry| &entry.rows);
        let crossings = rows.iter().cartesian_product(columns);
        let mut rects = crossings
            .map(|(row, col)| Rect { top: row.top, bottom: row.bottom, ..*col })
            .collect_vec();
        for entry in &self.entries {
            rects[entry.rows.start * self.width + entry.cols.start] = entry.rect;
        }
        rects
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::layout::fixtures::grids;

    fn indents(drawing: &str) -> Vec<f32> {
        grids(drawing)[0].row_styles.iter().map(|style| style.indent).collect()
    }

    #[test]
    fn an_indent_is_measured_from_the_leftmost_label() {
        let drawing = "
            Item            Now       Later
            Travel          30.00     33.00
                 Rail       10.00     11.00
                 Ferries    20.00     22.00";
        assert_eq!(indents(drawing), [0.0, 0.0, 1.5, 1.5]);
    }

    #[test]
    fn centred_labels_have_no_indent() {
        let drawing = "
               Item         Now       Later
            Motorboats      30.00     33.00
               Rail         10.00     11.00
              Trains        20.00     22.00";
        assert_eq!(indents(drawing), [0.0; 4]);
    }
}
