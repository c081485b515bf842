//! Where a reader is in a list, or in a page of text.

use std::ops::Range;

use ratatui::layout::{Position, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Top,
    Bottom,
}

impl Motion {
    pub(crate) fn apply(self, at: usize, page: usize, last: usize) -> usize {
        let target = match self {
            Self::Up => at.saturating_sub(1),
            Self::Down => at + 1,
            Self::PageUp => at.saturating_sub(page.max(1)),
            Self::PageDown => at + page.max(1),
            Self::Top => 0,
            Self::Bottom => last,
            Self::Left | Self::Right => at,
        };
        target.min(last)
    }
}

/// The selected row of a list, which drawing keeps in view.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    row: usize,
    len: usize,
    offset: usize,
    /// Where the rows were last drawn.
    body: Rect,
}

impl Cursor {
    /// None in an empty list.
    pub fn selected(&self) -> Option<usize> {
        (self.row < self.len).then_some(self.row)
    }

    /// How many rows lay below the last that was drawn.
    pub fn below(&self) -> usize {
        self.len.saturating_sub(self.offset + usize::from(self.body.height))
    }

    pub fn resize(&mut self, len: usize) {
        self.len = len;
        self.select(self.row);
    }

    pub fn select(&mut self, row: usize) {
        self.row = row.min(self.len.saturating_sub(1));
    }

    pub fn step(&mut self, motion: Motion) {
        self.row = motion.apply(self.row, self.body.height.into(), self.len.saturating_sub(1));
    }

    /// Selects the row that was drawn at `position`, if any was.
    pub fn click(&mut self, position: Position) {
        let row = self.offset + usize::from(position.y.saturating_sub(self.body.y));
        if self.body.contains(position) && row < self.len {
            self.row = row;
        }
    }

    /// The rows to draw in `body`, after scrolling no further than the selection needs.
    pub(crate) fn window(&mut self, body: Rect) -> Range<usize> {
        let height = usize::from(body.height);
        self.body = body;
        self.offset = self.offset.min(self.len.saturating_sub(height));
        self.offset = self.offset.max((self.row + 1).saturating_sub(height)).min(self.row);
        self.offset..self.len.min(self.offset + height)
    }
}

/// How far a page of text is scrolled.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scroll {
    offset: usize,
    last: usize,
    page: usize,
}

impl Scroll {
    pub fn step(&mut self, motion: Motion) {
        self.offset = motion.apply(self.offset, self.page, self.last);
    }

    /// How many lines lay below the page when it was last drawn.
    pub fn below(&self) -> usize {
        self.last - self.offset
    }

    /// The first of `lines` to draw on a page of this height.
    pub(crate) fn first(&mut self, lines: usize, page: u16) -> usize {
        self.page = page.into();
        self.last = lines.saturating_sub(self.page);
        self.offset = self.offset.min(self.last);
        self.offset
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_follows_the_selection_and_a_click_maps_back() {
        let body = Rect::new(0, 2, 10, 3);
        let mut cursor = Cursor::default();
        cursor.resize(10);
        cursor.step(Motion::Bottom);
        assert_eq!(cursor.window(body), 7..10);
        cursor.click(Position::new(4, 2));
        assert_eq!(cursor.selected(), Some(7));
        cursor.step(Motion::PageUp);
        assert_eq!(cursor.window(body), 4..7);
        cursor.resize(2);
        assert_eq!((cursor.selected(), cursor.window(body)), (Some(1), 0..2));
    }

    #[test]
    fn an_empty_list_has_no_selection() {
        let mut cursor = Cursor::default();
        cursor.step(Motion::Down);
        assert_eq!(cursor.selected(), None);
    }
}
