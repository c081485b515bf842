//! The token cost of one proposal.

use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct PromptSize {
    #[serde(flatten)]
    pub subject: Subject,
    /// How many of those it lists. They count as its `families`, whatever they are.
    pub items: usize,
    pub instructions: u64,
    pub ontology: u64,
    pub families: u64,
    pub matches: u64,
    /// What the server counted.
    pub reported: Option<u64>,
}

/// What a prompt is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "Flags")]
pub enum Subject {
    #[default]
    Families,
    /// Those of several batches, which it merges.
    ObjectTypes,
    Wordings,
}

/// A [`Subject`] in the JSON that commands print.
#[derive(Serialize)]
struct Flags {
    merge: bool,
    values: bool,
}

impl From<Subject> for Flags {
    fn from(subject: Subject) -> Self {
        Self { merge: subject == Subject::ObjectTypes, values: subject == Subject::Wordings }
    }
}

impl PromptSize {
    pub fn estimated(&self) -> u64 {
        self.instructions + self.ontology + self.families + self.matches
    }
}

impl BudgetReport {
    /// The prompts that list families.
    pub fn batches(&self) -> impl Iterator<Item = &PromptSize> {
        self.prompts.iter().filter(|prompt| prompt.subject == Subject::Families)
    }

    /// The largest prompt, by the server's count where that is higher.
    pub fn largest(&self) -> u64 {
        let tokens = |prompt: &PromptSize| prompt.estimated().max(prompt.reported.unwrap_or(0));
        self.prompts.iter().map(tokens).max().unwrap_or(0)
    }
}
