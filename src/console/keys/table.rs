//! The keys that belong to no one screen.

use strata_widgets::Motion;

use super::binding::{KeyBinding, KeySection, bind, change};
use super::verbs::{AppVerb as A, DialogVerb as D, Verb};

/// The keys of the screens, in their order.
pub const DIGITS: [&str; 9] = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// Where a section of the table applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyScope {
    /// Even while typing.
    Always,
    /// On any screen, when not typing.
    Browsing,
    Demo,
    /// In a pane that takes text, where the screen's own keys are all that there are.
    Editor,
    Question,
    Field,
    Picker,
    Path,
    Mapping,
    Source,
    Prose,
}

/// The sections that apply in a scope.
pub fn sections(scope: KeyScope) -> impl Iterator<Item = KeySection> {
    let applying = TABLE.iter().filter(move |(_, scopes, _)| scopes.contains(&scope));
    applying.map(|&(title, _, bindings)| KeySection::new(title, bindings))
}

/// The keys that go to the screens, given each screen's line of help.
pub fn digits(helps: impl Iterator<Item = &'static str>) -> KeySection {
    let screens = DIGITS.into_iter().zip(helps).enumerate();
    let bindings = screens.map(|(index, (digit, help))| app(digit, A::Show(index), "", help));
    KeySection { title: "Screens", bindings: bindings.collect() }
}

const fn app(keys: &'static str, verb: A, label: &'static str, help: &'static str) -> KeyBinding {
    bind(keys, Verb::App(verb), label, help)
}

const fn dialog(
    keys: &'static str,
    verb: D,
    label: &'static str,
    help: &'static str,
) -> KeyBinding {
    bind(keys, Verb::Dialog(verb), label, help)
}

const fn go(keys: &'static str, motion: Motion, help: &'static str) -> KeyBinding {
    bind(keys, Verb::Move(motion), "", help)
}

/// Each section's title, scopes and bindings.
#[rustfmt::skip]
const TABLE: &[(&str, &[KeyScope], &[KeyBinding])] = &[
    ("Any screen", &[KeyScope::Browsing], &[
        app("v", A::Source, "source", "Show the selected row, table, finding or item where it is printed"),
        app("o", A::OpenFile, "", "Open its file at that page"),
        app("t", A::Table, "", "Go to its table, among its document's"),
        app("Enter", A::Inspect, "details", "Show the selected row in full"),
        app("Tab", A::NextPane, "pane", "Next pane"),
        app("Shift-Tab", A::PreviousPane, "", "Previous pane"),
        app("/", A::Filter, "filter", "Filter the list to rows that have every word typed"),
        app("s", A::Sort, "sort", "Sort by the next column"),
        app("S", A::Reverse, "", "Reverse the sort"),
        app("z", A::Zoom, "zoom", "Give the pane the whole screen, or give it back"),
        app("f", A::Freeze, "freeze", "Freeze the display, or let it run; work goes on"),
        app("c", A::Copy, "copy", "Copy the selected row or cell"),
        app("Esc", A::Back, "", "Back out of a filter, marks, zoom or opened rows"),
        app("K", A::Switch, "", "Go to another knowledgebase"),
        app("?", A::Help, "help", "The keys of this screen"),
        app("q", A::Quit, "quit", "Quit"),
    ]),
    ("Moving", &[KeyScope::Browsing, KeyScope::Prose, KeyScope::Mapping, KeyScope::Source, KeyScope::Question], &[
        go("k Up", Motion::Up, "Up"),
        go("j Down", Motion::Down, "Down"),
        go("h Left", Motion::Left, "Left in a grid, or earlier in the timeline"),
        go("l Right", Motion::Right, "Right in a grid, or later in the timeline"),
        go("PageUp Ctrl-U", Motion::PageUp, "A page up"),
        go("PageDown Ctrl-D", Motion::PageDown, "A page down"),
        go("g Home", Motion::Top, "To the top"),
        go("G End", Motion::Bottom, "To the bottom"),
    ]),
    ("The source", &[KeyScope::Source], &[
        change("e Enter", Verb::Dialog(D::Edit), "set cell", "Correct the cell"),
        change("c", Verb::Dialog(D::Layout), "correct", "Correct the row, the column, the table or the page"),
        dialog("[", D::Previous, "back", "The page or table before"),
        dialog("]", D::Next, "on", "The page or table after"),
        dialog("p", D::Text, "page text", "The rest of the page's text, or its table again"),
        dialog("o", D::OpenFile, "open file", "Open the file at this page"),
        dialog("t", D::Table, "table", "Go to the table, among its document's"),
        dialog("Esc q v", D::Cancel, "close", "Close"),
    ]),
    ("Demo", &[KeyScope::Demo], &[
        app("p", A::PauseDemo, "pause demo", "Pause or resume the demo"),
    ]),
    ("A question", &[KeyScope::Question], &[
        dialog("y", D::Proceed, "yes", "Proceed; no other key does"),
        dialog("Esc n q", D::Cancel, "no", "Change nothing"),
        dialog("L", D::Like, "all like it", "Have a correction hold for every table printed like this one, or only for this"),
        dialog("Tab", D::Edit, "note", "Write a note for the decision log"),
    ]),
    ("A text field", &[KeyScope::Field, KeyScope::Picker, KeyScope::Path], &[
        dialog("Enter", D::Proceed, "done", "Take what is typed or picked"),
        dialog("Esc", D::Cancel, "back", "Go back"),
    ]),
    ("A path", &[KeyScope::Path], &[
        dialog("Tab", D::Complete, "complete", "Complete the name of a file or folder"),
    ]),
    ("A picker", &[KeyScope::Picker], &[
        go("Up Ctrl-P", Motion::Up, "Previous choice"),
        go("Down Ctrl-N Tab", Motion::Down, "Next choice"),
    ]),
    ("The mapping editor", &[KeyScope::Mapping], &[
        dialog("Enter e", D::Edit, "change property", "Choose or name the column's property"),
        dialog("Space", D::Mark, "mark", "Mark or unmark the column"),
        dialog("s", D::Spread, "spread", "Turn the marked columns into rows, each with its header and its amount"),
        dialog("c", D::Constant, "constant", "Add a property from a constant, a title or a fact"),
        dialog("a", D::Proceed, "apply", "Apply the mapping, after a question"),
        dialog("Esc", D::Cancel, "back", "Go back"),
    ]),
    ("Help and details", &[KeyScope::Prose], &[
        dialog("Esc Enter q ?", D::Cancel, "close", "Close"),
    ]),
    ("Always", &[KeyScope::Always], &[
        app("Ctrl-C", A::Quit, "", "Quit, even while typing"),
    ]),
];
