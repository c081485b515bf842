//! One version's model: its ObjectTypes, and where each family stands.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::ids::FamilyId;
use super::value::ValueType;

/// Column name to property name. No two columns share a property.
pub type Mapping = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ontology {
    /// By name, which is in `UpperCamelCase`.
    pub object_types: BTreeMap<String, ObjectType>,
    /// Sorted.
    pub links: Vec<Link>,
    pub placements: BTreeMap<FamilyId, Placement>,
    /// Families that a steward has placed. No advisor moves them.
    pub pinned: BTreeSet<FamilyId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectType {
    pub description: String,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    pub value_type: ValueType,
    pub description: String,
    /// Label values that the view shows as others.
    pub aliases: BTreeMap<String, String>,
}

/// Two ObjectTypes can be joined on these properties.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    pub from_type: String,
    pub from_property: String,
    pub to_type: String,
    pub to_property: String,
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{} → {}.{}",
            self.from_type, self.from_property, self.to_type, self.to_property
        )
    }
}

/// Where a family's rows show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Backing {
        object_type: String,
        mapping: Mapping,
    },
    /// A new family that waits for a steward, and is readable raw meanwhile.
    Parked,
    RawOnly(RawReason),
}

/// Why a family is in no governed view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RawReason {
    Headerless,
    /// Reconsidered when a second document brings the shape.
    OneOff,
    /// The advisor said nothing of it, twice.
    Omitted,
    /// The advisor gave this reason.
    Advised(String),
    Retired,
    /// A steward kept the model as it was.
    Kept,
}

impl RawReason {
    pub fn explain(&self) -> &str {
        match self {
            Self::Headerless => "its tables have no header; name the columns to model it",
            Self::OneOff => "a one-off table with no measure; a second document would bring it in",
            Self::Omitted => "the advisor proposed nothing for it",
            Self::Advised(reason) => reason,
            Self::Retired => "a steward retired it",
            Self::Kept => "a steward kept it out of the model",
        }
    }
}

impl Placement {
    /// The ObjectType that it backs, and how.
    pub fn backing(&self) -> Option<(&str, &Mapping)> {
        match self {
            Self::Backing { object_type, mapping } => Some((object_type, mapping)),
            Self::Parked | Self::RawOnly(_) => None,
        }
    }
}

impl ObjectType {
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }
}

impl Ontology {
    /// The families behind an ObjectType, in fingerprint order.
    pub fn backing<'a>(
        &'a self,
        name: &'a str,
    ) -> impl Iterator<Item = (&'a FamilyId, &'a Mapping)> + Clone {
        self.placements.iter().filter_map(move |(family, placement)| {
            let (object_type, mapping) = placement.backing()?;
            (object_type == name).then_some((family, mapping))
        })
    }
}
