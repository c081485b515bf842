//! Dialogs. Each captures the identity of what was chosen when it opened, so that nothing which
//! arrives meanwhile can change what it acts on.

mod mapping;
mod picker;
mod prompt;
mod question;
mod reader;
mod source;

use ratatui::layout::Position;
use strata_widgets::Motion;

pub use self::mapping::{MappingEditor, Target};
pub use self::picker::{Choice, Picker};
pub use self::prompt::Prompt;
pub use self::question::Question;
pub use self::reader::Reader;
pub use self::source::Source;
use super::effect::Effect;
use super::keys::{DialogVerb, Place};
use super::link::{Fetch, Reply};
use super::look::{Canvas, Look};
use super::parts::Field;

/// Wide enough for a sentence to read well, and narrow enough for an 80-column terminal.
const WIDTH: u16 = 74;

pub trait Dialog {
    fn title(&self) -> String;

    /// Which keys work now.
    fn place(&self) -> Place;

    /// Whether one of those keys applies to this dialog.
    fn offers(&self, _verb: DialogVerb) -> bool {
        true
    }

    fn act(&mut self, verb: DialogVerb, look: Look) -> Step;

    fn step(&mut self, _motion: Motion) {}

    /// Where the reader is, for the border.
    fn position(&self) -> String {
        String::new()
    }

    /// Where other keys and pasted text go.
    fn field(&mut self) -> Option<&mut Field> {
        None
    }

    fn click(&mut self, _position: Position) {}

    /// It stays open beneath the dialogs that it leads to, when those are through.
    fn stays(&self) -> bool {
        false
    }

    /// Catches up with the state, and says what it has come to lack.
    fn sync(&mut self, _look: Look) -> Vec<Fetch> {
        Vec::new()
    }

    fn receive(&mut self, _reply: &Reply) {}

    /// The width that it would like inside its border.
    fn width(&self) -> u16 {
        WIDTH
    }

    /// The height that it would like, given the width of its text.
    fn height(&self, width: u16, look: Look) -> u16;

    fn draw(&mut self, canvas: &mut Canvas);
}

pub enum Step {
    Stay,
    /// Returns to the dialog beneath, if there is one.
    Close,
    /// Opening another dialog keeps this one beneath it. A refusal closes none, and other effects all.
    Then(Effect),
}

/// What follows from the text that a user typed or picked.
type Sequel = Box<dyn Fn(String, Look) -> Effect>;
