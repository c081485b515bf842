//! Undoing decisions.

use itertools::Itertools;

use crate::console::dialogs::QuestionDialog;
use crate::console::effect::{Effect, KeyPlan};
use crate::console::keys::{KeyBinding, change};
use crate::console::link::{ConsoleCommand, KbChange};
use crate::model::ids::DecisionId;
use crate::monitor::state::State;

pub fn key<V, P>(verb: V) -> KeyBinding<V, P> {
    change("u", verb, "undo", "Undo the latest decision")
}

/// Undoes the latest decision, or every one back to and including `through`.
pub fn ask(state: &State, through: Option<DecisionId>) -> KeyPlan {
    let standing = state.model.decisions.iter().filter(|decision| !decision.undone);
    let decisions = match through {
        Some(id) => standing.take_while(|decision| decision.id >= id).collect_vec(),
        None => standing.take(1).collect_vec(),
    };
    let title = match decisions.len() {
        0 => return Err("There is no decision to undo."),
        1 => "Undo this decision?".to_owned(),
        several => format!("Undo {several} decisions?"),
    };
    let commands = decisions
        .iter()
        .map(|decision| ConsoleCommand::Change(KbChange::Undo { decision: decision.id }));
    let question = QuestionDialog::command(title, commands.collect())
        .about(decisions.iter().map(|decision| format!("{} ({})", decision.summary, decision.who)))
        .means(match decisions.iter().all(|decision| decision.is_dismissal()) {
            true => "What was dismissed is an open finding again.",
            false => {
                "A new version puts back what was there, and any item that was settled reopens."
            }
        });
    Ok(Effect::open(question))
}
