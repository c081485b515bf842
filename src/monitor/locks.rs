//! Who holds the warehouse and who waits: Strata's processes from the catalog, and other programs
//! from the kernel.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use chrono::{DateTime, Utc};
use itertools::Itertools;

use super::state::{Locks, Party, Percentiles};
use crate::model::activity::{Foreigner, Hold, LeftBehind, Mode, ProcessState};
use crate::store::catalog::Catalog;
use crate::store::locks::LockTable;
use crate::store::presence::LiveProcesses;
use crate::store::warehouse::foreign_holders;
use crate::store::{CATALOG_FILE, WAREHOUSE_FILE, processes};

/// When each foreign holder was first seen. The kernel does not say when it took its lock.
#[derive(Debug, Default)]
pub struct Noticed(HashMap<Option<u32>, DateTime<Utc>>);

/// What the catalog and the kernel say at one moment.
pub struct LockSighting<'a> {
    pub kb_folder: &'a Path,
    pub open_holds: Vec<(String, Hold)>,
    pub left_behind: Vec<LeftBehind>,
    pub living: &'a LiveProcesses,
    pub table: LockTable,
    pub now: DateTime<Utc>,
}

impl Noticed {
    /// Brings the parties of `locks` up to date.
    pub fn update(&mut self, locks: &mut Locks, seen: &LockSighting<'_>) {
        let (warehouse, table) = (seen.kb_folder.join(WAREHOUSE_FILE), &seen.table);
        let live = seen.open_holds.iter().filter(|(process, _)| seen.living.has(process));
        let (mut holding, waiting): (Vec<&Hold>, Vec<&Hold>) =
            live.map(|(_, hold)| hold).partition(|hold| hold.opened_at.is_some());
        // A full disk may have kept a hold's end from the catalog.
        let granted = table.on(&warehouse);
        holding.retain(|hold| {
            !table.sees(hold.pid) || granted.iter().any(|lock| lock.pid == Some(hold.pid))
        });

        let mut foreigners =
            foreign_holders(table, &warehouse, |pid| seen.living.has_pid(pid, &seen.table));
        if foreigners.is_empty() && holding.is_empty() {
            // A holder in another container is missing from the lock table, yet a waiter meets it.
            let mut blockers = waiting.iter().filter_map(|hold| hold.blocker.clone());
            foreigners.extend(blockers.find(|blocker| blocker.pid.is_none()));
        }
        self.0.retain(|pid, _| foreigners.iter().any(|foreigner| foreigner.pid == *pid));
        let foreign = foreigners.into_iter().map(|Foreigner { pid, mode, .. }| {
            let blaming = waiting
                .iter()
                .filter(|hold| hold.blocker.as_ref().is_some_and(|blocker| blocker.pid == pid));
            let noticed = *self.0.entry(pid).or_insert(seen.now);
            unrecorded(pid, mode, blaming.map(|hold| hold.asked_at).fold(noticed, DateTime::min))
        });
        locks.holders = foreign.chain(holding.into_iter().map(recorded)).collect();
        locks.waiters = waiting.into_iter().map(recorded).collect();

        let is_there =
            |reader: &&LeftBehind| reader.pid.is_some_and(|pid| table.has(pid, reader.inode));
        locks.left_behind = (seen.left_behind.iter().filter(is_there))
            .map(|reader| (unrecorded(reader.pid, Mode::Read, reader.at), reader.version))
            .collect();
        locks.catalog = catalog_blocker(seen, locks.catalog.take());
    }
}

/// A Strata process that runs has the catalog for milliseconds, and is not worth naming.
fn catalog_blocker(seen: &LockSighting<'_>, before: Option<Party>) -> Option<Party> {
    let pid = Catalog::writer(&seen.kb_folder.join(CATALOG_FILE), &seen.table)?;
    let since = before.filter(|party| party.pid == Some(pid)).map_or(seen.now, |party| party.since);
    let foreign = !seen.living.has_pid(pid, &seen.table);
    let party = Party { foreign, ..unrecorded(Some(pid), Mode::Write, since) };
    (party.is_stopped() || foreign && party.process.state == ProcessState::Sleeping)
        .then_some(party)
}

fn unrecorded(pid: Option<u32>, mode: Mode, since: DateTime<Utc>) -> Party {
    let process = pid.and_then(processes::look_up).unwrap_or_default();
    Party { pid, mode, since, foreign: true, process, stage: String::new(), subject: String::new() }
}

fn recorded(hold: &Hold) -> Party {
    Party {
        foreign: false,
        stage: hold.stage.clone(),
        subject: hold.subject.clone(),
        ..unrecorded(Some(hold.pid), hold.mode, hold.opened_at.unwrap_or(hold.asked_at))
    }
}

/// How long finished holds lasted, and how long they waited.
pub fn hold_and_wait_times(history: &[Hold]) -> (Percentiles, Percentiles) {
    let finished = || history.iter().filter_map(|hold| Some((hold, hold.closed_at?)));
    (
        percentiles(finished().filter_map(|(hold, end)| hold.held(end))),
        percentiles(finished().map(|(hold, end)| hold.waited(end))),
    )
}

fn percentiles(times: impl Iterator<Item = Duration>) -> Percentiles {
    let times = times.sorted().collect_vec();
    let at = |percent: usize| {
        times
            .get((times.len() * percent).div_ceil(100).saturating_sub(1))
            .copied()
            .unwrap_or_default()
    };
    Percentiles { count: times.len(), median: at(50), p99: at(99), worst: at(100) }
}
