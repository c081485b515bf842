//! The advisor that asks an LLM, through any OpenAI-compatible server.
//!
//! `http` delivers requests, `chat` turns a prompt into a validated reply, and a file for each
//! task turns replies into the model's own types, ignoring whatever they name that was not asked.

mod builder;
mod chat;
mod confirm;
mod describe;
mod dialect;
mod embed;
mod http;
mod json;
mod merge;
#[cfg(test)]
mod mock;
mod probe;
mod propose;
mod rejection;
mod shape;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;

use self::chat::Chat;
pub use self::embed::Embedder;
use super::{Advice, Advisor, AdvisorError, CostedProposal, ReplyStore};
use crate::config::{Endpoint, TokenLimits};
use crate::matching::Reach;
use crate::model::budget::PromptSize;
use crate::model::description::Account;
use crate::model::family::Family;
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Question};
use crate::model::names::normalise;
use crate::model::proposal::Brief;
use crate::model::snapshot::Snapshot;
use crate::model::wording::{Suggestion, Wordings};
use crate::model::words::one_line;

#[derive(Debug)]
pub struct Llm {
    chat: Chat,
}

impl Llm {
    /// Opens no connection.
    pub fn new(
        endpoint: Endpoint,
        limits: TokenLimits,
        replies: Arc<dyn ReplyStore>,
    ) -> Result<Self, AdvisorError> {
        Ok(Self { chat: Chat::new(endpoint, limits, replies)? })
    }

    /// Checks the address, the key, the model, its context and its replies. Returns what it took.
    pub async fn probe(&self) -> Result<String, AdvisorError> {
        probe::probe(&self.chat).await
    }

    /// What the new wordings of these lists stand for, and the sizes of the prompts that asked.
    pub async fn values(
        &self,
        lists: &[Wordings],
    ) -> Result<(Vec<Suggestion>, Vec<PromptSize>), AdvisorError> {
        values::values(&self.chat, lists).await
    }
}

impl Advisor for Llm {
    fn name(&self) -> String {
        format!("llm:{}", self.chat.model())
    }

    fn reach(&self) -> Reach {
        Reach::Shown
    }

    fn describe<'a>(&'a self, snapshots: &'a [Snapshot]) -> Advice<'a, Vec<Account>> {
        describe::describe(&self.chat, snapshots).boxed()
    }

    fn confirm<'a>(
        &'a self,
        questions: &'a [Question],
        families: &'a BTreeMap<FamilyId, Family>,
    ) -> Advice<'a, Vec<Vec<Match>>> {
        confirm::confirm(&self.chat, questions, families).boxed()
    }

    fn propose<'a>(&'a self, brief: Brief<'a>) -> Advice<'a, CostedProposal> {
        propose::propose(&self.chat, brief).boxed()
    }
}

/// The longest text kept from a server: more than any schema allows, and little enough to show.
const MAX_TEXT_CHARS: usize = 300;

/// A server's text as the name of a property or a match. It may be empty.
fn snake_name(text: &str) -> String {
    normalise(&short_line(text))
}

/// A server's text as one line of bounded length with no control characters.
fn short_line(text: &str) -> String {
    one_line(text).chars().take(MAX_TEXT_CHARS).collect()
}
