//! The statement being written, and the earlier ones that can be recalled into it.

use std::sync::Arc;

use itertools::Itertools;
use strata_widgets::Motion;

use crate::console::content::{PaneContent, TextField};

pub struct SqlEditor {
    pub field: TextField,
    /// Newest first, and distinct.
    history: Arc<Vec<String>>,
    /// While an earlier statement is shown: its place in the history, and the text set aside.
    recalled: Option<(usize, String)>,
}

impl Default for SqlEditor {
    fn default() -> Self {
        Self { field: TextField::editor(""), history: Arc::default(), recalled: None }
    }
}

impl SqlEditor {
    pub fn statement(&self) -> Option<String> {
        (!self.field.is_blank()).then(|| self.field.text().trim().to_owned())
    }

    pub fn history(&self) -> &Arc<Vec<String>> {
        &self.history
    }

    /// Adds the statements of earlier sessions.
    pub fn remember(&mut self, oldest_first: &[String]) {
        let all = self.history.iter().chain(oldest_first.iter().rev()).cloned();
        self.history = Arc::new(all.unique().collect());
    }

    /// Shows `text` instead. Both it and what it replaces join the history, so nothing is lost.
    pub fn replace(&mut self, text: &str) {
        let newest = (!text.is_empty()).then(|| text.to_owned());
        let all = newest.into_iter().chain(self.statement()).chain(self.history.iter().cloned());
        self.history = Arc::new(all.unique().collect());
        (self.field, self.recalled) = (TextField::editor(text), None);
    }

    pub fn recall(&mut self, earlier: bool) {
        let text = self.field.text();
        // Just after a run the editor holds the newest statement, so the one before it is next.
        let shown = self.recalled.as_ref().map(|(place, _)| *place);
        let shown = shown.or((self.history.first() == Some(&text)).then_some(0));
        let place = match shown {
            Some(place) if earlier => Some(place + 1),
            Some(place) => place.checked_sub(1),
            None => earlier.then_some(0),
        };
        if place.is_some_and(|place| place >= self.history.len()) {
            return;
        }
        let draft = self.recalled.take().map_or(text, |(_, draft)| draft);
        self.field = TextField::editor(place.map_or(&draft, |place| &self.history[place]));
        self.recalled = place.map(|place| (place, draft));
    }
}

/// Moving past the first or last line walks the history.
impl PaneContent for SqlEditor {
    fn step(&mut self, motion: Motion) {
        if !self.field.climb(motion == Motion::Up) {
            self.recall(motion == Motion::Up);
        }
    }

    fn field(&mut self) -> Option<&mut TextField> {
        Some(&mut self.field)
    }
}
