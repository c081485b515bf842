//! The dialogs that operations are built from: a question, a choice, a text to type and one to read.

mod picker;
mod prose;
mod question;
mod text;

pub use self::picker::{ChoiceList, PickerChoice, PickerDialog};
pub use self::prose::ProseDialog;
pub use self::question::QuestionDialog;
pub use self::text::TextDialog;
