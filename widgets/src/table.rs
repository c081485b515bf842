//! A table that builds only the rows in view, and sizes its columns to them.

use std::fmt;

use ratatui::buffer::Buffer;
use ratatui::layout::{Alignment, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::StatefulWidget;

use crate::{Cursor, Theme, text};

const GAP: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct ListColumn {
    pub title: &'static str,
    align: Alignment,
    /// How narrow it may be cut. None keeps it whole.
    floor: Option<usize>,
    optional: bool,
}

impl ListColumn {
    pub const fn text(title: &'static str) -> Self {
        Self { title, align: Alignment::Left, floor: None, optional: false }
    }

    pub const fn number(title: &'static str) -> Self {
        Self { align: Alignment::Right, ..Self::text(title) }
    }

    /// Where room is short it is cut to `floor` cells, and further only as a last resort.
    pub const fn shrinks_to(self, floor: usize) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// Where cutting is not enough, optional columns go, from the right.
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

/// How the selected row is shown. It has a mark in the margin as well as a style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    /// The table takes keys.
    Active,
    /// Another pane shows the row's detail.
    Idle,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    pub column: usize,
    pub descending: bool,
}

/// It leaves a margin of one cell on each side, and has a heading row if any column has a title.
pub struct ListTable<'a, F> {
    theme: &'a Theme,
    columns: &'a [ListColumn],
    row: F,
    highlight: Highlight,
    sort: Option<Sort>,
}

impl<F> fmt::Debug for ListTable<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("columns", &self.columns).finish_non_exhaustive()
    }
}

impl<'a, F: Fn(usize) -> Vec<Span<'a>>> ListTable<'a, F> {
    /// `row` gives the cells of one row. The cursor says how many rows there are.
    pub fn new(theme: &'a Theme, columns: &'a [ListColumn], row: F) -> Self {
        Self { theme, columns, row, highlight: Highlight::Active, sort: None }
    }

    pub fn highlight(self, highlight: Highlight) -> Self {
        Self { highlight, ..self }
    }

    pub fn sorted(self, sort: Option<Sort>) -> Self {
        Self { sort, ..self }
    }

    fn headings(&self) -> Vec<Span<'a>> {
        let heading = |(index, column): (usize, &ListColumn)| match self.sort {
            Some(sort) if sort.column == index => {
                let arrow = if sort.descending { "▼" } else { "▲" };
                self.theme.focus(format!("{}{arrow}", column.title))
            }
            _ => self.theme.heading(column.title),
        };
        self.columns.iter().enumerate().map(heading).collect()
    }

    /// An optional column with nothing under its heading gets no room.
    fn natural_widths(&self, rows: &[(Option<usize>, Vec<Span>)]) -> Vec<usize> {
        let natural = |(index, column): (usize, &ListColumn)| {
            let cells = rows.iter().filter_map(|(row, cells)| Some((row, cells.get(index)?)));
            let filled = cells.clone().any(|(row, cell)| row.is_some() && !cell.content.is_empty());
            let widest = cells.map(|(_, cell)| text::width(&cell.content)).max();
            widest.filter(|_| filled || !column.optional).unwrap_or(0)
        };
        self.columns.iter().enumerate().map(natural).collect()
    }

    fn draw_row(&self, cells: &[Span], widths: &[usize], row: Rect, buf: &mut Buffer) {
        let mut rest = row.inner(Margin::new(1, 0));
        for ((cell, column), width) in cells.iter().zip(self.columns).zip(widths) {
            if *width > 0 {
                let area = Rect { width: text::cells(*width).min(rest.width), ..rest };
                text::put(std::slice::from_ref(cell), Style::new(), column.align, area, buf);
                let taken = text::cells(width + GAP).min(rest.width);
                rest = Rect { x: rest.x + taken, width: rest.width - taken, ..rest };
            }
        }
    }

    fn mark(&self, row: Rect, buf: &mut Buffer) {
        match self.highlight {
            Highlight::Active => buf.set_style(row, self.theme.selected),
            Highlight::Idle => buf.set_style(row, Style::new().bold()),
            Highlight::Hidden => return,
        }
        text::draw(&"›".into(), row, buf);
    }
}

