//! The SQL screen's panes and keys.

use crate::console::keys::{KeySection, bind};
use crate::console::screen::Pane;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SqlPane {
    #[default]
    Editor,
    Results,
    Statements,
}

impl Pane for SqlPane {
    fn title(self) -> &'static str {
        match self {
            Self::Editor => "Statement",
            Self::Results => "Results",
            Self::Statements => "History",
        }
    }
}

#[derive(Clone, Copy)]
pub enum SqlVerb {
    Open,
    Edit,
    New,
    Run,
    Cancel,
    Save,
    Leave,
    Complete,
    NewLine,
    Earlier,
    Later,
}

#[rustfmt::skip]
pub fn keys() -> Vec<KeySection<SqlVerb, SqlPane>> {
    use {SqlPane as P, SqlVerb as V};
    vec![
        KeySection::new("SQL", [
            bind("Enter", V::Open, "run", "Run the statement selected in the history").only(&[P::Statements]),
            bind("e i", V::Edit, "edit", "Edit the statement"),
            bind("n", V::New, "new", "Start a new statement"),
            bind("r", V::Run, "run again", "Run the statement again"),
            bind("x", V::Cancel, "cancel", "Cancel the running query"),
            bind("w", V::Save, "save", "Save the result as CSV"),
        ]).only(&[P::Results, P::Statements]),
        KeySection::new("SQL editor", [
            bind("Enter", V::Run, "run", "Run the statement"),
            bind("Esc", V::Leave, "leave editor", "Leave the editor"),
            bind("Tab", V::Complete, "complete", "Complete a view's or a column's name; after a space, leave the editor"),
            bind("Ctrl-J Alt-Enter", V::NewLine, "new line", "Start a new line"),
            bind("Ctrl-P", V::Earlier, "earlier", "Recall an earlier statement, as Up does on the first line"),
            bind("Ctrl-N", V::Later, "later", "Recall a later statement, as Down does on the last line"),
            bind("Ctrl-L", V::New, "clear", "Clear the editor"),
        ]).only(&[P::Editor]),
    ]
}
