//! A printed table, drawn as text in its printed positions, with one selected cell.

use ratatui::buffer::Buffer;
use ratatui::layout::{Alignment, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::{Motion, Theme, text};

const GAP: u16 = 2;
/// A longer text wraps, as it would on a page, unless its column is the only one.
const WIDEST: usize = 36;
/// A header that has no lines of its own widens its column up to this, and wraps beyond.
const WIDEST_HEADER: usize = 12;
const MOST_LINES: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct PrintRow {
    /// Stands before the row: its number, or what it was taken for.
    pub margin: Span<'static>,
    /// Left to right. Blank ones may be left out.
    pub cells: Vec<PrintCell>,
    /// It stays in view above the rows that scroll.
    pub is_header: bool,
}

#[derive(Clone, Debug, Default)]
pub struct PrintCell {
    pub column: usize,
    /// How many columns it may take, its own included.
    pub reach: usize,
    pub indent: u16,
    pub align: Alignment,
    pub text: Span<'static>,
}

/// The header and the first column stay in view, however far the selection goes.
#[derive(Clone, Debug, Default)]
pub struct Facsimile {
    rows: Vec<PrintRow>,
    margin: u16,
    widths: Vec<u16>,
    selected: (usize, usize),
    /// The first row in view, once it has been drawn, and the first column after the leftmost.
    top: Option<usize>,
    left: usize,
    /// Where each row and column in view was last drawn.
    shown_rows: Vec<(usize, u16)>,
    shown_columns: Vec<(usize, u16)>,
}

impl Facsimile {
    pub fn new(rows: Vec<PrintRow>, columns: usize, selected: (usize, usize)) -> Self {
        let mut widths = vec![1; columns];
        let limit = if columns == 1 { usize::MAX } else { WIDEST };
        for (row, cell) in rows.iter().flat_map(|row| row.cells.iter().map(move |cell| (row, cell)))
        {
            let widest =
                |parts: &mut dyn Iterator<Item = &str>| parts.map(text::width).max().unwrap_or(0);
            let line = widest(&mut cell.text.content.lines()) + usize::from(cell.indent);
            let word = widest(&mut cell.text.content.split_whitespace());
            let wanted = if row.is_header && !cell.text.content.contains('\n') {
                line.min(WIDEST_HEADER.max(word).max(line / 3 + 2))
            } else {
                line
            };
            if let Some(width) = widths.get_mut(cell.column).filter(|_| cell.reach <= 1) {
                *width = text::cells(wanted.min(limit)).max(*width);
            }
        }
        let margin = rows.iter().map(|row| text::width(&row.margin.content)).max().unwrap_or(0);
        Self { rows, margin: text::cells(margin), widths, selected, left: 1, ..Self::default() }
    }

    /// The row and column.
    pub fn selected(&self) -> (usize, usize) {
        self.selected
    }

    pub fn step(&mut self, motion: Motion) {
        let (row, column) = &mut self.selected;
        match motion {
            Motion::Left => *column = column.saturating_sub(1),
            Motion::Right => *column = (*column + 1).min(self.widths.len().saturating_sub(1)),
            _ => {
                *row = motion.apply(*row, self.shown_rows.len(), self.rows.len().saturating_sub(1))
            }
        }
    }

    pub fn click(&mut self, position: Position) {
        let at = |shown: &[(usize, u16)], place: u16| {
            shown.iter().rfind(|(_, start)| *start <= place).map(|(index, _)| *index)
        };
        self.selected = at(&self.shown_rows, position.y)
            .zip(at(&self.shown_columns, position.x))
            .unwrap_or(self.selected);
    }

    /// The cells that all of it would take across, and about how many down.
    pub fn size(&self) -> (u16, u16) {
        let width =
            self.widths.iter().fold(self.margin + 2, |sum, width| sum.saturating_add(width + GAP));
        let columns = self.place_columns(1, Rect::new(0, 0, width, 1));
        (
            width,
            text::cells(
                (0..self.rows.len())
                    .map(|row| self.height(row, &columns, width).into())
                    .fold(0, usize::saturating_add),
            ),
        )
    }

    /// With `marks`, the selected cell is shown as such.
    pub fn draw(&mut self, theme: &Theme, marks: bool, area: Rect, buf: &mut Buffer) {
        if area.is_empty() || self.rows.is_empty() || self.widths.is_empty() {
            return;
        }
        let (selected_row, selected_column) = self.selected;
        let columns = self.scroll_across(area);
        let rows = self.scroll_down(&columns, area);
        (self.shown_rows, self.shown_columns) =
            (Vec::new(), columns.iter().map(|(index, place)| (*index, place.x)).collect());
        let mut y = area.y;
        for row in rows {
            let line = Rect { y, height: self.height(row, &columns, area.right()), ..area }
                .intersection(area);
            self.shown_rows.push((row, y));
            let margin = Rect { x: area.x + 1, width: self.margin, ..line }.intersection(area);
            text::draw(&self.rows[row].margin.clone().into(), margin, buf);
            let mut selection = columns
                .iter()
                .find(|(index, _)| *index == selected_column)
                .map(|(_, place)| *place);
            for (cell, place, lines) in self.cells(row, &columns, area.right()) {
                for (text, y) in lines.iter().zip(line.rows()) {
                    text::put(&text.spans, Style::new(), cell.align, Rect { y: y.y, ..place }, buf);
                }
                selection = if cell.column == selected_column { Some(place) } else { selection };
            }
            if let Some(place) = selection.filter(|_| marks && row == selected_row) {
                buf.set_style(Rect { y, height: line.height, ..place }, theme.selected);
                text::draw(&"›".into(), line, buf);
            }
            y = line.bottom();
        }
        let last = columns.last().map_or(0, |(index, _)| *index);
        for (is_cut, arrow) in [
            (self.left > 1, theme.key("←").into()),
            (last + 1 < self.widths.len(), theme.key("→").into_right_aligned_line()),
        ] {
            if is_cut {
                text::draw(&arrow, area, buf);
            }
        }
    }

    /// The first column, and those from `left` on that have room.
    fn place_columns(&self, left: usize, area: Rect) -> Vec<(usize, Rect)> {
        let mut x = area.x.saturating_add(self.margin + if self.margin > 0 { 1 + GAP } else { 1 });
        let right = area.right().saturating_sub(1);
        let places =
            (0..self.widths.len().min(1)).chain(left..self.widths.len()).map_while(|index| {
                let width = if index == 0 && left > 1 {
                    self.widths[0].min(area.width / 3)
                } else {
                    self.widths[index]
                };
                // Part of a number would be another number.
                let fits = x < right && (width <= right - x || index <= left);
                let place =
                    fits.then(|| Rect { x, width: width.min(right - x), height: 1, ..area })?;
                x = x.saturating_add(width + GAP);
                Some((index, place))
            });
        places.collect()
    }

    fn scroll_across(&mut self, area: Rect) -> Vec<(usize, Rect)> {
        let selected = self.selected.1;
        self.left = self.left.min(selected).max(1);
        loop {
            let columns = self.place_columns(self.left, area);
            if self.left >= selected || columns.iter().any(|(index, _)| *index == selected) {
                return columns;
            }
            self.left += 1;
        }
    }

    /// The rows to draw. At first the selection is in the middle, unless it is in view from the top.
    fn scroll_down(&mut self, columns: &[(usize, Rect)], area: Rect) -> Vec<usize> {
        let selected = self.selected.0;
        let height = &|row: usize| self.height(row, columns, area.right());
        let from = |top: usize| {
            let within = |room: u16| {
                move |used: &mut u16, row: usize| {
                    (*used < room).then(|| *used += height(row)).map(|()| (row, *used))
                }
            };
            let headers =
                (0..top).filter(|&row| self.rows[row].is_header).scan(0, within(area.height / 3));
            let rows = headers.map(|(row, _)| row).chain(top..self.rows.len());
            rows.scan(0, within(area.height)).collect::<Vec<_>>()
        };
        let shows = |top: usize, row: usize| {
            from(top).iter().any(|&(own, used)| own == row && used <= area.height)
        };
        let least = |row: usize| {
            (row.saturating_sub(area.height.into())..selected).find(|&top| shows(top, row))
        };
        let top = match self.top {
            Some(top) if top >= selected => selected,
            Some(top) if shows(top, selected) => top,
            Some(_) => least(selected).unwrap_or(selected),
            None if shows(0, (selected + 1).min(self.rows.len() - 1)) => 0,
            None => least((selected + usize::from(area.height / 3)).min(self.rows.len() - 1))
                .unwrap_or(selected),
        };
        let rows = from(top).into_iter().map(|(row, _)| row).collect();
        self.top = Some(top);
        rows
    }

    /// Those of a row that are in view, each with its place and its lines.
    fn cells(
        &self,
        row: usize,
        columns: &[(usize, Rect)],
        right: u16,
    ) -> Vec<(&PrintCell, Rect, Vec<Line<'static>>)> {
        let placed = self.rows[row].cells.iter().filter_map(|cell| {
            let end = cell.column + cell.reach.max(1);
            let covered = columns.iter().filter(|(index, _)| (cell.column..end).contains(index));
            let mut place = covered.map(|(_, place)| *place).reduce(Rect::union)?;
            // A title or a note may run on past the table.
            if cell.reach > 1 && end >= self.widths.len() && cell.align == Alignment::Left {
                place.width = right.saturating_sub(place.x + 1);
            }
            let indent = cell.indent.min(place.width / 2);
            let place = Rect { x: place.x + indent, width: place.width - indent, ..place };
            let mut lines = text::wrap(&cell.text.clone().into(), place.width.into());
            if lines.len() > MOST_LINES {
                lines.truncate(MOST_LINES);
                lines[MOST_LINES - 1].push_span("…");
            }
            Some((cell, place, lines))
        });
        placed.collect()
    }

    fn height(&self, row: usize, columns: &[(usize, Rect)], right: u16) -> u16 {
        text::cells(
            self.cells(row, columns, right)
                .iter()
                .map(|(.., lines)| lines.len())
                .fold(1, usize::max),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{rows, stays_inside};

    /// A title, a header, and nine rows of a label and four amounts.
    fn pay(selected: (usize, usize)) -> Facsimile {
        let cell = |column: usize, text: String| PrintCell {
            column,
            reach: 1,
            align: if column == 0 { Alignment::Left } else { Alignment::Right },
            text: text.into(),
            ..PrintCell::default()
        };
        let row = |margin: &'static str, texts: Vec<String>| PrintRow {
            margin: margin.into(),
            cells: texts.into_iter().enumerate().map(|(column, text)| cell(column, text)).collect(),
            is_header: margin == "header",
        };
        let title = PrintCell { reach: 5, ..cell(0, "Rates of pay for the year".to_owned()) };
        let title = PrintRow { cells: vec![title], ..row("title", Vec::new()) };
        let header = row("header", ["Step", "BA", "BA\n+30", "MA", "PhD"].map(String::from).into());
        let steps = (1..=9).map(|step| {
            let amounts = (1..=4).map(|lane| format!("{lane}{step},000"));
            row("", [step.to_string()].into_iter().chain(amounts).collect())
        });
        Facsimile::new([title, header].into_iter().chain(steps).collect(), 5, selected)
    }

    fn draw(table: &mut Facsimile, width: u16, height: u16) -> Vec<String> {
        rows(width, height, |area, buf| table.draw(&Theme::default(), true, area, buf))
    }

    #[test]
    fn cells_stand_in_their_columns_and_a_title_runs_across() {
        let expected = [
            " title   Rates of pay for the year",
            " header  Step      BA      BA      MA     PhD",
            "                          +30",
            "›        1     11,000  21,000  31,000  41,000",
            "         2     12,000  22,000  32,000  42,000",
        ];
        assert_eq!(draw(&mut pay((2, 1)), 50, 5), expected);
    }

    #[test]
    fn the_header_and_the_labels_stay_beside_a_far_cell_and_no_number_is_cut() {
        let expected = [
            "←header  Step      BA      MA   →",
            "                  +30",
            "         6     26,000  36,000",
            "›        7     27,000  37,000",
            "         8     28,000  38,000",
            "         9     29,000  39,000",
        ];
        assert_eq!(draw(&mut pay((8, 3)), 33, 6), expected);
    }

    #[test]
    fn keys_and_clicks_move_the_selection() {
        let mut table = pay((2, 1));
        draw(&mut table, 50, 5);
        table.click(Position::new(33, 4));
        assert_eq!(table.selected(), (3, 3));
        [Motion::Right, Motion::Right, Motion::Bottom]
            .into_iter()
            .for_each(|motion| table.step(motion));
        assert_eq!(table.selected(), (10, 4));
    }

    #[test]
    fn it_stays_inside_any_area() {
        let mut table = pay((8, 3));
        stays_inside(|area, buf| table.draw(&Theme::default(), true, area, buf));
    }
}
