//! Which keys are in force, for dispatch, the footer and help.

use itertools::{Itertools, chain};
use strata_widgets::Hint;

use super::App;
use crate::console::keys::{self, AppVerb, KeyBinding, KeyScope, KeySection, Verb};

const SOURCE: &str = "source";

impl App {
    /// What has the keyboard.
    pub(super) fn scope(&mut self) -> KeyScope {
        let is_editing = self.content().field().is_some();
        match self.dialogs.last() {
            Some(dialog) => dialog.scope(),
            None if self.filter.is_some() => KeyScope::Field,
            None if is_editing => KeyScope::Editor,
            None => KeyScope::Browsing,
        }
    }

    /// The most particular first, since that hides any later one of the same key.
    pub fn bindings(&mut self) -> Vec<KeyBinding> {
        let scope = self.scope();
        let particular = match scope {
            KeyScope::Browsing => chain!(
                flatten(self.demo_keys()),
                self.screen().bindings(),
                flatten(self.browsing_keys())
            )
            .collect(),
            KeyScope::Editor => self.screen().bindings(),
            _ => flatten(keys::sections(scope)).collect(),
        };
        chain!(particular, flatten(keys::sections(KeyScope::Always))).collect()
    }

    /// No statement starts with a digit, `?` or `q`, so an empty editor leaves those their meaning.
    pub(super) fn ways_out_of_editor(&mut self) -> Vec<KeyBinding> {
        let is_empty = self.scope() == KeyScope::Editor
            && self.content().field().is_some_and(|field| field.is_blank());
        let leaves = |verb| {
            matches!(
                verb,
                Verb::App(AppVerb::Show(_) | AppVerb::Help | AppVerb::Quit | AppVerb::PreviousPane)
            )
        };
        flatten(self.browsing_keys()).filter(|binding| is_empty && leaves(binding.verb)).collect()
    }

    /// All that can be pressed on this screen.
    pub(super) fn help(&self) -> Vec<KeySection> {
        let others = [KeyScope::Source, KeyScope::Always].into_iter().flat_map(keys::sections);
        let all = chain!(self.screen().sections(), self.demo_keys(), self.browsing_keys(), others);
        all.unique_by(|section| section.title).collect()
    }

    /// The keys in force. A screen's own key that is disabled stays, dimmed; a shared one goes.
    pub(super) fn hints(&mut self) -> Vec<Hint> {
        let bindings = self.bindings().into_iter().unique_by(|binding| binding.keys().next());
        let hints = bindings.filter_map(|binding| {
            let hint = binding.hint(true)?;
            match binding.verb {
                Verb::Screen(key) => binding.hint(self.plan(key, binding.changes).is_ok()),
                Verb::App(verb) => self.obstacle(verb).is_none().then_some(hint),
                Verb::Dialog(verb) => {
                    let is_off = binding.changes && self.read_only;
                    (!is_off && self.dialogs.last().is_none_or(|d| d.offers(verb))).then_some(hint)
                }
                Verb::Move(_) => Some(hint),
            }
        });
        let mut hints: Vec<Hint> = hints.collect();
        // The way to the page comes first, and once.
        if let Some(at) = hints.iter().rposition(|hint| hint.label == SOURCE) {
            let source = hints.remove(at);
            hints.retain(|hint| hint.label != SOURCE);
            hints.insert(0, source);
        }
        hints
    }

    fn demo_keys(&self) -> impl Iterator<Item = KeySection> {
        self.narration.iter().flat_map(|_| keys::sections(KeyScope::Demo))
    }

    /// Those that work on every screen.
    fn browsing_keys(&self) -> impl Iterator<Item = KeySection> {
        let digits = keys::digits(self.screens.iter().map(|screen| screen.info().help));
        chain!([digits], keys::sections(KeyScope::Browsing))
    }
}

fn flatten(sections: impl Iterator<Item = KeySection>) -> impl Iterator<Item = KeyBinding> {
    sections.flat_map(|section| section.bindings)
}
