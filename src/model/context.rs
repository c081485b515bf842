//! What a table's titles and headers say of its amounts, and what a document says of itself.
//!
//! A row's context is stored beside its cells and is no column of its table, so it changes no
//! family. Views draw properties from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The facts that `_documents` has columns for.
pub const PARTY: &str = "party";
pub const VALID_FROM: &str = "valid_from";
pub const VALID_TO: &str = "valid_to";
pub const DATED_FACTS: [&str; 2] = [VALID_FROM, VALID_TO];

/// Something that must be known of an amount before it is compared with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Per,
    Currency,
    Scale,
}

impl Aspect {
    pub const ALL: [Self; 3] = [Self::Per, Self::Currency, Self::Scale];

    /// Also its key in a context, where it holds for all of the row's amounts.
    pub fn word(self) -> &'static str {
        match self {
            Self::Per => "per",
            Self::Currency => "currency",
            Self::Scale => "scale",
        }
    }

    /// `rate_per`, for the column or property `rate`.
    pub fn of(self, amount: &str) -> String {
        format!("{amount}_{}", self.word())
    }
}

/// What holds for one row, by key.
pub type Context = BTreeMap<String, String>;

/// Each row's [`Context`], as JSON. Few differ, so a long table pays for one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contexts {
    distinct: Vec<String>,
    /// Positions in `distinct`. The rows past its end have the first.
    rows: Vec<u32>,
}

impl Contexts {
    /// The stored form of a context. One that says nothing is empty.
    pub fn text(context: &Context) -> String {
        serde_json::to_string(context).ok().filter(|_| !context.is_empty()).unwrap_or_default()
    }

    /// Rows come in order, and any that is skipped is like the first.
    pub fn set(&mut self, row: usize, text: &str) {
        let position = self.distinct.iter().position(|known| known == text).unwrap_or_else(|| {
            self.distinct.push(text.to_owned());
            self.distinct.len() - 1
        });
        if position > 0 {
            self.rows.resize(row, 0);
            self.rows.push(position as u32);
        }
    }

    pub fn get(&self, row: usize) -> &str {
        let position = self.rows.get(row).map_or(0, |&position| position as usize);
        self.distinct.get(position).map_or("", String::as_str)
    }

    pub fn distinct(&self) -> impl Iterator<Item = Context> {
        self.distinct.iter().filter_map(|text| serde_json::from_str(text).ok())
    }

    /// Adds nothing where nothing is said, so such a table's digest is that of its cells alone.
    pub fn hash_into(&self, hasher: &mut blake3::Hasher) {
        for text in &self.distinct {
            hasher.update(text.as_bytes());
        }
        for position in &self.rows {
            hasher.update(&position.to_le_bytes());
        }
    }
}

/// Something that a document states about itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    /// Normalised as a column's is.
    pub name: String,
    /// Canonical text.
    pub value: String,
    /// None if a steward set it.
    pub page: Option<u32>,
    pub origin: FactOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FactOrigin {
    /// `Invoice number: A-1042`.
    Field,
    /// The title pages of a contract.
    Cover,
    /// A sentence such as `This agreement expires on 30 June 2025`.
    Clause,
    Steward,
}
