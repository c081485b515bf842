//! The live state of a knowledgebase, as one plain value. Large parts are shared between
//! successive states while they do not change, so `Arc::ptr_eq` tells a screen when to re-sort.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::coord::fitness::RedisFlaw;
use crate::model::activity::{
    Event, Fault, Foreigner, Hold, LeaseState, Mode, Process, ProcessState, Round, Severity,
};
use crate::model::finding::Finding;
use crate::model::ids::{LoadSeq, Version};
use crate::model::listing::{DocumentRow, FamilyRow, VersionRow};
use crate::model::ontology::Ontology;
use crate::model::review::{Decision, Item};

#[derive(Clone, Debug, Default)]
pub struct State {
    /// When it was read. Ages count up to this, so drawing needs no clock.
    pub now: DateTime<Utc>,
    pub kb: KbStatus,
    pub ingest: Ingest,
    pub locks: Locks,
    pub rounds: Rounds,
    /// In the order they were added.
    pub documents: Arc<Vec<DocumentRow>>,
    pub model: Arc<Model>,
    /// Newest first.
    pub events: Arc<Vec<Event>>,
    pub faults: Vec<Fault>,
    /// Gravest first.
    pub alerts: Vec<Alert>,
}

#[derive(Clone, Debug, Default)]
pub struct KbStatus {
    pub id: String,
    pub name: String,
    /// The advisor that this process is configured with.
    pub advisor: String,
    pub token_budget: u64,
    pub token_ceiling: u64,
    pub version: Version,
    /// The version that the warehouse shows. It lags while the warehouse is locked.
    pub published: Version,
    pub draft: bool,
    /// Since when there has been input that no round has covered.
    pub behind_since: Option<DateTime<Utc>>,
    pub warehouse_bytes: u64,
    /// On the warehouse's disk, if the system says.
    pub free_bytes: Option<u64>,
}

/// Progress through the documents that were added since ingest was last idle.
#[derive(Clone, Debug, Default)]
pub struct Ingest {
    pub paused_at: Option<DateTime<Utc>>,
    pub total: usize,
    pub queued: usize,
    /// In extract, OCR or tidy.
    pub reading: usize,
    pub loading: usize,
    pub describing: usize,
    /// Loaded, and waiting for a round or in one.
    pub modelling: usize,
    /// Done, duplicates included.
    pub done: usize,
    pub failed: usize,
    pub pages: u64,
    /// Documents read per second, while any is pending.
    pub rate: Option<f64>,
    pub time_left: Option<Duration>,
    /// Whether any live process is working on the pending documents.
    pub attended: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Locks {
    pub holders: Vec<Party>,
    /// Longest wait first.
    pub waiters: Vec<Party>,
    /// Foreign readers that still have a file that a writer replaced, with the version in it.
    pub left_behind: Vec<(Party, Version)>,
    /// Whoever keeps the catalog from its writers: a process that is stopped, or another program.
    pub catalog: Option<Party>,
    /// Recent waits and holds of every Strata process, open ones included; newest first.
    pub history: Arc<Vec<Hold>>,
    pub holds: Percentiles,
    pub waits: Percentiles,
}

/// A process that holds the warehouse, or waits for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Party {
    /// None if the system does not say who the holder is.
    pub pid: Option<u32>,
    pub mode: Mode,
    /// For a foreign holder, since it was first noticed.
    pub since: DateTime<Utc>,
    pub foreign: bool,
    pub process: Process,
    /// Empty for a foreign holder, as is `subject`.
    pub stage: String,
    pub subject: String,
}

impl Party {
    pub fn is_stopped(&self) -> bool {
        self.process.state == ProcessState::Stopped
    }

    /// Such as `PID 42 (python notebook.py)`.
    pub fn name(&self) -> String {
        let command = self.process.command.clone();
        Foreigner { pid: self.pid, mode: self.mode, command }.to_string()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Percentiles {
    pub count: usize,
    pub median: Duration,
    pub p99: Duration,
    pub worst: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct Rounds {
    /// The server's host and port, or `None` for the local backend.
    pub redis: Option<String>,
    /// Why the lease could not be read.
    pub unreachable: Option<String>,
    /// What is wrong with a Redis that answers.
    pub unfit: Option<RedisFlaw>,
    pub lease: LeaseState,
    /// Newest first. One with no outcome is running.
    pub recent: Arc<Vec<Round>>,
    /// Processes that take jobs.
    pub workers: usize,
    /// Those on another database of the same Redis.
    pub workers_elsewhere: usize,
    pub jobs_waiting: usize,
    pub jobs_active: usize,
}

/// The active version, and the families and decisions around it.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub ontology: Ontology,
    pub watermark: LoadSeq,
    /// In the order of `ontology.object_types`.
    pub types: Vec<TypeRow>,
    /// In fingerprint order.
    pub families: Vec<FamilyRow>,
    pub tables: u64,
    pub rows: u64,
    /// Newest first.
    pub versions: Vec<VersionRow>,
    /// Grouped by document, oldest first.
    pub review: Vec<Item>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The names of documents' facts, the commonest first, each with how many have it.
    pub facts: Vec<(String, u64)>,
    /// Newest first.
    pub decisions: Vec<Decision>,
    /// Documents with no row in any governed view.
    pub silent_documents: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeRow {
    pub name: String,
    /// Ready for SQL.
    pub view: String,
    pub families: usize,
    pub tables: u64,
    pub rows: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Alert {
    /// The rule's name, in `snake_case`.
    pub name: &'static str,
    pub level: Severity,
    /// What is wrong.
    pub message: String,
    pub since: Option<DateTime<Utc>>,
    /// What to do.
    pub action: &'static str,
}
