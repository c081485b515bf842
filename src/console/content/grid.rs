//! Rows of values in a grid: a query's result, or a family's sample.

use std::sync::Arc;

use ratatui::layout::Position;
use ratatui::style::Stylize;
use ratatui::widgets::StatefulWidget;
use strata_widgets::text::grouped;
use strata_widgets::{DataGrid, GridColumn, GridCursor, Motion};

use super::arrangement::ListArrangement;
use super::pane::{PaneContent, RowDetails};
use crate::console::canvas::PaneCanvas;
use crate::console::context::UiContext;
use crate::model::ids::TableId;
use crate::model::printout::{Pointer, Spot};
use crate::model::rows::{CellKind, Heading, Rows};
use crate::model::table::CellIndex;

const NULL: &str = "NULL";
/// Columns are as wide as their values in this many rows, so a large result opens at once.
const MEASURED_ROWS: usize = 1000;

#[derive(Default)]
pub struct ValueGrid {
    rows: Arc<Rows>,
    columns: Vec<GridColumn>,
    /// Indexes of the rows that pass `applied`.
    order: Vec<usize>,
    cursor: GridCursor,
    wanted: ListArrangement,
    applied: String,
    /// The cells that stand out.
    pub changed: Vec<CellIndex>,
}

impl ValueGrid {
    /// Shows other rows, and keeps the cursor where it is.
    pub fn show(&mut self, rows: Arc<Rows>) {
        let columns = rows.columns.iter().enumerate().map(|(index, heading)| {
            let values = rows.rows.iter().take(MEASURED_ROWS).map(|row| value(row, index));
            let values = values.map(|value| value.unwrap_or(NULL));
            GridColumn::new(&heading.name, heading.kind == CellKind::Number, values)
        });
        self.columns = columns.collect();
        self.rows = rows;
        self.filter();
    }

    pub fn rows(&self) -> &Arc<Rows> {
        &self.rows
    }

    fn filter(&mut self) {
        self.applied.clone_from(&self.wanted.filter);
        let filter = self.applied.to_lowercase();
        let passes = |index: &usize| {
            let values = self.rows.rows[*index].iter().flatten();
            let has = |word| values.clone().any(|value| value.to_lowercase().contains(word));
            filter.split_whitespace().all(has)
        };
        self.order = (0..self.rows.rows.len()).filter(passes).collect();
        self.cursor.resize(self.order.len(), self.columns.len());
    }

    /// Applies a changed filter.
    pub fn update(&mut self) {
        if self.applied != self.wanted.filter {
            self.filter();
        }
    }

    pub fn draw(&mut self, canvas: &mut PaneCanvas) {
        let theme = canvas.ui.theme;
        let cell = |row: usize, column| match value(&self.rows.rows[self.order[row]], column) {
            value if self.changed.contains(&CellIndex { row: self.order[row], column }) => {
                theme.good(value.unwrap_or(NULL)).reversed()
            }
            Some(value) => theme.text(value),
            None => theme.muted(NULL),
        };
        let grid = DataGrid::new(theme, &self.columns, canvas.focused, cell);
        grid.render(canvas.area, canvas.buf, &mut self.cursor);
    }

    /// Leads to the selected cell, or as near as the row's own columns of provenance allow.
    pub fn pointer(&self) -> Option<Pointer> {
        let (row, column) = self.selected()?;
        let text = |name: &str| value(row, self.rows.position(name)?);
        let (table, page) = (
            text("_table").and_then(TableId::parse),
            text("_page").and_then(|page| page.parse().ok()),
        );
        Some(match (table, text("_row").and_then(|row| row.parse().ok())) {
            (Some(table), Some(row)) => {
                let Heading { name, kind } = &self.rows.columns[column];
                let columns = [name.as_str()].into_iter().chain(text("_column")).map(str::to_owned);
                let is_amount = *kind == CellKind::Number && !name.starts_with('_');
                let amount = text(name).filter(|_| is_amount).map(str::to_owned);
                Pointer::Row { table, row, columns: columns.collect(), amount }
            }
            (Some(table), None) => Pointer::Table { table, page },
            (None, _) => {
                Pointer::Named(text("_document")?.to_owned(), Spot::Page(page.unwrap_or(1)))
            }
        })
    }

    fn selected(&self) -> Option<(&[Option<String>], usize)> {
        let (row, column) = self.cursor.selected()?;
        Some((&self.rows.rows[self.order[row]], column))
    }
}

fn value(row: &[Option<String>], column: usize) -> Option<&str> {
    row.get(column)?.as_deref()
}

impl PaneContent for ValueGrid {
    fn step(&mut self, motion: Motion) {
        self.cursor.step(motion);
    }

    fn click(&mut self, position: Position) {
        self.cursor.click(position);
    }

    fn below(&self) -> usize {
        self.cursor.below()
    }

    fn position(&self) -> String {
        let Some((row, column)) = self.cursor.selected() else { return String::new() };
        let [row, rows] = [row + 1, self.order.len()].map(|number| grouped(number as u64));
        format!("row {row} of {rows} · column {} of {}", column + 1, self.columns.len())
    }

    fn arrangement(&mut self) -> Option<&mut ListArrangement> {
        Some(&mut self.wanted)
    }

    fn record(&self, _ui: UiContext) -> Option<RowDetails> {
        let (row, _) = self.selected()?;
        let text = |column| value(row, column).unwrap_or(NULL).to_owned();
        let headings = self.rows.columns.iter().enumerate();
        Some(headings.map(|(column, heading)| (heading.name.clone(), text(column))).collect())
    }

    fn copied(&self, _ui: UiContext) -> Option<Vec<String>> {
        let (row, column) = self.selected()?;
        Some(vec![value(row, column).unwrap_or_default().to_owned()])
    }
}
