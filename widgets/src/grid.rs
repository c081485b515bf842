//! A grid of values that scrolls both ways, with one selected cell.

use std::fmt;

use ratatui::buffer::Buffer;
use ratatui::layout::{Alignment, Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::StatefulWidget;

use crate::{Cursor, Motion, Theme, text};

const GAP: u16 = 2;
/// A column of text is no wider than this, so that it cannot push every other out of view.
const WIDEST: usize = 40;
/// Text up to this wide is never cut.
const ALWAYS_WHOLE: usize = 16;
/// The share of values, in percent, that a column of text shows whole. A few long notes among
/// short labels are cut instead of leaving every row mostly blank.
const WHOLE_PERCENT: usize = 90;

#[derive(Clone, Debug)]
pub struct GridColumn {
    title: String,
    width: u16,
    align: Alignment,
}

impl GridColumn {
    /// A column wide enough for its title, and for every number or most of the text in `values`.
    pub fn new<'v>(title: &str, numeric: bool, values: impl Iterator<Item = &'v str>) -> Self {
        let mut widths: Vec<usize> = values.map(text::width).collect();
        widths.sort_unstable();
        let widest = widths.last().copied().unwrap_or(0);
        let usual = widths.get(widths.len() * WHOLE_PERCENT / 100).copied().unwrap_or(0);
        let (width, align) = if numeric {
            (widest, Alignment::Right)
        } else {
            (widest.min(usual.clamp(ALWAYS_WHOLE, WIDEST)), Alignment::Left)
        };
        let width = width.max(text::width(title).clamp(1, WIDEST));
        Self { title: title.to_owned(), width: text::cells(width), align }
    }
}

#[derive(Clone, Debug, Default)]
pub struct GridCursor {
    rows: Cursor,
    column: usize,
    columns: usize,
    first_column: usize,
    /// The left edge of each column that was last drawn.
    edges: Vec<u16>,
}

impl GridCursor {
    pub fn resize(&mut self, rows: usize, columns: usize) {
        self.rows.resize(rows);
        self.columns = columns;
        self.column = self.column.min(columns.saturating_sub(1));
    }

    /// The row and column, unless the grid is empty.
    pub fn selected(&self) -> Option<(usize, usize)> {
        self.rows.selected().zip((self.column < self.columns).then_some(self.column))
    }

    /// How many rows lay below the last that was drawn.
    pub fn below(&self) -> usize {
        self.rows.below()
    }

    pub fn step(&mut self, motion: Motion) {
        match motion {
            Motion::Left => self.column = self.column.saturating_sub(1),
            Motion::Right => self.column = (self.column + 1).min(self.columns.saturating_sub(1)),
            _ => self.rows.step(motion),
        }
    }

    pub fn click(&mut self, position: Position) {
        self.rows.click(position);
        if let Some(index) = self.edges.iter().rposition(|edge| *edge <= position.x) {
            self.column = self.first_column + index;
        }
    }

    /// Scrolls sideways until the selected column is whole, and says where each one in view goes.
    fn place(&mut self, columns: &[GridColumn], area: Rect) -> Vec<(u16, u16)> {
        let (left, right) = (area.x + 1, area.right() - 1);
        let span = |shown: &[GridColumn]| -> usize {
            shown.iter().map(|column| usize::from(column.width + GAP)).sum()
        };
        self.first_column = self.first_column.min(self.column);
        while self.first_column < self.column
            && span(&columns[self.first_column..=self.column]) > usize::from(right - left + GAP)
        {
            self.first_column += 1;
        }
        let mut x = left;
        let places = columns[self.first_column..].iter().map_while(|column| {
            let place = (x < right).then(|| (x, column.width.min(right - x)))?;
            x = x.saturating_add(column.width + GAP);
            Some(place)
        });
        let places: Vec<_> = places.collect();
        self.edges = places.iter().map(|(x, _)| *x).collect();
        places
    }
}

