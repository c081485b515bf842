//! What the advisor says a family means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::concern::Concern;

/// All that the advisor says on being shown a family.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub description: Description,
    pub concerns: Vec<Concern>,
}

impl From<Description> for Account {
    fn from(description: Description) -> Self {
        Self { description, concerns: Vec::new() }
    }
}

/// What a family means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// A few words that name the family on screen.
    pub label: String,
    pub meaning: String,
    pub tags: Vec<String>,
    /// By column name. A column that the advisor omitted stays undescribed.
    pub columns: BTreeMap<String, ColumnNote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnNote {
    pub role: ColumnRole,
    pub meaning: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnRole {
    Identifier,
    Label,
    Measure,
    Temporal,
    Note,
}

impl ColumnRole {
    pub fn word(self) -> &'static str {
        match self {
            Self::Identifier => "identifier",
            Self::Label => "label",
            Self::Measure => "measure",
            Self::Temporal => "temporal",
            Self::Note => "note",
        }
    }
}

/// A description, with who wrote it and the family's forecast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Described {
    pub description: Description,
    /// Which advisor wrote the description.
    pub advisor: String,
    pub forecast: Forecast,
}

/// Whether a family's measures could be forecast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Forecast {
    Ready { column: String, points: usize, cadence: String },
    NotReady { reason: String },
}
