//! One version's model: its ObjectTypes, and where each family stands.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::context::Aspect;
use super::family::{Families, Family, FamilyColumn};
use super::ids::FamilyId;
use super::selection::Selection;
use super::shaping::{Shaping, ValueSource};
use super::value::ValueType;

/// Column name to property name, once the family is shaped. No two columns share a property.
pub type Mapping = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ontology {
    /// By name, which is in `UpperCamelCase`.
    pub object_types: BTreeMap<String, ObjectType>,
    /// Sorted.
    pub links: Vec<Link>,
    /// Of families, and of the parts that stand apart from theirs.
    pub placements: BTreeMap<FamilyId, Placement>,
    /// The tables of each part that a steward chose.
    pub selections: BTreeMap<FamilyId, Selection>,
    /// The close calls about each family's columns, until a steward places it.
    pub unreviewed: BTreeMap<FamilyId, BTreeMap<String, CloseCall>>,
    /// Families that a steward has placed. No advisor moves them.
    pub pinned: BTreeSet<FamilyId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectType {
    pub description: String,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Property {
    pub name: String,
    pub value_type: ValueType,
    pub description: String,
    /// Label values that the view shows as others.
    pub aliases: BTreeMap<String, String>,
    /// What the rows' contexts give it, where no column does.
    pub stated: Option<Stated>,
    /// What a steward has it take where nothing else gives it a value.
    pub source: Option<ValueSource>,
    pub implied: Option<Implied>,
}

/// What a property takes, in place of its own value, where another has one of some wordings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Implied {
    /// The other property.
    pub by: String,
    /// Canonical text, by wording.
    pub values: BTreeMap<String, String>,
}

/// What was made of a column and another header, where the opposite might be right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CloseCall {
    /// They feed one property, though they share no word or value.
    Renamed(String),
    /// They feed two, though they are much alike and no table has both.
    KeptApart(String),
}

/// A part of a row's context.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stated {
    /// Of the amount in another property.
    Amount { property: String, aspect: Aspect },
    /// Of the whole row, by its key.
    Row(String),
}

/// Two ObjectTypes can be joined on these properties.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    Backing {
        object_type: String,
        mapping: Mapping,
        shaping: Shaping,
    },
    /// A new family that waits for a steward, and is readable raw meanwhile.
    Parked,
    RawOnly(RawReason),
}

/// Why a family is in no governed view.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// Each of its tables is in a part.
    Parted,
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
            Self::Parted => "its tables are placed by their titles",
        }
    }
}

impl Placement {
    /// In an ObjectType, with its columns as they are.
    #[cfg(test)]
    pub fn unshaped(object_type: &str, mapping: Mapping) -> Self {
        Self::Backing { object_type: object_type.to_owned(), mapping, shaping: Shaping::default() }
    }

    pub fn shaping(&self) -> Option<&Shaping> {
        match self {
            Self::Backing { shaping, .. } => Some(shaping),
            Self::Parked | Self::RawOnly(_) => None,
        }
    }

    /// The family with the columns that the mapping sees.
    pub fn shaped<'f>(&self, family: &'f Family) -> Cow<'f, Family> {
        self.shaping().map_or(Cow::Borrowed(family), |shaping| shaping.apply(family))
    }

    /// The property that has a raw column's values.
    pub fn property_of(&self, column: &str) -> Option<&String> {
        let spread = self.shaping()?.spread.as_ref().filter(|spread| spread.takes(column));
        self.backing()?.1.get(spread.map_or(column, |spread| &spread.amount))
    }

    /// The ObjectType that it backs, and how.
    pub fn backing(&self) -> Option<(&str, &Mapping)> {
        match self {
            Self::Backing { object_type, mapping, .. } => Some((object_type, mapping)),
            Self::Parked | Self::RawOnly(_) => None,
        }
    }
}

impl ObjectType {
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }
}

/// A family as it feeds an ObjectType.
pub type Supplier<'a> = (Cow<'a, Family>, &'a Mapping);

/// The columns that feed a property, each with its family.
pub fn feeds<'a>(
    suppliers: &'a [Supplier<'_>],
    property: &'a str,
) -> impl Iterator<Item = (&'a Family, &'a FamilyColumn)> + Clone {
    suppliers.iter().filter_map(move |(family, mapping)| {
        let (column, _) = mapping.iter().find(|(_, fed)| *fed == property)?;
        Some((&**family, family.column(column)?))
    })
}

impl Ontology {
    /// Those of `families` that are behind an ObjectType, shaped.
    pub fn suppliers<'a>(&'a self, name: &'a str, families: &'a Families) -> Vec<Supplier<'a>> {
        let supplier =
            |(id, mapping)| Some((self.placements[id].shaped(families.get(id)?), mapping));
        self.backing(name).filter_map(supplier).collect()
    }

    /// Whether a family is in a view, or waits for a steward to put it in one.
    pub fn stands(&self, family: &FamilyId) -> bool {
        matches!(self.placements.get(family), Some(Placement::Backing { .. } | Placement::Parked))
    }

    /// Whether an ObjectType's view has `_column`.
    pub fn spreads(&self, name: &str) -> bool {
        let mut shapings = self.backing(name).filter_map(|(id, _)| self.placements[id].shaping());
        shapings.any(|shaping| shaping.spread.is_some())
    }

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
