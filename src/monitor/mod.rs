//! The live state that the console and `status` share, and the alerts drawn from it.
//!
//! It reads the catalog, the lease and the kernel's lock table, and never the warehouse, so it
//! stays live in a lock storm.

mod alerts;
pub mod detail;
mod ingest;
pub mod inspect;
mod locks;
pub mod metrics;
mod model;
mod probe;
pub mod state;

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use color_eyre::eyre::Result;
use tokio::sync::{Notify, watch};

use self::locks::LockSighting;
use self::probe::{Coordination, Probe};
use self::state::{KbStatus, State};
use crate::config::Config;
use crate::coord::lease::{self, Lifetimes};
use crate::coord::queue::Depth;
use crate::model::activity::{Fault, FaultSource};
use crate::store::catalog::{Catalog, Revision, Tx};
use crate::store::locks::LockTable;
use crate::store::presence::LiveProcesses;
use crate::store::{self, CATALOG_FILE, WAREHOUSE_FILE, files};

const POLL: Duration = Duration::from_millis(200);
/// With nothing moving, a new state still goes out this often, so that ages count up.
const IDLE_REFRESH: Duration = Duration::from_secs(1);
/// How much of the past the panes show. `strata events` has more.
const HOLDS_SHOWN: usize = 500;
const EVENTS_SHOWN: usize = 500;
const ROUNDS_SHOWN: usize = 50;

pub struct Monitor {
    config: Config,
    catalog: Arc<Catalog>,
    probe: Probe,
    state: State,
    /// The catalog's data version and the model's revision that `state` was read at.
    seen: Option<(i64, Revision)>,
    foreigners: locks::Noticed,
    reads_model: bool,
}

impl Monitor {
    pub fn open(config: &Config) -> Result<Self> {
        Self::of(config, Arc::new(Catalog::look(&config.kb_folder().join(CATALOG_FILE))?))
    }

    /// A monitor that shares a connection does not notice what is written through it afterwards.
    pub fn of(config: &Config, catalog: Arc<Catalog>) -> Result<Self> {
        let leases = lease::open(config.redis_url.as_ref(), &catalog, Lifetimes::default())?;
        let probe = Probe::new(leases, config.redis_url.as_ref());
        Ok(Self {
            config: config.clone(),
            catalog,
            probe,
            state: State::default(),
            seen: None,
            foreigners: locks::Noticed::default(),
            reads_model: true,
        })
    }

    /// For those who show only work and locks. The model is what takes long to read.
    pub fn without_model(self) -> Self {
        Self { reads_model: false, ..self }
    }

    pub async fn look(&mut self) -> Result<&State> {
        let coordination = self.probe.read().await;
        self.refresh(&coordination)?;
        Ok(&self.state)
    }

    /// Keeps looking until the last receiver is dropped; at once whenever `nudge` is notified.
    pub fn follow(mut self, nudge: Arc<Notify>) -> Result<watch::Receiver<Arc<State>>> {
        // The probe has a task of its own, so that a Redis that hangs stalls no other pane.
        let (report, coordination) = watch::channel(Coordination::default());
        let mut probe = self.probe.clone();
        tokio::spawn(async move {
            while report.send(probe.read().await).is_ok() {
                tokio::time::sleep(POLL).await;
            }
        });
        self.refresh(&coordination.borrow().clone())?;
        let (publish, states) = watch::channel(Arc::new(self.state.clone()));
        tokio::spawn(async move {
            let mut published = Instant::now();
            while !publish.is_closed() {
                let _ = tokio::time::timeout(POLL, nudge.notified()).await;
                let latest = coordination.borrow().clone();
                let moved = self.refresh(&latest).unwrap_or_else(|cause| self.show_failure(&cause));
                if moved || published.elapsed() >= IDLE_REFRESH {
                    publish.send_replace(Arc::new(self.state.clone()));
                    published = Instant::now();
                }
            }
        });
        Ok(states)
    }

