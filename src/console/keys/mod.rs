//! What each key means where. One table feeds dispatch, the footer, help and the manual.

mod table;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use strata_widgets::{Hint, Motion};

use self::table::SECTIONS;
use super::screens::{Pane, ScreenId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    App(AppVerb),
    Screen(ScreenVerb),
    Dialog(DialogVerb),
    Move(Motion),
}

/// What works alike on every screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AppVerb {
    Show(ScreenId),
    NextPane,
    PreviousPane,
    Inspect,
    Back,
    Filter,
    Sort,
    Reverse,
    Freeze,
    Zoom,
    Copy,
    Source,
    OpenFile,
    Table,
    Switch,
    PauseDemo,
    Help,
    Quit,
}

/// What the current screen plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScreenVerb {
    Open,
    Add,
    Retry,
    Remove,
    PauseIngest,
    StepRound,
    Evict,
    RunRound,
    CancelRound,
    ReleaseLease,
    Shorter,
    Longer,
    Accept,
    Retire,
    Keep,
    Reassign,
    Reconsider,
    Note,
    Undo,
    Mark,
    MarkDocument,
    MarkAll,
    Rename,
    Alias,
    Compare,
    Merge,
    Retype,
    Fill,
    Dismiss,
    OtherQueue,
    EditFacts,
    LoadFacts,
    Complete,
    Edit,
    New,
    Run,
    NewLine,
    Earlier,
    Later,
    Leave,
    Cancel,
    Save,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DialogVerb {
    Proceed,
    Cancel,
    Edit,
    Like,
    Complete,
    Mark,
    Spread,
    Constant,
    Layout,
    Previous,
    Next,
    Text,
    OpenFile,
    Table,
}

/// Where a section of the table applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyScope {
    /// Even while typing.
    Always,
    /// On any screen, when not typing.
    Browsing,
    Demo,
    Screen(ScreenId),
    Editor,
    Question,
    Field,
    Picker,
    Path,
    Mapping,
    Source,
    Reader,
}

#[derive(Debug)]
pub struct KeySection {
    pub title: &'static str,
    places: &'static [KeyScope],
    pub bindings: &'static [KeyBinding],
}

#[derive(Debug)]
pub struct KeyBinding {
    /// Names as [`name`] gives them, separated by spaces. The footer shows the first.
    keys: &'static str,
    pub verb: Verb,
    /// For the footer, which leaves out a binding that has none.
    label: &'static str,
    pub help: &'static str,
    /// The only panes in which it works, if it is so limited.
    panes: &'static [Pane],
    /// It changes the knowledgebase, so `--read-only` disables it.
    pub changes: bool,
}

impl KeyBinding {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.split(' ')
    }

    fn works_in(&self, pane: Pane) -> bool {
        self.panes.is_empty() || self.panes.contains(&pane)
    }

    pub fn hint(&self, enabled: bool) -> Option<Hint> {
        let key = self.keys().next().filter(|_| !self.label.is_empty())?;
        Some(Hint { key: key.to_owned(), label: self.label, enabled })
    }
}

/// The sections that apply, in the order of `places`.
pub fn sections(places: &[KeyScope]) -> impl Iterator<Item = &'static KeySection> {
    places.iter().flat_map(|place| SECTIONS.iter().filter(|section| section.places.contains(place)))
}

/// The bindings in force, in the order of `places`. One that an earlier one hides is left out.
pub fn in_force(places: &[KeyScope], pane: Pane) -> Vec<&'static KeyBinding> {
    let mut found: Vec<&KeyBinding> = Vec::new();
    for binding in sections(places).flat_map(|section| section.bindings) {
        if binding.works_in(pane) && found.iter().all(|earlier| earlier.keys != binding.keys) {
            found.push(binding);
        }
    }
    found
}

pub fn find(key: KeyEvent, places: &[KeyScope], pane: Pane) -> Option<&'static KeyBinding> {
    let name = name(key);
    in_force(places, pane).into_iter().find(|binding| binding.keys().any(|key| key == name))
}

/// A key as the table and the manual spell it.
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

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn the_manual_lists_the_keys_as_the_table_has_them() {
        let mut expected = String::new();
        for section in SECTIONS {
            expected += &format!("### {}\n\n| Key | Does |\n|---|---|\n", section.title);
            for binding in section.bindings {
                let keys = binding.keys().map(|key| format!("`{key}`")).join(" ");
                let changes = if binding.changes { " †" } else { "" };
                expected += &format!("| {keys} | {}{changes} |\n", binding.help);
            }
            expected += "\n";
        }
        let manual = include_str!("../../../docs/console.md");
        assert!(manual.contains(&expected), "docs/console.md should hold:\n{expected}");
    }

    #[test]
    fn no_key_but_enter_has_two_meanings_in_one_pane() {
        for (screen, pane) in ScreenId::ALL.into_iter().cartesian_product(limited_panes()) {
            let places =
                [KeyScope::Always, KeyScope::Browsing, KeyScope::Demo, KeyScope::Screen(screen)];
            let bindings = sections(&places).flat_map(|section| section.bindings);
            let here = bindings.filter(|binding| binding.works_in(pane));
            let keys = here.flat_map(KeyBinding::keys).filter(|key| *key != "Enter");
            assert_eq!(keys.duplicates().next(), None, "in {pane:?} of {screen:?}");
        }
    }

    fn limited_panes() -> Vec<Pane> {
        SECTIONS
            .iter()
            .flat_map(|section| section.bindings)
            .flat_map(|of| of.panes)
            .copied()
            .collect()
    }
}
