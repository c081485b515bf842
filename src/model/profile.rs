//! What is read about a novel family in one short hold, and what the advisor then says of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::concern::Concern;
use super::family::Family;

/// All that describing a family needs, so that the warehouse is closed while the advisor thinks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub family: Family,
    /// A few rows of canonical values, in the order of the family's columns.
    pub rows: Vec<Vec<String>>,
    /// The sorted distinct values, up to a cap, of each column that could be temporal.
    pub series: BTreeMap<String, Vec<String>>,
}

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
    pub role: Role,
    pub meaning: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Identifier,
    Label,
    Measure,
    Temporal,
    Note,
}

impl Role {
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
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
