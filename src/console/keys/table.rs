//! The key table.

use strata_widgets::Motion;

use super::{
    AppVerb as A, DialogVerb as D, KeyBinding, KeyScope, KeySection, ScreenVerb as S, Verb,
};
use crate::console::screens::{Pane, ScreenId};

type Text = &'static str;

const fn bind(keys: Text, verb: Verb, label: Text, help: Text) -> KeyBinding {
    KeyBinding { keys, verb, label, help, panes: &[], changes: false }
}

const fn app(keys: Text, verb: A, label: Text, help: Text) -> KeyBinding {
    bind(keys, Verb::App(verb), label, help)
}

const fn show(keys: Text, screen: ScreenId, help: Text) -> KeyBinding {
    app(keys, A::Show(screen), "", help)
}

const fn go(keys: Text, motion: Motion, help: Text) -> KeyBinding {
    bind(keys, Verb::Move(motion), "", help)
}

const fn view(keys: Text, verb: S, label: Text, help: Text) -> KeyBinding {
    bind(keys, Verb::Screen(verb), label, help)
}

const fn change(keys: Text, verb: S, label: Text, help: Text) -> KeyBinding {
    view(keys, verb, label, help).changes()
}

const fn dialog(keys: Text, verb: D, label: Text, help: Text) -> KeyBinding {
    bind(keys, Verb::Dialog(verb), label, help)
}

impl KeyBinding {
    const fn changes(self) -> Self {
        Self { changes: true, ..self }
    }

    const fn only(self, panes: &'static [Pane]) -> Self {
        Self { panes, ..self }
    }
}

const fn section(
    title: Text,
    places: &'static [KeyScope],
    bindings: &'static [KeyBinding],
) -> KeySection {
    KeySection { title, places, bindings }
}

const fn on(screen: ScreenId) -> KeyScope {
    KeyScope::Screen(screen)
}

const ADD: KeyBinding = change("a", S::Add, "add", "Add a file or folder");
const PAUSE: KeyBinding = change("P", S::PauseIngest, "pause/resume", "Pause or resume ingest");
const UNDO: KeyBinding = change("u", S::Undo, "undo", "Undo the latest decision");
const MARK_ALL: KeyBinding = view("*", S::MarkAll, "", "Mark or unmark every row shown");
const FAMILY_PANES: &[Pane] = &[Pane::Families, Pane::Profile, Pane::Columns, Pane::Samples];
const ITEM_PANES: &[Pane] = &[Pane::Queue, Pane::Item, Pane::Mapping];
const DOCUMENT_PANES: &[Pane] = &[Pane::Documents, Pane::Document, Pane::Events];

