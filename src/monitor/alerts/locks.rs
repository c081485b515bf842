//! The alerts on who keeps whom from a store.

use std::time::Duration;

use super::{LONG_WAIT, Symptom, fault};
use crate::model::activity::{FaultSource, Mode, brief, elapsed};
use crate::model::words::count;
use crate::monitor::state::{Party, State};

/// Strata's own holds take well under a second.
const LONG_HOLD: Duration = Duration::from_secs(15);

pub fn writer_starved(state: &State) -> Option<Symptom> {
    let (message, since) = blocked_by(state, Mode::Read)?;
    let why = fault(state, FaultSource::Step).map(|(why, _)| format!("; {why}"));
    Some((message + &why.unwrap_or_default(), since))
}

pub fn warehouse_blocked(state: &State) -> Option<Symptom> {
    blocked_by(state, Mode::Write)
}

pub fn way_past_readers(state: &State) -> &'static str {
    match fault(state, FaultSource::Step) {
        None if state.locks.holders.iter().any(|holder| holder.foreign) => {
            "step round it with `strata control step-round`, or close its connection"
        }
        _ => way_past_a_writer(state),
    }
}

pub fn way_past_a_writer(state: &State) -> &'static str {
    match state.locks.holders.iter().any(|holder| holder.foreign) {
        true => "close its connection, or end it with `strata control evict PID`",
        false => "let it finish, or end it; nothing is lost",
    }
}

/// Someone has waited long, behind a holder in `mode` that has been there about as long.
fn blocked_by(state: &State, mode: Mode) -> Option<Symptom> {
    let blocked = |party: &&Party| mode == Mode::Write || party.mode == Mode::Write;
    let waiters = state.locks.waiters.iter().filter(blocked);
    let longest = waiters.clone().find(|waiter| age(waiter, state) >= LONG_WAIT)?;
    let holder = state.locks.holders.iter().find(|holder| {
        holder.mode == mode && (holder.foreign || age(holder, state) >= LONG_WAIT / 2)
    })?;
    let waiting = match mode {
        Mode::Read => count(waiters.count(), "writer waits", "writers wait"),
        Mode::Write => count(waiters.count(), "job waits", "jobs wait"),
    };
    let message = format!("{waiting} behind the {} hold of {}", mode.word(), name(holder));
    Some((message, Some(longest.since)))
}

/// Quiet while a graver alert already names the holder.
pub fn long_hold(state: &State) -> Option<Symptom> {
    if writer_starved(state).or_else(|| warehouse_blocked(state)).is_some() {
        return None;
    }
    let holder = state.locks.holders.iter().find(|holder| age(holder, state) >= LONG_HOLD)?;
    let age = brief(age(holder, state));
    Some((format!("{} has had the warehouse open for {age}", name(holder)), Some(holder.since)))
}

/// Rounds wait for its documents, and if it was stopped in its turn, everyone waits at the turnstile.
pub fn process_stopped(state: &State) -> Option<Symptom> {
    let mut waiters = state.locks.waiters.iter();
    let stopped = waiters.find(|one| one.is_stopped() && age(one, state) >= LONG_WAIT)?;
    let message = format!("{} is stopped in the queue, and may hold up others", stopped.name());
    Some((message, Some(stopped.since)))
}

pub fn catalog_blocked(state: &State) -> Option<Symptom> {
    let holder = state.locks.catalog.as_ref()?;
    Some((format!("nothing can be recorded: the catalog is locked by {}", name(holder)), None))
}

fn age(party: &Party, state: &State) -> Duration {
    elapsed(party.since, state.now)
}

fn name(party: &Party) -> String {
    party.name() + if party.is_stopped() { ", which is stopped" } else { "" }
}
