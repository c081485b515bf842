//! What a key leads to. Screens only plan effects, so the footer can ask what a key would do.

use strata_widgets::text;

use super::context::UiContext;
use super::dialog::Dialog;
use super::link::ConsoleCommand;
use super::screens::{Pane, ScreenId};
use crate::model::ids::{FamilyId, ItemId, TableId};
use crate::model::listing::FamilyRow;

pub enum Effect {
    Send(Vec<ConsoleCommand>),
    Open(Box<dyn Dialog>),
    /// Goes to a screen, and there selects this.
    Show(ScreenId, Option<Destination>),
    Focus(Pane),
    /// Runs a statement on the SQL screen.
    Query(String),
    /// Keeps a note for the decision on these items.
    Note(Vec<ItemId>, String),
    /// Types on in the SQL editor, and lists the names that it could go on to.
    Complete(String, Vec<String>),
    /// Is worked out only when its key is pressed, since that takes too long for every frame.
    Later(Box<dyn FnOnce(UiContext) -> Effect>),
    /// Leaves for the knowledgebase of this name.
    Switch(String),
    /// Only says why nothing happens.
    Refuse(String),
    /// The screen changes itself, in [`super::screens::Screen::adjust`].
    Adjust,
}

pub enum Destination {
    Family(FamilyId),
    Table(TableId),
    Findings,
}

/// An effect, or a sentence that says why the key is disabled.
pub type KeyPlan = Result<Effect, &'static str>;

impl Effect {
    pub fn send(command: ConsoleCommand) -> Self {
        Self::Send(vec![command])
    }

    pub fn open(dialog: impl Dialog + 'static) -> Self {
        Self::Open(Box::new(dialog))
    }

    /// A raw relation is named by its fingerprint, so a comment says whose it is. The label comes
    /// from documents, and cleaning it leaves no line break that could end the comment.
    pub fn raw_rows(family: &FamilyRow) -> Self {
        let label = text::clean(&family.label);
        Self::Query(format!("-- {label}\nSELECT * FROM {}", family.relation))
    }
}
