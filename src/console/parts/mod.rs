//! The stateful pieces that screens and dialogs are built from.

mod fetched;
mod field;
mod list;
mod page;
mod sheet;

use ratatui::layout::Position;
use strata_widgets::text::grouped;
use strata_widgets::{Motion, Scroll};

pub use self::fetched::Fetched;
pub use self::field::{Field, completion};
pub use self::list::{Arrangement, List, Listing, Rank};
pub use self::page::Page;
pub use self::sheet::Sheet;
use super::look::Look;

/// One row, as the title and text of each of its cells.
pub type Record = Vec<(String, String)>;

/// What fills a pane, as the keys that work on every screen see it.
pub trait Part {
    fn step(&mut self, motion: Motion);

    fn click(&mut self, _position: Position) {}

    /// How many rows lie below those in view.
    fn below(&self) -> usize {
        0
    }

    /// For the border of a pane without the focus.
    fn overflow(&self) -> String {
        match self.below() {
            0 => String::new(),
            rows => format!("↓ {} more", grouped(rows as u64)),
        }
    }

    /// For the border of the focused pane.
    fn position(&self) -> String {
        self.overflow()
    }

    /// None if it cannot be filtered.
    fn arrangement(&mut self) -> Option<&mut Arrangement> {
        None
    }

    fn record(&self, _look: Look) -> Option<Record> {
        None
    }

    /// The cells that the copy key takes.
    fn copied(&self, look: Look) -> Option<Vec<String>> {
        Some(self.record(look)?.into_iter().map(|(_, text)| text).collect())
    }
}

impl Part for Scroll {
    fn step(&mut self, motion: Motion) {
        Scroll::step(self, motion);
    }

    fn below(&self) -> usize {
        Scroll::below(self)
    }
}