#[rustfmt::skip]
pub const SECTIONS: &[KeySection] = &[
    section("Screens", &[KeyScope::Browsing], &[
        show("1", ScreenId::Overview, "Overview: progress, alerts and the five live panes"),
        show("2", ScreenId::Locks, "Locks: who holds the warehouse, who waits, and rounds"),
        show("3", ScreenId::Families, "Families: every table shape, with its profile"),
        show("4", ScreenId::Budget, "Budget: the size of each prompt of a round"),
        show("5", ScreenId::Review, "Review: parked changes, findings and the decision log"),
        show("6", ScreenId::Model, "Model: ObjectTypes, links and versions"),
        show("7", ScreenId::Sql, "SQL: query the views"),
        show("8", ScreenId::Documents, "Documents: each file's stage, tables and facts, and the event log"),
    ]),
    section("Any screen", &[KeyScope::Browsing], &[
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
    section("Moving", &[KeyScope::Browsing, KeyScope::Reader, KeyScope::Mapping, KeyScope::Source, KeyScope::Question], &[
        go("k Up", Motion::Up, "Up"),
        go("j Down", Motion::Down, "Down"),
        go("h Left", Motion::Left, "Left in a grid, or earlier in the timeline"),
        go("l Right", Motion::Right, "Right in a grid, or later in the timeline"),
        go("PageUp Ctrl-U", Motion::PageUp, "A page up"),
        go("PageDown Ctrl-D", Motion::PageDown, "A page down"),
        go("g Home", Motion::Top, "To the top"),
        go("G End", Motion::Bottom, "To the bottom"),
    ]),
    section("Overview", &[on(ScreenId::Overview)], &[
        view("Enter", S::Open, "open", "Open the pane's own screen"),
        ADD,
    ]),
    section("Overview and Locks", &[on(ScreenId::Overview), on(ScreenId::Locks)], &[
        PAUSE,
        change("W", S::StepRound, "step round", "Have waiting writers step round foreign readers now"),
        change("E", S::Evict, "evict", "End the program that holds the warehouse, or the selected one"),
        change("R", S::RunRound, "run round", "Run a round now"),
        change("X", S::CancelRound, "cancel round", "Cancel the running round"),
        change("L", S::ReleaseLease, "release lease", "Release the lease, whoever holds it"),
    ]),
    section("Locks", &[on(ScreenId::Locks)], &[
        view("+ =", S::Shorter, "closer", "Show less time in the timeline"),
        view("-", S::Longer, "wider", "Show more time in the timeline"),
    ]),
    section("A list of tables", &[on(ScreenId::Families), on(ScreenId::Documents)], &[
        view("Enter", S::Open, "rows", "Open the table's rows in its view").only(&[Pane::Tables]),
        change("m", S::Reassign, "move", "Move the table, or all that are marked").only(&[Pane::Tables]),
        change("r", S::Retire, "retire", "Take the table out of its view").only(&[Pane::Tables]),
        view("Space", S::Mark, "mark", "Mark or unmark the table or family").only(&[Pane::Tables, Pane::Families]),
        MARK_ALL.only(&[Pane::Tables, Pane::Families]),
    ]),
    section("Families", &[on(ScreenId::Families)], &[
        view("Enter", S::Open, "rows", "Open the family's rows").only(&[Pane::Families, Pane::Profile]),
        change("m", S::Reassign, "reassign", "Reassign the family or all that are marked, or name a headerless one's columns").only(FAMILY_PANES),
        change("r", S::Retire, "retire", "Retire the family: it becomes raw-only").only(FAMILY_PANES),
        change("A", S::Reconsider, "ask again", "Put a raw-only family to the advisor again").only(FAMILY_PANES),
        UNDO,
    ]),
    section("Review", &[on(ScreenId::Review)], &[
        change("a", S::Accept, "accept", "Accept the selected item, or all that are marked").only(ITEM_PANES),
        change("r", S::Retire, "retire", "Retire the family: it becomes raw-only").only(ITEM_PANES),
        change("x", S::Keep, "keep", "Keep the model as it is").only(ITEM_PANES),
        view("Enter", S::Open, "source", "Show the finding where it is printed").only(&[Pane::Findings, Pane::Finding]),
        change("a", S::Accept, "accept", "Make the correction that the finding comes with").only(&[Pane::Findings, Pane::Finding]),
        change("x", S::Dismiss, "dismiss", "Dismiss the finding, or all that are marked").only(&[Pane::Findings, Pane::Finding]),
        change("m", S::Reassign, "reassign", "Choose the ObjectType and correct the mapping"),
        view("F", S::OtherQueue, "other queue", "Go from the parked changes to the findings, or back"),
        change("n", S::Note, "note", "Write the note that the decision will carry").only(ITEM_PANES),
        change("u", S::Undo, "undo", "Undo the latest decision; in the log, all back to the selected one"),
        view("Space", S::Mark, "mark", "Mark or unmark the item or finding"),
        view("d", S::MarkDocument, "mark document", "Mark or unmark all those of its document"),
        MARK_ALL,
        view("Enter", S::Open, "rows", "Open the family's raw rows").only(&[Pane::Queue, Pane::Item]),
    ]),
    section("Model", &[on(ScreenId::Model)], &[
        view("Enter", S::Open, "rows", "Open the ObjectType's view").only(&[Pane::Types]),
        change("e", S::Rename, "rename", "Rename the ObjectType or property").only(&[Pane::Types, Pane::Properties]),
        change("m", S::Merge, "merge", "Merge it, or the marked ObjectTypes, into another").only(&[Pane::Types, Pane::Properties]),
        change("r", S::Retire, "retire", "Retire the ObjectType, or all that are marked").only(&[Pane::Types]),
        change("i", S::Fill, "fill", "Fill a property, or a new one, from a fact, a title or a constant").only(&[Pane::Types, Pane::Properties]),
        change("T", S::Retype, "retype", "Give the property another type").only(&[Pane::Properties]),
        change("a", S::Alias, "alias", "Show one value of a text property as another").only(&[Pane::Properties]),
        view("Space", S::Mark, "mark", "Mark or unmark the ObjectType").only(&[Pane::Types]),
        MARK_ALL.only(&[Pane::Types]),
        view("Space", S::Compare, "compare from", "Compare other versions with this one").only(&[Pane::Versions]),
        UNDO,
    ]),
    section("SQL", &[on(ScreenId::Sql)], &[
        view("Enter", S::Open, "run", "Run the statement selected in the history").only(&[Pane::Statements]),
        view("e i", S::Edit, "edit", "Edit the statement"),
        view("n", S::New, "new", "Start a new statement"),
        view("r", S::Run, "run again", "Run the statement again"),
        view("x", S::Cancel, "cancel", "Cancel the running query"),
        view("w", S::Save, "save", "Save the result as CSV"),
    ]),
    section("SQL editor", &[KeyScope::Editor], &[
        view("Enter", S::Run, "run", "Run the statement"),
        view("Esc", S::Leave, "leave editor", "Leave the editor"),
        view("Tab", S::Complete, "complete", "Complete a view's or a column's name; after a space, leave the editor"),
        view("Ctrl-J Alt-Enter", S::NewLine, "new line", "Start a new line"),
        view("Ctrl-P", S::Earlier, "earlier", "Recall an earlier statement, as Up does on the first line"),
        view("Ctrl-N", S::Later, "later", "Recall a later statement, as Down does on the last line"),
        view("Ctrl-L", S::New, "clear", "Clear the editor"),
    ]),
    section("Documents", &[on(ScreenId::Documents)], &[
        view("Enter", S::Open, "tables", "Go to the document's tables").only(&[Pane::Documents]),
        ADD,
        change("e", S::EditFacts, "facts", "Set one of the document's facts, such as its party"),
        change("E", S::LoadFacts, "", "Set many documents' facts from a CSV"),
        change("r", S::Retry, "read again", "Read the document again").only(DOCUMENT_PANES),
        change("d Delete", S::Remove, "remove", "Remove the document and its rows").only(DOCUMENT_PANES),
        PAUSE,
        UNDO,
    ]),
    section("The source", &[KeyScope::Source], &[
        dialog("e Enter", D::Edit, "set cell", "Correct the cell").changes(),
        dialog("c", D::Layout, "correct", "Correct the row, the column, the table or the page").changes(),
        dialog("[", D::Previous, "back", "The page or table before"),
        dialog("]", D::Next, "on", "The page or table after"),
        dialog("p", D::Text, "page text", "The rest of the page's text, or its table again"),
        dialog("o", D::OpenFile, "open file", "Open the file at this page"),
        dialog("t", D::Table, "table", "Go to the table, among its document's"),
        dialog("Esc q v", D::Cancel, "close", "Close"),
    ]),
    section("Demo", &[KeyScope::Demo], &[
        app("p", A::PauseDemo, "pause demo", "Pause or resume the demo"),
    ]),
    section("A question", &[KeyScope::Question], &[
        dialog("y", D::Proceed, "yes", "Proceed; no other key does"),
        dialog("Esc n q", D::Cancel, "no", "Change nothing"),
        dialog("L", D::Like, "all like it", "Have a correction hold for every table printed like this one, or only for this"),
        dialog("Tab", D::Edit, "note", "Write a note for the decision log"),
    ]),
    section("A text field", &[KeyScope::Field, KeyScope::Picker, KeyScope::Path], &[
        dialog("Enter", D::Proceed, "done", "Take what is typed or picked"),
        dialog("Esc", D::Cancel, "back", "Go back"),
    ]),
    section("A path", &[KeyScope::Path], &[
        dialog("Tab", D::Complete, "complete", "Complete the name of a file or folder"),
    ]),
    section("A picker", &[KeyScope::Picker], &[
        go("Up Ctrl-P", Motion::Up, "Previous choice"),
        go("Down Ctrl-N Tab", Motion::Down, "Next choice"),
    ]),
    section("The mapping editor", &[KeyScope::Mapping], &[
        dialog("Enter e", D::Edit, "change property", "Choose or name the column's property"),
        dialog("Space", D::Mark, "mark", "Mark or unmark the column"),
        dialog("s", D::Spread, "spread", "Turn the marked columns into rows, each with its header and its amount"),
        dialog("c", D::Constant, "constant", "Add a property from a constant, a title or a fact"),
        dialog("a", D::Proceed, "apply", "Apply the mapping, after a question"),
        dialog("Esc", D::Cancel, "back", "Go back"),
    ]),
    section("Help and details", &[KeyScope::Reader], &[
        dialog("Esc Enter q ?", D::Cancel, "close", "Close"),
    ]),
    section("Always", &[KeyScope::Always], &[
        app("Ctrl-C", A::Quit, "", "Quit, even while typing"),
    ]),
];
