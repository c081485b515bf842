//! What a hold is for, as the Locks screen shows it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use tokio_util::sync::CancellationToken;

/// How long one attempt waits, before the caller is told that the warehouse is busy.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub struct Purpose {
    pub(super) stage: HoldStage,
    pub(super) subject: String,
    /// Kept across attempts, so that a wait's age is its whole age.
    pub(super) since: DateTime<Utc>,
    pub(super) cancel: CancellationToken,
    pub(super) patience: Duration,
}

impl Purpose {
    pub fn new(stage: HoldStage, subject: impl Into<String>, cancel: &CancellationToken) -> Self {
        let (subject, cancel) = (subject.into(), cancel.clone());
        Self { stage, subject, since: Utc::now(), cancel, patience: PATIENCE }
    }

    /// For a hold that is not worth waiting for.
    pub fn if_free(self) -> Self {
        Self { patience: Duration::ZERO, ..self }
    }
}

/// The work for which a hold is taken: a stage's, or else that of the command with its name.
#[derive(Clone, Copy, Debug)]
pub enum HoldStage {
    Load,
    Publish,
    /// Comments, views and removals that are due when there is nothing to load.
    Reconcile,
    /// Copying out a sample of rows or values, so that an advisor works with the file closed.
    Snapshot,
    /// Setting a new reading beside the one that is shown.
    Compare,
    Query,
    Export,
    Source,
    Verify,
    Backup,
    Rebuild,
}

impl HoldStage {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Publish => "publish",
            Self::Reconcile => "reconcile",
            Self::Snapshot => "snapshot",
            Self::Compare => "compare",
            Self::Query => "query",
            Self::Export => "export",
            Self::Source => "source",
            Self::Verify => "verify",
            Self::Backup => "backup",
            Self::Rebuild => "rebuild",
        }
    }
}