    /// Returns whether anything but the clock has moved.
    fn refresh(&mut self, coordination: &Coordination) -> store::Result<bool> {
        let catalog = Arc::clone(&self.catalog);
        let (counters, open_holds, left_behind, pending, written) = catalog.read(|tx| {
            let counters = tx.counters()?;
            let written = self.read_if_written(tx, counters.revision)?;
            Ok((counters, tx.open_holds()?, tx.left_behind()?, tx.pending_documents()?, written))
        })?;
        let (config, state) = (&self.config, &mut self.state);
        let kb_folder = &config.kb_folder();
        // In this order, so that a Strata process with a lock is not taken for another program.
        let (table, living) = (LockTable::read(), &LiveProcesses::list(kb_folder)?);
        let warehouse = kb_folder.join(WAREHOUSE_FILE);
        state.now = Utc::now();
        state.kb = KbStatus {
            id: counters.id.clone(),
            name: config.kb.clone(),
            warehouse_bytes: files::size(&warehouse),
            free_bytes: files::free_space(&warehouse),
            advisor: config.advisor(),
            token_budget: config.tokens.budget,
            token_ceiling: config.tokens.ceiling,
            version: counters.version,
            published: counters.published,
            draft: counters.draft,
            behind_since: counters.behind_since,
        };
        let attended = pending
            .iter()
            .any(|(_, claim)| claim.as_ref().is_some_and(|process| living.has(process)));
        state.ingest = ingest::progress(&state.documents, &counters, attended, state.now);
        let before = (state.locks.holders.len(), state.rounds.lease.clone());
        let seen =
            LockSighting { kb_folder, open_holds, left_behind, living, table, now: state.now };
        self.foreigners.update(&mut state.locks, &seen);

        let Coordination { lease, depth, unreachable, unfit } = coordination.clone();
        let depth = depth.unwrap_or(Depth {
            workers: living.workers,
            elsewhere: 0,
            waiting: state.ingest.queued,
            active: state.ingest.reading + state.ingest.describing,
        });
        let rounds = &mut state.rounds;
        rounds.redis = config.redis_url.as_ref().map(crate::config::Secret::host);
        (rounds.unreachable, rounds.unfit, rounds.workers_elsewhere) =
            (unreachable, unfit, depth.elsewhere);
        (rounds.lease, rounds.workers, rounds.jobs_waiting, rounds.jobs_active) =
            (lease, depth.workers, depth.waiting, depth.active);
        state.alerts = alerts::evaluate(state);
        Ok(written || !state.locks.holders.is_empty() || before != (0, state.rounds.lease.clone()))
    }

    fn read_if_written(&mut self, tx: &Tx<'_>, revision: Revision) -> store::Result<bool> {
        let now = (tx.data_version()?, revision);
        if self.seen == Some(now) {
            return Ok(false);
        }
        let state = &mut self.state;
        if self.reads_model && self.seen.is_none_or(|(_, seen)| seen != revision) {
            state.model = Arc::new(model::read(tx)?);
        }
        keep_if_same(&mut state.documents, tx.documents()?);
        keep_if_same(&mut state.events, tx.notable_events(EVENTS_SHOWN)?);
        keep_if_same(&mut state.rounds.recent, tx.rounds(ROUNDS_SHOWN)?);
        keep_if_same(&mut state.locks.history, tx.holds_history(HOLDS_SHOWN)?);
        (state.locks.holds, state.locks.waits) = locks::hold_and_wait_times(&state.locks.history);
        state.faults = tx.faults()?;
        self.seen = Some(now);
        Ok(true)
    }

    /// The panes keep their last state, under an alert that says why.
    fn show_failure(&mut self, cause: &store::StoreError) -> bool {
        self.seen = None;
        self.state.faults = vec![Fault {
            source: FaultSource::Warehouse,
            message: cause.to_string(),
            since: self.state.now,
        }];
        self.state.alerts = alerts::evaluate(&self.state);
        false
    }
}

fn keep_if_same<T: PartialEq>(shared: &mut Arc<T>, fresh: T) {
    if **shared != fresh {
        *shared = Arc::new(fresh);
    }
}
