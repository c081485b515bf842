//! The stateful pieces that screens and dialogs are built from.

mod fetched;
mod field;
mod grid;
mod list;
mod printout;

use ratatui::layout::Position;
use strata_widgets::text::grouped;
use strata_widgets::{Motion, Scroll};

pub use self::fetched::Fetched;
pub use self::field::{TextField, completion};
pub use self::grid::ValueGrid;
pub use self::list::{ListArrangement, ListSpec, RowList, SortKey};
pub use self::printout::PrintoutViewer;
use super::context::UiContext;

/// One row, as the title and text of each of its cells.
pub type RowDetails = Vec<(String, String)>;

/// What fills a pane, as the keys that work on every screen see it.
pub trait PaneContent {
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
    fn arrangement(&mut self) -> Option<&mut ListArrangement> {
        None
    }

    fn record(&self, _ui: UiContext) -> Option<RowDetails> {
        None
    }

    /// The cells that the copy key takes.
    fn copied(&self, ui: UiContext) -> Option<Vec<String>> {
        Some(self.record(ui)?.into_iter().map(|(_, text)| text).collect())
    }
}

impl PaneContent for Scroll {
    fn step(&mut self, motion: Motion) {
        Scroll::step(self, motion);
    }

    fn below(&self) -> usize {
        Scroll::below(self)
    }
}
