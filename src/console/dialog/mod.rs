//! Dialogs. Each captures the identity of what was chosen when it opened, so that nothing which
//! arrives meanwhile can change what it acts on.

mod mapping;
mod picker;
mod prose;
mod question;
mod source;
mod text;

use ratatui::layout::Position;
use strata_widgets::Motion;

pub use self::mapping::{ChosenTables, MappingEditor};
pub use self::picker::{PickerChoice, PickerDialog};
pub use self::prose::ProseDialog;
pub use self::question::QuestionDialog;
pub use self::source::SourceDialog;
pub use self::text::TextDialog;
use super::content::TextField;
use super::context::{PaneCanvas, UiContext};
use super::effect::Effect;
use super::keys::{DialogVerb, KeyScope};
use super::link::{ConsoleReply, Fetch};

/// Wide enough for a sentence to read well, and narrow enough for an 80-column terminal.
const WIDTH: u16 = 74;

pub trait Dialog {
    fn title(&self) -> String;

    /// Which keys work now.
    fn place(&self) -> KeyScope;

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
        WIDTH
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

/// What follows from the text that a user typed or picked.
type TextHandler = Box<dyn Fn(String, UiContext) -> Effect>;
