//! The area that a pane or a dialog draws in.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::StatefulWidget;
use strata_widgets::{Prose, Scroll};

use super::context::UiContext;

/// The inside of one pane or dialog.
pub struct PaneCanvas<'a> {
    pub ui: UiContext<'a>,
    pub area: Rect,
    pub buf: &'a mut Buffer,
    pub focused: bool,
}

impl PaneCanvas<'_> {
    /// The area within the margins that tables keep for their selection mark.
    pub fn padded(&self) -> Rect {
        self.area.inner(Margin::new(1, 0))
    }

    pub fn prose(&mut self, prose: &Prose, scroll: &mut Scroll) {
        prose.render(self.padded(), self.buf, scroll);
    }

    /// Says why there is nothing to show.
    pub fn explain(&mut self, message: &str) {
        self.prose(&Prose::muted(self.ui.theme, message), &mut Scroll::default());
    }

    /// Draws `prose` at the top, and leaves the canvas covering what is below it.
    pub fn lead(&mut self, prose: &Prose) {
        let height = prose.height(self.padded().width).min(self.area.height / 2);
        let top = self.take(height);
        prose.render(top, self.buf, &mut Scroll::default());
    }

    /// Gives up the top rows, and returns them without their margins.
    pub fn take(&mut self, rows: u16) -> Rect {
        let height = rows.min(self.area.height);
        let top = Rect { height, ..self.padded() };
        self.area =
            Rect { y: self.area.y + height, height: self.area.height - height, ..self.area };
        top
    }
}