/// Arrows in the heading row show that more columns lie to that side.
pub struct DataGrid<'a, F> {
    theme: &'a Theme,
    columns: &'a [GridColumn],
    cell: F,
    focused: bool,
}

impl<F> fmt::Debug for DataGrid<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid").field("columns", &self.columns).finish_non_exhaustive()
    }
}

impl<'a, F: Fn(usize, usize) -> Span<'a>> DataGrid<'a, F> {
    /// `cell` takes a row and a column. The cursor must have been sized to these columns.
    pub fn new(theme: &'a Theme, columns: &'a [GridColumn], focused: bool, cell: F) -> Self {
        Self { theme, columns, cell, focused }
    }
}

impl<'a, F: Fn(usize, usize) -> Span<'a>> StatefulWidget for DataGrid<'a, F> {
    type State = GridCursor;

    fn render(self, area: Rect, buf: &mut Buffer, cursor: &mut GridCursor) {
        if area.width < 3 || area.is_empty() || self.columns.is_empty() {
            return;
        }
        let body = Rect { y: area.y + 1, height: area.height - 1, ..area };
        let window = cursor.rows.window(body);
        let places = cursor.place(self.columns, area);
        let selected = cursor.selected().filter(|_| self.focused);
        for (index, (x, width)) in (cursor.first_column..).zip(places.iter().copied()) {
            let column = &self.columns[index];
            let heading = [self.theme.heading(&column.title)];
            text::put(&heading, Style::new(), column.align, Rect::new(x, area.y, width, 1), buf);
            for (row, y) in window.clone().zip(body.y..) {
                let place = Rect::new(x, y, width, 1);
                text::put(&[(self.cell)(row, index)], Style::new(), column.align, place, buf);
                if selected == Some((row, index)) {
                    buf.set_style(place, self.theme.selected);
                    text::draw(&"›".into(), Rect { y, ..body }, buf);
                }
            }
        }
        if cursor.first_column > 0 {
            text::draw(&self.theme.key("←").into(), area, buf);
        }
        if cursor.first_column + places.len() < self.columns.len() {
            text::draw(&self.theme.key("→").into_right_aligned_line(), area, buf);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{rows, stays_inside};

    const DATA: [[&str; 3]; 2] = [["Clerk", "950", "north"], ["Fitter", "61000", "south"]];

    fn draw(motions: &[Motion]) -> impl Fn(Rect, &mut Buffer) {
        move |area, buf| {
            let column = |(index, title)| {
                GridColumn::new(title, index == 1, DATA.iter().map(|row| row[index]))
            };
            let columns: Vec<_> =
                ["role", "pay", "site"].into_iter().enumerate().map(column).collect();
            let mut cursor = GridCursor::default();
            cursor.resize(2, 3);
            motions.iter().for_each(|motion| cursor.step(*motion));
            DataGrid::new(&Theme::default(), &columns, true, |row, col| Span::raw(DATA[row][col]))
                .render(area, buf, &mut cursor);
        }
    }

    #[test]
    fn an_arrow_shows_that_more_columns_follow() {
        assert_eq!(
            rows(16, 3, draw(&[])),
            [" role      pay →", "›Clerk     950", " Fitter  61000"]
        );
    }

    #[test]
    fn one_long_note_does_not_widen_a_column_but_one_long_number_does() {
        let long = "9".repeat(30);
        let width =
            |numeric| GridColumn::new("a", numeric, ["1"; 20].into_iter().chain([&*long])).width;
        assert_eq!((width(false), width(true)), (16, 30));
    }

    #[test]
    fn it_scrolls_both_ways_to_the_selected_cell() {
        let motions = [Motion::Right, Motion::Right, Motion::Right, Motion::Down];
        assert_eq!(rows(16, 2, draw(&motions)), ["←  pay  site", "›61000  south"]);
        stays_inside(draw(&motions));
    }
}
