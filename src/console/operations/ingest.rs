//! Adding documents, and pausing their ingest.

use crate::console::dialogs::TextDialog;
use crate::console::effect::Effect;
use crate::console::keys::{KeyBinding, change};
use crate::console::link::{ConsoleCommand, KbChange};
use crate::monitor::state::State;

pub fn add_key<V, P>(verb: V) -> KeyBinding<V, P> {
    change("a", verb, "add", "Add a file or folder")
}

pub fn add() -> Effect {
    let guidance = "The path of a file or folder: PDF, DOCX, HTML, CSV or a spreadsheet.";
    Effect::open(TextDialog::for_path("Add documents", guidance, "", ConsoleCommand::Add))
}

pub fn pause_key<V, P>(verb: V) -> KeyBinding<V, P> {
    change("P", verb, "pause/resume", "Pause or resume ingest")
}

pub fn pause_or_resume(state: &State) -> Effect {
    Effect::change(KbChange::PauseIngest(state.ingest.paused_at.is_none()))
}
