//! What every pane offers to the keys that work on every screen.

use ratatui::layout::Position;
use strata_widgets::text::grouped;
use strata_widgets::{Motion, Scroll};

use super::arrangement::ListArrangement;
use super::field::TextField;
use crate::console::context::UiContext;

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

    /// Where typed and pasted text goes, if it takes any.
    fn field(&mut self) -> Option<&mut TextField> {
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
