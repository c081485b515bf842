//! The alerts on the machine's disk and clock.

use std::time::Duration;

use super::Symptom;
use crate::model::activity::{brief, elapsed};
use crate::model::words::megabytes;
use crate::monitor::state::State;

/// Room for some large documents, beyond that for one copy of the warehouse.
const SPARE_BYTES: u64 = 100_000_000;
/// A time service corrects a clock by less than this.
const CLOCK_SLACK: Duration = Duration::from_secs(60);

/// A step round a reader, and a rebuild, each need a second warehouse.
pub fn disk_low(state: &State) -> Option<Symptom> {
    let needed = state.kb.warehouse_bytes + SPARE_BYTES;
    let free = state.kb.free_bytes.filter(|free| *free < needed)?;
    let [free, needed] = [free, needed].map(megabytes);
    Some((format!("the disk has {free} free, and the warehouse should have {needed}"), None))
}

/// Only the times that ages are still counted from, so it ends once work has gone on.
pub fn clock_went_back(state: &State) -> Option<Symptom> {
    let parties = state.locks.holders.iter().chain(&state.locks.waiters).map(|party| party.since);
    let latest = state.events.first().map(|event| event.at);
    let times = parties.chain(latest).chain(state.kb.behind_since).chain(state.ingest.paused_at);
    let ahead = Some(elapsed(state.now, times.max()?)).filter(|ahead| *ahead > CLOCK_SLACK)?;
    Some((format!("the clock is {} behind the catalog's records", brief(ahead)), None))
}
