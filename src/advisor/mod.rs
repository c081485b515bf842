//! Judgement: what a family means, which columns match, and how families are modelled.
//!
//! This is the only module that speaks HTTP.

mod apart;
mod companions;
mod confirm;
mod llm;
mod prompt;
mod rules;

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;

use crate::matching::Reach;
use crate::model::budget::BudgetReport;
use crate::model::description::Account;
use crate::model::family::Family;
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Question};
use crate::model::proposal::{Brief, Proposal};
use crate::model::snapshot::Snapshot;

pub use apart::keep_apart;
pub use companions::follow_leads;
pub use confirm::{Matching, match_columns};
pub use llm::{Embedder, Llm};
pub use rules::Rules;

/// How the key of every kept reply to a `propose` request starts.
pub const PROPOSAL_KEYS: &str = prompt::LlmTask::Propose.name();
/// How the key starts under which a server's ways are kept.
pub const DIALECT_KEYS: &str = "dialect";

pub type Advice<'a, T> = BoxFuture<'a, Result<T, AdvisorError>>;

pub trait Advisor: Send + Sync {
    /// `rules`, or `llm:` and the model's name. Screens show it, and jobs carry it.
    fn name(&self) -> String;

    /// How far its word on a match reaches.
    fn reach(&self) -> Reach;

    /// One account for each snapshot, in order.
    fn describe<'a>(&'a self, snapshots: &'a [Snapshot]) -> Advice<'a, Vec<Account>>;

    /// Answers one batch. For each question, in order, it gives every match within the group:
    /// the known ones, with any newcomers that join them, and new ones.
    fn confirm<'a>(
        &'a self,
        questions: &'a [Question],
        families: &'a BTreeMap<FamilyId, Family>,
    ) -> Advice<'a, Vec<Vec<Match>>>;

    /// One whole proposal, with any batches, second asking and merge inside it.
    fn propose<'a>(&'a self, brief: Brief<'a>) -> Advice<'a, CostedProposal>;
}

#[derive(Clone, Debug, Default)]
pub struct CostedProposal {
    pub proposal: Proposal,
    pub budget: BudgetReport,
}

/// Keeps replies by the hash of their request, so that a resumed run pays for nothing twice.
/// A store that fails only costs another call, so its methods cannot fail.
pub trait ReplyStore: Send + Sync {
    fn get(&self, key: &str) -> Option<String>;
    fn put(&self, key: &str, reply: &str);
}

/// No message holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AdvisorError {
    #[error("the LLM at {host} is unreachable: {cause}")]
    Unreachable { host: String, cause: String },
    #[error("the LLM at {host} refused the request: {cause}")]
    Refused { host: String, cause: String },
    #[error("the LLM's reply cannot be used: {0}")]
    BadReply(String),
}
