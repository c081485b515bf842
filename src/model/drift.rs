//! The changes that the gates hold back.

use serde::Serialize;

use super::ids::FamilyId;
use super::ontology::Placement;

/// The kind of change that the gate held back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    /// What a steward corrected is no longer printed as it was.
    Lapsed,
    /// Rows that a view has now would show another label or period.
    Reworded,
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
            Self::Lapsed => "lapsed",
            Self::Reworded => "reworded",
        }
    }
}

/// A change that would disturb those who query the views.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    pub family: FamilyId,
    pub kind: DriftKind,
    pub reason: String,
    /// Where accepting would put the family.
    pub proposed: Placement,
}
