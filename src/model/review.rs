//! Parked changes, and what stewards decide.

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::correction::{Correction, Lapse};
use super::drift::Drift;
use super::ids::{DecisionId, DocumentId, FamilyId, FindingId, ItemId, LoadSeq, Version};
use super::ontology::Mapping;
use super::printout::{Pointer, Spot};
use super::selection::Selection;
use super::shaping::ValueSource;
use super::value::TypeChoice;
use super::wording::Rewording;

/// An open entry of the review queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: ItemId,
    pub drift: Drift,
    /// The first document that brought the family. The queue is grouped by it.
    pub document: String,
    pub opened_at: DateTime<Utc>,
    pub about: ItemSubject,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemSubject {
    /// Where its family is placed.
    Placement,
    /// A reading, which it holds back.
    Reading(LoadSeq),
    /// A correction that has lapsed in this reading.
    Lapse(LoadSeq, Box<Lapse>),
    /// Some values, and what accepting would do to them. Its family is only one that has them.
    Wordings(Rewording),
}

impl Item {
    pub fn is_of_placement(&self) -> bool {
        self.about == ItemSubject::Placement
    }

    pub fn lapse(&self) -> Option<&Lapse> {
        match &self.about {
            ItemSubject::Lapse(_, lapse) => Some(lapse),
            _ => None,
        }
    }

    pub fn rewording(&self) -> Option<&Rewording> {
        match &self.about {
            ItemSubject::Wordings(rewording) => Some(rewording),
            _ => None,
        }
    }

    /// Where what it is about is printed.
    pub fn source(&self) -> Pointer {
        match self.lapse() {
            Some(lapse) => Pointer::Named(
                self.document.clone(),
                lapse.at.map_or(Spot::Page(lapse.page.unwrap_or(1)), Spot::Cell),
            ),
            None => Pointer::Family(self.drift.family.clone(), Some(self.document.clone())),
        }
    }
}

/// What a steward can do. Each is logged and can be undone, and all but a dismissal mint a version.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Settle {
        item: ItemId,
        verdict: Settlement,
    },
    /// Makes any family raw-only, or some of its tables.
    Retire {
        family: FamilyId,
        #[serde(skip_serializing_if = "Option::is_none")]
        selection: Option<Selection>,
    },
    /// A new name creates that ObjectType. Columns that `mapping` omits go where they fit best.
    /// For a headerless family, this is how its columns are named.
    Reassign {
        family: FamilyId,
        to: String,
        mapping: Mapping,
        #[serde(skip_serializing_if = "Extras::is_none")]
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
    /// Accepts what an advisor says some wordings stand for.
    Reword(Rewording),
    Dismiss {
        finding: FindingId,
    },
    /// Has a document read otherwise. A round mints its version, once the new reading is loaded.
    Correct {
        document: DocumentId,
        correction: Correction,
    },
    MergeTypes {
        from: String,
        into: String,
    },
    MergeProperties {
        object_type: String,
        from: String,
        into: String,
    },
    Retype {
        object_type: String,
        property: String,
        to: TypeChoice,
    },
    /// Makes every family of an ObjectType raw-only.
    RetireType {
        name: String,
    },
    /// Gives a property, which may be new, a source for all the rows that have no value for it.
    Fill {
        object_type: String,
        property: String,
        source: Option<ValueSource>,
    },
}

/// What a reassignment may ask for besides a mapping.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Extras {
    /// Only these of the family's tables.
    pub selection: Option<Selection>,
    pub spread: Option<SpreadChoice>,
    /// By property.
    pub sources: BTreeMap<String, ValueSource>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpreadChoice {
    pub columns: Vec<String>,
    /// The properties for the columns' headers, and for their cells.
    pub label: String,
    pub amount: String,
}

impl Action {
    /// Its correction, if that is of a table and so must be tried on its document first.
    pub fn to_try(&self) -> Option<(&DocumentId, &Correction)> {
        match self {
            Self::Correct { correction: Correction::Fact { .. }, .. } => None,
            Self::Correct { document, correction } => Some((document, correction)),
            _ => None,
        }
    }

    /// The tables that it takes out of a family, with that family.
    pub fn selection(&self) -> Option<(&FamilyId, &Selection)> {
        match self {
            Self::Retire { family, selection }
            | Self::Reassign { family, extras: Extras { selection, .. }, .. } => {
                Some((family, selection.as_ref()?))
            }
            _ => None,
        }
    }
}

impl Extras {
    fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    pub id: DecisionId,
    pub action: Action,
    /// The family whose placement it set, and the item that it settled.
    pub family: Option<FamilyId>,
    pub item: Option<ItemId>,
    /// One line for people.
    pub summary: String,
    pub who: String,
    pub at: DateTime<Utc>,
    pub note: String,
    /// The version that it minted, or for a dismissal the one that was active. It is 0 while a
    /// correction is on its way into one.
    pub version: Version,
    pub undone: bool,
}

impl Decision {
    pub fn is_dismissal(&self) -> bool {
        matches!(self.action, Action::Dismiss { .. })
    }

    /// Whether the warehouse, which is at version `published`, has yet to show it.
    pub fn is_waiting(&self, published: Version) -> bool {
        !self.is_dismissal() && (self.version > published || self.version == Version::default())
    }
}
