//! What an advisor is asked in synthesis, and what it answers.

use std::collections::BTreeMap;

use super::family::{ColumnRef, Family};
use super::ids::FamilyId;
use super::matches::Match;
use super::ontology::{Link, Ontology, RawReason};
use super::shaping::Shaping;

/// The input of one synthesis.
#[derive(Clone, Copy, Debug)]
pub struct Brief<'a> {
    /// The families to place, in fingerprint order. None is headerless.
    pub novel: &'a [&'a Family],
    /// Every family and part, those that the ontology has placed among them.
    pub families: &'a BTreeMap<FamilyId, Family>,
    pub matches: &'a [Match],
    pub ontology: &'a Ontology,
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
    pub columns: Vec<ColumnRef>,
}
