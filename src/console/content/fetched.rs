//! Detail about the selected thing, asked for once and again whenever the model changes.

use std::sync::Arc;

use crate::console::link::Fetch;
use crate::monitor::state::Model;

#[derive(Default)]
pub struct Fetched<T> {
    asked: Option<(Fetch, Arc<Model>)>,
    value: Arc<T>,
    arrived: bool,
}

impl<T: Default> Fetched<T> {
    /// The request to send, if one is due. Detail about anything else is dropped at once, so it
    /// is never shown under the wrong name.
    pub fn want(&mut self, wanted: Option<Fetch>, model: &Arc<Model>) -> Option<Fetch> {
        match &self.asked {
            Some((fetch, then)) if Some(fetch) == wanted.as_ref() => {
                if Arc::ptr_eq(then, model) {
                    return None;
                }
            }
            _ => *self = Self::default(),
        }
        self.asked = wanted.clone().map(|fetch| (fetch, model.clone()));
        wanted
    }

    /// Takes a reply unless the selection has moved on, and says whether it did.
    pub fn offer(&mut self, answers: &Fetch, value: T) -> bool {
        let wanted = self.asked.as_ref().is_some_and(|(fetch, _)| fetch == answers);
        if wanted {
            (self.value, self.arrived) = (Arc::new(value), true);
        }
        wanted
    }

    pub fn get(&self) -> Option<&T> {
        self.arrived.then_some(&self.value)
    }

    /// Empty until the reply arrives.
    pub fn shared(&self) -> &Arc<T> {
        &self.value
    }

    /// What a pane with nothing in it should say.
    pub fn absence<'a>(&self, otherwise: &'a str) -> &'a str {
        if self.asked.is_some() && !self.arrived { "Loading…" } else { otherwise }
    }
}
