//! A key with its meaning and its help.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use strata_widgets::Hint;

use super::verbs::Verb;

/// Bindings under one heading of the help and the manual.
pub struct KeySection<V = Verb, P: 'static = ()> {
    pub title: &'static str,
    pub bindings: Vec<KeyBinding<V, P>>,
}

impl<V, P> KeySection<V, P> {
    pub fn new(title: &'static str, bindings: impl Into<Vec<KeyBinding<V, P>>>) -> Self {
        Self { title, bindings: bindings.into() }
    }

    /// Limits to these panes each binding that is not limited yet.
    pub fn only(mut self, panes: &'static [P]) -> Self {
        for binding in self.bindings.iter_mut().filter(|binding| binding.panes.is_empty()) {
            binding.panes = panes;
        }
        self
    }
}

/// A screen's own bindings have its types of verb and pane for `V` and `P`.
#[derive(Clone, Copy)]
pub struct KeyBinding<V = Verb, P: 'static = ()> {
    /// Names as [`name`] gives them, separated by spaces. The footer shows the first.
    keys: &'static str,
    pub verb: V,
    /// For the footer, which leaves out a binding that has none.
    label: &'static str,
    pub help: &'static str,
    /// The only panes in which it works, if it is so limited.
    panes: &'static [P],
    /// It changes the knowledgebase, so `--read-only` disables it.
    pub changes: bool,
}

/// A key that changes nothing in the knowledgebase.
pub const fn bind<V, P>(
    keys: &'static str,
    verb: V,
    label: &'static str,
    help: &'static str,
) -> KeyBinding<V, P> {
    KeyBinding { keys, verb, label, help, panes: &[], changes: false }
}

/// A key that changes the knowledgebase.
pub const fn change<V, P>(
    keys: &'static str,
    verb: V,
    label: &'static str,
    help: &'static str,
) -> KeyBinding<V, P> {
    KeyBinding { keys, verb, label, help, panes: &[], changes: true }
}

/// The key for this in every list whose rows can be marked.
pub const fn mark_all<V, P>(verb: V) -> KeyBinding<V, P> {
    bind("*", verb, "", "Mark or unmark every row shown")
}

impl<V, P: PartialEq> KeyBinding<V, P> {
    pub fn only(self, panes: &'static [P]) -> Self {
        Self { panes, ..self }
    }

    pub fn works_in(&self, pane: P) -> bool {
        self.panes.is_empty() || self.panes.contains(&pane)
    }

    /// The same keys and words, for `verb` and in any pane.
    pub fn with_verb(&self, verb: Verb) -> KeyBinding {
        let Self { keys, label, help, changes, .. } = *self;
        KeyBinding { keys, verb, label, help, panes: &[], changes }
    }
}

impl KeyBinding {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.split(' ')
    }

    pub fn answers(&self, key: KeyEvent) -> bool {
        let pressed = name(key);
        self.keys().any(|key| key == pressed)
    }

    pub fn hint(&self, enabled: bool) -> Option<Hint> {
        let key = self.keys().next().filter(|_| !self.label.is_empty())?;
        Some(Hint { key: key.to_owned(), label: self.label, enabled })
    }
}

/// A key as bindings and the manual spell it.
fn name(key: KeyEvent) -> String {
    let base = match key.code {
        KeyCode::Char(' ') => "Space".to_owned(),
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return format!("Ctrl-{}", c.to_ascii_uppercase());
        }
        KeyCode::Char(c) => c.to_string(),
        KeyCode::BackTab => "Shift-Tab".to_owned(),
        named => format!("{named:?}"),
    };
    if key.modifiers.contains(KeyModifiers::ALT) { format!("Alt-{base}") } else { base }
}
