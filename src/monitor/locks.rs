//! Who holds the warehouse and who waits: Strata's processes from the catalog, and other programs
//! from the kernel.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use chrono::{DateTime, Utc};
use itertools::Itertools;

use super::state::{Party, Spread};
use crate::model::activity::{Foreigner, Hold};
use crate::store::presence::Census;
use crate::store::warehouse::{command_line, foreign_holders};

/// When each foreign holder was first seen. The kernel does not say when it took its lock.
#[derive(Debug, Default)]
pub struct Noticed(HashMap<Option<u32>, DateTime<Utc>>);

impl Noticed {
    /// The holders, then the waiters.
    pub fn parties(
        &mut self,
        warehouse: &Path,
        open: Vec<(String, Hold)>,
        census: &Census,
        now: DateTime<Utc>,
    ) -> (Vec<Party>, Vec<Party>) {
        let live =
            open.into_iter().filter(|(process, _)| census.has(process)).map(|(_, hold)| hold);
        let (holding, waiting): (Vec<Hold>, Vec<Hold>) =
            live.partition(|hold| hold.opened_at.is_some());

        let mut foreigners = foreign_holders(warehouse, |pid| census.has_pid(pid));
        if foreigners.is_empty() && holding.is_empty() {
            // A holder in another container is missing from the lock table, yet a waiter meets it.
            foreigners.extend(
                waiting
                    .iter()
                    .filter_map(|hold| hold.blocker.clone())
                    .find(|blocker| blocker.pid.is_none()),
            );
        }
        self.0.retain(|pid, _| foreigners.iter().any(|foreigner| foreigner.pid == *pid));
        let foreign = foreigners.into_iter().map(|Foreigner { pid, mode, command }| {
            let blaming = waiting
                .iter()
                .filter(|hold| hold.blocker.as_ref().is_some_and(|blocker| blocker.pid == pid));
            let since = blaming
                .map(|hold| hold.asked_at)
                .fold(*self.0.entry(pid).or_insert(now), DateTime::min);
            Party {
                pid,
                mode,
                since,
                foreign: true,
                command,
                stage: String::new(),
                subject: String::new(),
            }
        });
        (foreign.chain(holding.iter().map(party)).collect(), waiting.iter().map(party).collect())
    }
}

fn party(hold: &Hold) -> Party {
    Party {
        pid: Some(hold.pid),
        mode: hold.mode,
        since: hold.opened_at.unwrap_or(hold.asked_at),
        foreign: false,
        command: command_line(hold.pid),
        stage: hold.stage.clone(),
        subject: hold.subject.clone(),
    }
}

/// How long finished holds lasted, and how long they waited.
pub fn spreads(history: &[Hold]) -> (Spread, Spread) {
    let finished = || history.iter().filter_map(|hold| Some((hold, hold.closed_at?)));
    (
        spread(finished().filter_map(|(hold, end)| hold.held(end))),
        spread(finished().map(|(hold, end)| hold.waited(end))),
    )
}

fn spread(times: impl Iterator<Item = Duration>) -> Spread {
    let times = times.sorted().collect_vec();
    let at = |percent: usize| {
        times
            .get((times.len() * percent).div_ceil(100).saturating_sub(1))
            .copied()
            .unwrap_or_default()
    };
    Spread { count: times.len(), median: at(50), p99: at(99), worst: at(100) }
}
