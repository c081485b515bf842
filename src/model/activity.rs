//! What processes do and have done: holds, rounds, the lease and events.

use std::fmt;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::budget::BudgetReport;
use super::ids::{RoundId, Version};
use super::matches::MatchTally;
use super::words::gist;

/// How much of a command line a message quotes. The Locks screen has all of it.
const COMMAND_CHARS: usize = 40;

/// The time from `earlier` to `later`, or none if the clock went backwards.
pub fn elapsed(earlier: DateTime<Utc>, later: DateTime<Utc>) -> Duration {
    (later - earlier).to_std().unwrap_or_default()
}

/// A duration in the one or two units that matter: `42ms`, `3.1s`, `4m05s`, `2h00m`.
pub fn brief(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{}ms", duration.as_millis()),
        1..10 => format!("{:.1}s", duration.as_secs_f64()),
        seconds @ 10..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Read,
    Write,
}

impl Mode {
    pub fn word(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
        }
    }
}

/// A program other than Strata that has the warehouse open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Foreigner {
    /// Unknown when it runs in another container or on another machine.
    pub pid: Option<u32>,
    pub mode: Mode,
    pub command: String,
}

impl fmt::Display for Foreigner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pid {
            None => f.write_str("an unknown process"),
            Some(pid) if self.command.is_empty() => write!(f, "PID {pid}"),
            Some(pid) => write!(f, "PID {pid} ({})", gist(&self.command, COMMAND_CHARS)),
        }
    }
}

/// What the system says of a process. All is empty for one that it hides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    /// Without any password.
    pub command: String,
    pub user: String,
    pub state: ProcessState,
    /// Tells it from others that have had its PID.
    pub started: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ProcessState {
    #[default]
    Unknown,
    Running,
    Sleeping,
    /// It waits for a disk, and no signal reaches it meanwhile.
    Disk,
    /// By Ctrl-Z, `SIGSTOP` or a debugger.
    Stopped,
}

impl ProcessState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Running => "running",
            Self::Sleeping => "sleeping",
            Self::Disk => "disk",
            Self::Stopped => "stopped",
        }
    }
}

/// A foreign reader that a writer stepped round, and so left with an older file.
#[derive(Clone, Debug, PartialEq)]
pub struct LeftBehind {
    pub pid: Option<u32>,
    /// As in [`Process`].
    pub started: u64,
    pub inode: u64,
    /// What that file shows.
    pub version: Version,
    pub at: DateTime<Utc>,
}

/// One wait for the warehouse by a Strata process, and the hold that followed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hold {
    pub id: i64,
    pub pid: u32,
    pub mode: Mode,
    /// What it was for, such as `load` or `publish`.
    pub stage: String,
    /// The documents or statement concerned.
    pub subject: String,
    pub asked_at: DateTime<Utc>,
    /// None while it waits, and if it gave up.
    pub opened_at: Option<DateTime<Utc>>,
    pub closed_at: Option<DateTime<Utc>>,
    /// The other program that it waited for, if any.
    pub blocker: Option<Foreigner>,
}

impl Hold {
    pub fn waited(&self, now: DateTime<Utc>) -> Duration {
        elapsed(self.asked_at, self.opened_at.or(self.closed_at).unwrap_or(now))
    }

    pub fn held(&self, now: DateTime<Utc>) -> Option<Duration> {
        Some(elapsed(self.opened_at?, self.closed_at.unwrap_or(now)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Match,
    #[serde(rename = "synthesise")]
    Propose,
    Gate,
    Mint,
    Publish,
}

impl Phase {
    pub const ALL: [Self; 5] = [Self::Match, Self::Propose, Self::Gate, Self::Mint, Self::Publish];

    pub fn word(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::Propose => "propose",
            Self::Gate => "gate",
            Self::Mint => "mint",
            Self::Publish => "publish",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RoundOutcome {
    Minted,
    Unchanged,
    SkippedAlreadyRunning,
    Cancelled,
    Failed,
}

impl RoundOutcome {
    pub fn word(self) -> &'static str {
        match self {
            Self::Minted => "minted",
            Self::Unchanged => "unchanged",
            Self::SkippedAlreadyRunning => "skipped",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Round {
    pub id: RoundId,
    pub pid: u32,
    pub advisor: String,
    /// It follows a round during which the rerun flag was set.
    pub trailing: bool,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    /// The phase that it is in, or ended in.
    pub phase: Phase,
    /// None while it runs.
    pub outcome: Option<RoundOutcome>,
    pub version: Option<Version>,
    pub error: Option<String>,
    /// None if it had nothing to match, and so asked nothing.
    pub matching: Option<MatchTally>,
    /// None if it had no novel family, and so asked nothing.
    pub budget: Option<BudgetReport>,
}

/// The lease, rerun flag and debounce at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeaseState {
    pub holder: Option<LeaseHolder>,
    pub rerun: bool,
    /// The time left before a debounced round.
    pub debounce: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LeaseHolder {
    pub token: String,
    /// None if Strata did not write the lease.
    pub pid: Option<u32>,
    /// None if it never expires.
    pub ttl: Option<Duration>,
    pub heartbeat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub pid: u32,
    pub level: Severity,
    /// One word, such as `document`, `round` or `hold`.
    pub kind: String,
    pub message: String,
}

/// Something outside a round that keeps failing. The process that meets it reports and clears it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub source: FaultSource,
    pub message: String,
    pub since: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultSource {
    Llm,
    Worker,
    Warehouse,
    View,
    /// The warehouse's file is missing, or is not the catalog's.
    File,
    /// Its rows cannot be read, or are not those that were loaded.
    Rows,
    /// A writer cannot step round the readers in its way.
    Step,
}

impl Fault {
    /// Whether the warehouse needs a rebuild.
    pub fn is_damage(&self) -> bool {
        matches!(self.source, FaultSource::File | FaultSource::Rows)
    }
}
