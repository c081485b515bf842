//! The widgets of the Strata console. They know nothing of its stores.
//!
//! Each draws any text safely into an area of any size, and reads without colour.

pub mod ascii;
mod cursor;
mod facsimile;
mod gauge;
mod grid;
mod hints;
mod panel;
mod prose;
mod table;
pub mod text;
mod theme;
mod timeline;

pub use cursor::{Cursor, Motion, Scroll};
pub use facsimile::{Facsimile, PrintCell, PrintRow};
pub use gauge::Gauge;
pub use grid::{DataGrid, GridColumn, GridCursor};
pub use hints::{Hint, Hints};
pub use panel::Panel;
pub use prose::Prose;
pub use table::{Highlight, ListColumn, ListTable, Sort};
pub use theme::{StyleError, Theme};
pub use timeline::{Timeline, TimelineLane};

#[cfg(test)]
mod testing {
    use ratatui::buffer::Buffer;
    use ratatui::layout::Rect;

    /// The rows that `draw` leaves on a blank screen, without trailing spaces.
    pub fn rows(width: u16, height: u16, draw: impl FnOnce(Rect, &mut Buffer)) -> Vec<String> {
        let mut buf = Buffer::empty(Rect::new(0, 0, width, height));
        draw(buf.area, &mut buf);
        let row = |y| (0..width).map(|x| buf[(x, y)].symbol()).collect::<String>();
        (0..height).map(|y| row(y).trim_end().to_owned()).collect()
    }

    /// Draws at every small size, and checks that nothing lands outside the area.
    pub fn stays_inside(mut draw: impl FnMut(Rect, &mut Buffer)) {
        for (width, height) in (0..24).flat_map(|w| (0..6).map(move |h| (w, h))) {
            let area = Rect::new(1, 1, width, height);
            let mut buf = Buffer::empty(Rect::new(0, 0, width + 2, height + 2));
            draw(area, &mut buf);
            for position in buf.area.positions().filter(|position| !area.contains(*position)) {
                assert_eq!(buf[position].symbol(), " ", "at {position} around {area}");
            }
        }
    }
}
