//! What the logs of holds, rounds and events say.

use serde::{Deserialize, Serialize};

use super::convert::{Restore, Store, stored};
use crate::model::{activity, budget, matches};

stored! {
    enum Mode for activity::Mode { Read, Write }

    struct Foreigner for activity::Foreigner {
        pid: Option<u32>,
        mode: Mode,
        command: String,
    }

    enum Phase for activity::Phase {
        Match,
        #[serde(rename = "synthesise")]
        Propose,
        Gate,
        Mint,
        Publish,
    }

    enum RoundOutcome for activity::RoundOutcome {
        Minted,
        Unchanged,
        SkippedAlreadyRunning,
        Cancelled,
        Failed,
    }

    enum Severity for activity::Severity { Info, Warning, Error }

    enum FaultSource for activity::FaultSource { Llm, Worker, Warehouse, View, File, Rows, Step }

    struct BudgetReport for budget::BudgetReport {
        budget: u64,
        ceiling: u64,
        sent: bool,
        prompts: Vec<PromptSize>,
        per_table_tokens: u64,
    }

    struct PromptSize for budget::PromptSize {
        #[serde(flatten)]
        subject: Subject,
        items: usize,
        instructions: u64,
        ontology: u64,
        families: u64,
        matches: u64,
        reported: Option<u64>,
    }

    struct MatchTally for matches::MatchTally {
        groups: usize,
        cached: usize,
        asked: usize,
        calls: usize,
    }
}

/// With neither flag, a prompt is about families.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Subject {
    merge: bool,
    #[serde(default)]
    values: bool,
}

impl Store for budget::Subject {
    type Form = Subject;

    fn store(&self) -> Subject {
        Subject { merge: *self == Self::ObjectTypes, values: *self == Self::Wordings }
    }
}

impl Restore for budget::Subject {
    fn restore(form: Subject) -> Self {
        match form {
            Subject { merge: true, .. } => Self::ObjectTypes,
            Subject { values: true, .. } => Self::Wordings,
            Subject { .. } => Self::Families,
        }
    }
}
