//! What a key leads to. Screens only plan effects, so the footer can ask what a key would do.
//!
//! An effect can open a dialog, and a dialog ends in an effect, so the two are defined together.

use chrono::{DateTime, Utc};
use ratatui::layout::Position;
use strata_widgets::{Motion, text};

use super::canvas::PaneCanvas;
use super::content::TextField;
use super::context::UiContext;
use super::keys::{DialogVerb, KeyScope};
use super::link::{ConsoleCommand, ConsoleReply, Fetch, KbChange};
use crate::model::ids::{FamilyId, TableId};
use crate::model::listing::FamilyRow;

/// Wide enough for a sentence to read well, and narrow enough for an 80-column terminal.
pub const DIALOG_WIDTH: u16 = 74;

pub enum Effect {
    Send(Vec<ConsoleCommand>),
    Open(Box<dyn Dialog>),
    Show(ScreenName),
    /// Goes to the screen that shows this, and selects it there.
    Reveal(Destination),
    /// Runs a statement, and goes to its result.
    Query(String),
    /// Hands typed text to the current screen, which asked for it.
    Answer(String),
    /// Lists the names that a word could go on to.
    Suggest(Vec<String>),
    /// Is worked out only when its key is pressed, since that takes too long for every frame.
    Later(Box<dyn FnOnce(UiContext) -> Effect>),
    /// Leaves for the knowledgebase of this name.
    Switch(String),
    /// Only says why nothing happens.
    Refuse(String),
    /// The screen changes itself, in its `adjust`.
    Adjust,
}

/// What a screen's tab says. No two screens have the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScreenName(pub &'static str);

/// Something to go to, whichever screen shows it.
pub enum Destination {
    Family(FamilyId),
    Table(TableId),
    /// A family's parked change.
    Parked(FamilyId),
    Findings,
    /// The result of a statement that has just been sent.
    Query {
        sql: String,
        since: DateTime<Utc>,
    },
}

/// An effect, or a sentence that says why the key is disabled.
pub type KeyPlan = Result<Effect, &'static str>;

impl Effect {
    pub fn send(command: ConsoleCommand) -> Self {
        Self::Send(vec![command])
    }

    pub fn change(change: KbChange) -> Self {
        Self::send(ConsoleCommand::Change(change))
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

/// What follows from the text that a user typed or picked.
pub type TextHandler = Box<dyn Fn(String, UiContext) -> Effect>;

/// A dialog captures the identity of what was chosen when it opened, so that nothing which arrives
/// meanwhile can change what it acts on.
pub trait Dialog {
    fn title(&self) -> String;

    /// Which keys work now.
    fn scope(&self) -> KeyScope;

    /// Whether one of those keys applies to this dialog.
    fn offers(&self, _verb: DialogVerb) -> bool {
        true
    }

    fn act(&mut self, verb: DialogVerb, ui: UiContext) -> DialogOutcome;

    fn step(&mut self, _motion: Motion) {}

    /// Where the reader is, for the border.
    fn position(&self) -> String {
        String::new()
    }

    /// Where other keys and pasted text go.
    fn field(&mut self) -> Option<&mut TextField> {
        None
    }

    fn click(&mut self, _position: Position) {}

    /// It stays open beneath the dialogs that it leads to, when those are through.
    fn stays(&self) -> bool {
        false
    }

    /// Catches up with the state, and says what it has come to lack.
    fn sync(&mut self, _ui: UiContext) -> Vec<Fetch> {
        Vec::new()
    }

    fn receive(&mut self, _reply: &ConsoleReply) {}

    /// The width that it would like inside its border.
    fn width(&self) -> u16 {
        DIALOG_WIDTH
    }

    /// The height that it would like, given the width of its text.
    fn height(&self, width: u16, ui: UiContext) -> u16;

    fn draw(&mut self, canvas: &mut PaneCanvas);
}

pub enum DialogOutcome {
    Stay,
    /// Returns to the dialog beneath, if there is one.
    Close,
    /// Opening another dialog keeps this one beneath it. A refusal closes none, and other effects all.
    Then(Effect),
}
