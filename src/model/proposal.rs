//! What an advisor is asked to model, and what it proposes.

use std::collections::BTreeMap;

use super::context::Fact;
use super::family::{ColumnRef, Family};
use super::ids::FamilyId;
use super::matches::Match;
use super::ontology::{Link, Ontology, RawReason};
use super::selection::Selection;
use super::shaping::Shaping;
use super::value::TypeChoice;

/// The input of one proposal.
#[derive(Clone, Copy, Debug)]
pub struct Brief<'a> {
    /// The families to place, in fingerprint order. Only an LLM is given any that is headerless, or
    /// that the ontology has in a view.
    pub novel: &'a [&'a Family],
    /// Every family and part, those that the ontology has placed among them.
    pub families: &'a BTreeMap<FamilyId, Family>,
    pub matches: &'a [Match],
    pub ontology: &'a Ontology,
    pub specimens: &'a Specimens,
}

pub type Specimens = BTreeMap<FamilyId, Specimen>;

/// What a family's statistics do not show: its first document, and its first rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Specimen {
    pub title: Option<String>,
    pub facts: Vec<Fact>,
    /// In the order of the family's columns.
    pub rows: Vec<Vec<String>>,
}

/// An advisor names families; code expands them into tables and mappings. A novel family that is
/// named nowhere becomes raw-only, and a placed one stays where it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proposal {
    pub object_types: Vec<ProposedType>,
    pub raw_only: Vec<(FamilyId, RawReason)>,
    pub links: Vec<Link>,
    /// Amounts that got a property of their own, each with the like header of another property.
    pub kept_apart: Vec<(ColumnRef, String)>,
    /// For the families whose columns it names as they are once shaped.
    pub shapings: BTreeMap<FamilyId, Shaping>,
    /// The parts that it makes of families, by their ids.
    pub selections: BTreeMap<FamilyId, Selection>,
}

/// A new ObjectType, or additions to the one that has this name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProposedType {
    pub name: String,
    pub description: String,
    pub backing_families: Vec<FamilyId>,
    /// In the order that the view should have. It may be incomplete: a column that is not listed
    /// follows its namesakes, then its matches, and else becomes a property of its own.
    pub properties: Vec<ProposedProperty>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProposedProperty {
    pub name: String,
    pub description: String,
    /// For a new property, in place of the type that its values suggest.
    pub value_type: Option<TypeChoice>,
    pub columns: Vec<ColumnRef>,
}