impl<'a, F: Fn(usize) -> Vec<Span<'a>>> StatefulWidget for ListTable<'a, F> {
    type State = Cursor;

    fn render(self, area: Rect, buf: &mut Buffer, cursor: &mut Cursor) {
        let headed = area.height > 1 && self.columns.iter().any(|column| !column.title.is_empty());
        let top = u16::from(headed);
        let window = cursor.window(Rect { y: area.y + top, height: area.height - top, ..area });
        let heading = headed.then(|| (None, self.headings()));
        let body = window.map(|index| (Some(index), (self.row)(index)));
        let rows: Vec<_> = heading.into_iter().chain(body).collect();

        let mut widths = self.natural_widths(&rows);
        fit(self.columns, &mut widths, area.width.saturating_sub(2).into());
        for ((index, cells), row) in rows.iter().zip(area.rows()) {
            self.draw_row(cells, &widths, row, buf);
            if index.is_some() && *index == cursor.selected() {
                self.mark(row, buf);
            }
        }
    }
}

/// Narrows `widths` to `room`. A width of 0 leaves its column out.
fn fit(columns: &[ListColumn], widths: &mut [usize], room: usize) {
    // Each column's width if those that can shrink are cut to `cap`, though not below their floor.
    let capped = |widths: &[usize], cap: usize, floored: bool| -> Vec<usize> {
        let narrow = |(column, width): (&ListColumn, &usize)| match column.floor {
            Some(floor) => cap.max(if floored { floor } else { 1 }).min(*width),
            None => *width,
        };
        columns.iter().zip(widths).map(narrow).collect()
    };
    let fits = |widths: &Vec<usize>| {
        widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum::<usize>()
            <= room + GAP
    };
    for index in (0..columns.len()).rev().filter(|index| columns[*index].optional) {
        if !fits(&capped(widths, 0, true)) {
            widths[index] = 0;
        }
    }
    // The widest give way first, so that a long note is cut before a short name.
    let floored = fits(&capped(widths, 0, true));
    let fitted = (0..=room).rev().map(|cap| capped(widths, cap, floored)).find(fits);
    let fitted = fitted.unwrap_or_else(|| capped(widths, 0, false));
    widths.copy_from_slice(&fitted);
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::Motion;
    use crate::testing::{rows, stays_inside};

    const COLUMNS: &[ListColumn] = &[
        ListColumn::text("Name").shrinks_to(6),
        ListColumn::number("Rows"),
        ListColumn::text("Note").optional(),
    ];

    fn draw(area: Rect, buf: &mut Buffer) {
        let data = [["Annual salaries", "1,200", "new"], ["Leave", "7", "old"]];
        let mut cursor = Cursor::default();
        cursor.resize(data.len());
        ListTable::new(&Theme::default(), COLUMNS, |row| data[row].map(Span::raw).to_vec())
            .sorted(Some(Sort { column: 1, descending: true }))
            .render(area, buf, &mut cursor);
    }

    #[test]
    fn columns_fit_their_content_and_numbers_align_right() {
        let expected = [
            " Name             Rows▼  Note",
            "›Annual salaries  1,200  new",
            " Leave                7  old",
        ];
        assert_eq!(rows(40, 3, draw), expected);
    }

    #[test]
    fn text_is_cut_and_then_optional_columns_go_but_numbers_stay_whole() {
        assert_eq!(rows(23, 2, draw)[1], "›Annual …  1,200  new");
        assert_eq!(rows(19, 2, draw)[1], "›Annual sa…  1,200");
        assert_eq!(rows(13, 2, draw)[1], "›Ann…  1,200");
        stays_inside(draw);
    }

    #[test]
    fn only_the_rows_in_view_are_built() {
        let (theme, built) = (Theme::default(), Cell::new(0));
        let mut cursor = Cursor::default();
        cursor.resize(1_000_000);
        cursor.step(Motion::Bottom);
        let row = |index: usize| {
            built.set(built.get() + 1);
            vec![Span::raw(index.to_string())]
        };
        let drawn = rows(10, 3, |area, buf| {
            ListTable::new(&theme, &COLUMNS[..1], row).render(area, buf, &mut cursor);
        });
        assert_eq!((drawn[2].as_str(), built.get()), ("›999999", 2));
    }
}
