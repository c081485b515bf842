//! On-call's keys. Most of their actions may be refused, or need a yes.

use super::ingest;
use crate::console::dialogs::QuestionDialog;
use crate::console::effect::{Effect, KeyPlan};
use crate::console::keys::{KeySection, change};
use crate::console::link::{ConsoleCommand, KbChange};
use crate::model::activity::Mode;
use crate::monitor::state::State;

#[derive(Clone, Copy)]
pub enum OnCallVerb {
    PauseIngest,
    StepRound,
    Evict,
    RunRound,
    CancelRound,
    ReleaseLease,
}

/// `verb` makes a screen's own verb of each.
#[rustfmt::skip]
pub fn keys<V, P>(verb: fn(OnCallVerb) -> V) -> KeySection<V, P> {
    KeySection::new("Overview and Locks", [
        ingest::pause_key(verb(OnCallVerb::PauseIngest)),
        change("W", verb(OnCallVerb::StepRound), "step round", "Have waiting writers step round foreign readers now"),
        change("E", verb(OnCallVerb::Evict), "evict", "End the program that holds the warehouse, or the selected one"),
        change("R", verb(OnCallVerb::RunRound), "run round", "Run a round now"),
        change("X", verb(OnCallVerb::CancelRound), "cancel round", "Cancel the running round"),
        change("L", verb(OnCallVerb::ReleaseLease), "release lease", "Release the lease, whoever holds it"),
    ])
}

/// `selected` is the PID of the process that the screen has selected.
pub fn plan(verb: OnCallVerb, state: &State, selected: Option<u32>) -> KeyPlan {
    match verb {
        OnCallVerb::PauseIngest => Ok(ingest::pause_or_resume(state)),
        OnCallVerb::StepRound => step_round(state),
        OnCallVerb::Evict => evict(state, selected),
        OnCallVerb::RunRound => Ok(Effect::change(KbChange::RunRound)),
        OnCallVerb::CancelRound => cancel_round(state),
        OnCallVerb::ReleaseLease => release_lease(state),
    }
}

/// It asks nothing, since it harms nobody.
fn step_round(state: &State) -> KeyPlan {
    let locks = &state.locks;
    match locks.holders.iter().find(|holder| holder.foreign).map(|holder| holder.mode) {
        None => Err("No other program holds the warehouse."),
        Some(Mode::Write) => Err("There is no way round a writer. E ends it."),
        Some(Mode::Read) if locks.waiters.iter().all(|waiter| waiter.mode == Mode::Read) => {
            Err("No writer is waiting.")
        }
        Some(Mode::Read) => Ok(Effect::change(KbChange::StepRound)),
    }
}

/// The `selected` process if it is a foreign holder, and else the first that is.
fn evict(state: &State, selected: Option<u32>) -> KeyPlan {
    let mut foreign = state.locks.holders.iter().filter(|holder| holder.foreign);
    let chosen = foreign.clone().find(|holder| holder.pid.is_some() && holder.pid == selected);
    let holder =
        chosen.or_else(|| foreign.next()).ok_or("No other program holds the warehouse.")?;
    let pid = holder.pid.ok_or("The system does not say who holds the warehouse.")?;
    let (process, mode) = (&holder.process, holder.mode.word());
    let question = QuestionDialog::command(format!("End PID {pid}?"), vec![ConsoleCommand::Change(KbChange::Evict(pid))])
        .about(std::iter::once(process.command.clone()))
        .means(format!(
            "It is run by {}, and has the warehouse open to {mode}. It is asked to end, and killed if it \
             does not. Its unsaved work is lost. The eviction is logged.",
            process.user
        ));
    Ok(Effect::open(question))
}

fn cancel_round(state: &State) -> KeyPlan {
    let running = state.rounds.recent.iter().find(|round| round.outcome.is_none());
    let round = running.ok_or("No round is running.")?;
    let question = QuestionDialog::command(
        "Cancel the running round?",
        vec![ConsoleCommand::Change(KbChange::CancelRound)],
    );
    Ok(Effect::open(question.means(format!(
        "It is in its {} phase, in PID {}. No input is lost: the next round covers it.",
        round.phase.word(),
        round.pid
    ))))
}

fn release_lease(state: &State) -> KeyPlan {
    let holder = state.rounds.lease.holder.as_ref().ok_or("Nobody holds the lease.")?;
    let who =
        holder.pid.map_or("Something other than Strata".to_owned(), |pid| format!("PID {pid}"));
    let command = ConsoleCommand::Change(KbChange::ReleaseLease { token: holder.token.clone() });
    Ok(Effect::open(QuestionDialog::command("Release the lease?", vec![command]).means(format!(
        "{who} holds it. If its round is still running, it will not be able to mint, and \
         another may start. The release is logged."
    ))))
}
