//! What a key can ask of the app or of a dialog.

use strata_widgets::Motion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    App(AppVerb),
    Screen(BindingIndex),
    Dialog(DialogVerb),
    Move(Motion),
}

/// What works alike on every screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AppVerb {
    /// By its place among the screens, from 0.
    Show(usize),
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

/// Where a binding is among the current screen's own keys. Only that screen knows its verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingIndex {
    pub section: usize,
    pub binding: usize,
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
