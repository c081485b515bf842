//! The token cost of one synthesis.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BudgetReport {
    /// The most tokens allowed in one prompt.
    pub budget: u64,
    /// The model's own limit.
    pub ceiling: u64,
    /// False under rules, when the sizes are what an LLM would have been sent.
    pub sent: bool,
    pub prompts: Vec<PromptSize>,
    /// What one prompt that lists every table would have cost.
    pub per_table_tokens: u64,
}

/// One prompt's estimated tokens, by section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PromptSize {
    /// It merges the batches' ObjectTypes, whose summaries count as its `families`.
    pub merge: bool,
    /// How many families, or summaries, it lists.
    pub items: usize,
    pub instructions: u64,
    pub ontology: u64,
    pub families: u64,
    pub matches: u64,
    /// What the server counted.
    pub reported: Option<u64>,
}

impl PromptSize {
    pub fn estimated(&self) -> u64 {
        self.instructions + self.ontology + self.families + self.matches
    }
}

impl BudgetReport {
    /// The largest prompt, by the server's count where that is higher.
    pub fn largest(&self) -> u64 {
        let tokens = |prompt: &PromptSize| prompt.estimated().max(prompt.reported.unwrap_or(0));
        self.prompts.iter().map(tokens).max().unwrap_or(0)
    }
}
