//! What an LLM is sent, and what that costs in tokens. Nothing here does I/O.
//!
//! The instructions are the Markdown files beside this one. Text from documents goes only into
//! the other message, quoted and on one line.

pub mod confirm;
pub mod describe;
#[cfg(test)]
pub mod fixtures;
mod listing;
pub mod merge;
mod ontology;
pub mod propose;
pub mod sketch;
pub mod tokens;
pub mod values;

pub use self::propose::estimate;
use crate::config::TokenLimits;

/// The chat template and the reply's schema, which servers count as part of the prompt.
const FRAMING_TOKENS: u64 = 300;

/// The things that an LLM is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LlmTask {
    Describe,
    Confirm,
    Propose,
    Merge,
    Values,
}

impl LlmTask {
    /// The name of its reply's schema.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Describe => "describe",
            Self::Confirm => "confirm",
            Self::Propose => "propose",
            Self::Merge => "merge",
            Self::Values => "values",
        }
    }

    pub fn instructions(self) -> &'static str {
        match self {
            Self::Describe => include_str!("describe.md"),
            Self::Confirm => include_str!("confirm.md"),
            Self::Propose => include_str!("propose.md"),
            Self::Merge => include_str!("merge.md"),
            Self::Values => include_str!("values.md"),
        }
    }

    /// The tokens of a prompt with no data.
    fn overhead(self) -> u64 {
        tokens::at_most(self.instructions()) + FRAMING_TOKENS
    }
}

#[derive(Clone, Debug)]
pub struct Prompt {
    pub task: LlmTask,
    pub data: String,
    pub reply: ReplySize,
}

/// How large a complete reply can be. Beyond this, the model is repeating itself.
#[derive(Clone, Copy, Debug)]
pub struct ReplySize {
    pub tokens: u64,
    /// Entries in each of its top-level lists.
    pub outer: usize,
    /// Entries in each list at the second level. Deeper ones may have the greater of the two.
    pub inner: usize,
}

impl Prompt {
    pub fn tokens(&self) -> u64 {
        self.task.overhead() + tokens::at_most(&self.data)
    }

    pub fn fits(&self, room: Room) -> bool {
        self.tokens() <= room.prompt && self.reply.tokens <= room.reply
    }
}

impl AsRef<Self> for Prompt {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// The tokens that one request may plan to use.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub prompt: u64,
    pub reply: u64,
}

impl Room {
    /// A third of a small context is kept for the reply, and a quarter of that is left unplanned
    /// for a model that thinks first.
    pub fn within(limits: TokenLimits) -> Self {
        let kept = limits.reply.min(limits.ceiling / 3);
        Self { prompt: limits.budget.min(limits.ceiling - kept), reply: kept * 3 / 4 }
    }

    /// Room for half the data of a prompt that proved too large.
    pub fn half_of(prompt: &Prompt) -> Self {
        Self {
            prompt: prompt.task.overhead() + tokens::at_most(&prompt.data) / 2,
            reply: prompt.reply.tokens,
        }
    }
}

/// The most tokens that the model could write after `prompt`.
pub fn longest_reply(prompt: &Prompt, limits: TokenLimits) -> u64 {
    limits.ceiling.saturating_sub(prompt.tokens()).min(limits.reply)
}

/// Text that ends in a line break, with its cost. The costs of lines add up.
#[derive(Clone, Debug, Default)]
pub struct PromptText {
    text: String,
    tokens: u64,
}

impl PromptText {
    fn one(mut text: String) -> Self {
        text.push('\n');
        Self { tokens: tokens::at_most(&text), text }
    }

    fn push(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.tokens += other.tokens;
    }

    /// Adds `other` if the total stays within `limit`.
    fn push_within(&mut self, other: &Self, limit: u64) -> bool {
        let fits = self.tokens + other.tokens <= limit;
        if fits {
            self.push(other);
        }
        fits
    }
}

/// The position that an id such as `f3` stands for. Short ids cost fewer tokens than hashes, and
/// models copy them more reliably.
fn position(id: &str, prefix: char) -> Option<usize> {
    id.trim().to_ascii_lowercase().strip_prefix(prefix)?.parse::<usize>().ok()?.checked_sub(1)
}
