//! Parked changes, and what stewards decide.

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::ids::{FamilyId, FindingId, ItemId, LoadSeq, Version};
use super::ontology::{Mapping, Placement};
use super::part::Selection;
use super::shaping::Source;

/// The kind of change that the gate held back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DriftKind {
    /// A new family calls a property by a name that no other does.
    Renamed,
    /// A new family lacks a column of each of the ObjectType's families.
    Missing,
    /// A new family holds another kind of value in a property.
    Retyped,
    Moved,
    Retired,
    /// A column of a modelled family would feed another property.
    Remapped,
    /// Another reading of a document would take rows from the views, or change their values.
    Reread,
}

impl DriftKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Renamed => "renamed",
            Self::Missing => "missing",
            Self::Retyped => "retyped",
            Self::Moved => "moved",
            Self::Retired => "retired",
            Self::Remapped => "remapped",
            Self::Reread => "reread",
        }
    }
}

/// A change that would disturb those who query the views.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drift {
    pub family: FamilyId,
    pub kind: DriftKind,
    pub reason: String,
    /// Where accepting would put the family.
    pub proposed: Placement,
}

/// An open entry of the review queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: ItemId,
    pub drift: Drift,
    /// The first document that brought the family. The queue is grouped by it.
    pub document: String,
    pub opened_at: DateTime<Utc>,
    /// The reading that it holds back, if it is about that and not about its family's placement.
    pub reading: Option<LoadSeq>,
}

/// What a steward can do. Each is logged and can be undone, and all but a dismissal mint a version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Settle {
        item: ItemId,
        verdict: Settlement,
    },
    /// Makes any family raw-only.
    Retire {
        family: FamilyId,
    },
    /// A new name creates that ObjectType. Columns that `mapping` omits go where they fit best.
    /// For a headerless family, this is how its columns are named.
    Reassign {
        family: FamilyId,
        to: String,
        mapping: Mapping,
        #[serde(default, skip_serializing_if = "Extras::is_none")]
        extras: Extras,
    },
    RenameType {
        from: String,
        to: String,
    },
    RenameProperty {
        object_type: String,
        from: String,
        to: String,
    },
    /// Shows one value of a text property as another. An empty `to` removes the alias.
    Alias {
        object_type: String,
        property: String,
        from: String,
        to: String,
    },
    Dismiss {
        finding: FindingId,
    },
}

/// What a reassignment may ask for besides a mapping.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Extras {
    /// Only these of the family's tables.
    pub selection: Option<Selection>,
    pub spread: Option<SpreadChoice>,
    /// By property.
    pub sources: BTreeMap<String, Source>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpreadChoice {
    pub columns: Vec<String>,
    /// The properties for the columns' headers, and for their cells.
    pub label: String,
    pub amount: String,
}

impl Extras {
    fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settlement {
    Accept,
    Retire,
    Keep,
}

impl fmt::Display for Settlement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Accept => "accept",
            Self::Retire => "retire",
            Self::Keep => "keep",
        })
    }
}

/// An entry of the decision log.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision {
    pub id: i64,
    pub action: Action,
    /// The family whose placement it set, and the item that it settled.
    pub family: Option<FamilyId>,
    pub item: Option<ItemId>,
    /// One line for people.
    pub summary: String,
    pub who: String,
    pub at: DateTime<Utc>,
    pub note: String,
    /// The version that it minted, or for a dismissal the one that was active.
    pub version: Version,
    pub undone: bool,
}

impl Decision {
    pub fn is_dismissal(&self) -> bool {
        matches!(self.action, Action::Dismiss { .. })
    }

    /// Whether the warehouse, which is at version `published`, has yet to show it.
    pub fn is_waiting(&self, published: Version) -> bool {
        !self.is_dismissal() && self.version > published
    }
}
