//! What a user can start from more than one place, each as the dialogs that lead to its command.

pub mod chosen;
pub mod corrections;
pub mod facts;
pub mod fill;
pub mod ingest;
mod mapping;
pub mod on_call;
pub mod reassign;
pub mod retire;
pub mod settle;
pub mod source;
pub mod undo;

use super::effect::{Effect, KeyPlan};
use super::keys::ScreenVerb;
use super::link::KbChange;
use crate::monitor::state::State;

/// Plans a verb that needs no selection.
pub fn plan(verb: ScreenVerb, state: &State) -> KeyPlan {
    match verb {
        ScreenVerb::Add => Ok(ingest::add()),
        ScreenVerb::PauseIngest => Ok(ingest::pause_or_resume(state)),
        ScreenVerb::RunRound => Ok(Effect::change(KbChange::RunRound)),
        ScreenVerb::CancelRound => on_call::cancel_round(state),
        ScreenVerb::StepRound => on_call::step_round(state),
        ScreenVerb::Evict => on_call::evict(state, None),
        ScreenVerb::ReleaseLease => on_call::release_lease(state),
        ScreenVerb::Undo => undo::ask(state, None),
        _ => Err("That key does nothing here."),
    }
}
