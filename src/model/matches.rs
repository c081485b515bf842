//! Groups of family columns that mean the same thing, and the verdicts that are kept about them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::family::ColumnRef;
use super::ids::{MatchId, digest};

pub type Members = BTreeSet<ColumnRef>;

/// A vector per column, from an embeddings endpoint.
pub type Embeddings = BTreeMap<ColumnRef, Vec<f32>>;

impl MatchId {
    pub fn of(members: &Members) -> Self {
        Self(digest(members.iter().flat_map(|member| [&member.family.0, &member.column])))
    }
}

/// Two or more columns, at most one per family, confirmed to mean the same thing.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub members: Members,
    /// What the advisor would call the shared meaning.
    pub name: String,
    /// From 0 to 1.
    pub score: f64,
}

/// A candidate group that the advisor is asked about.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// What earlier verdicts confirmed within the group. Newcomers may join these.
    pub known: Vec<Match>,
    pub newcomers: Members,
}

/// The cached answer about one candidate group. With no matches, the group is unconfirmed.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub group: Members,
    pub matches: Vec<Match>,
}

/// How one round's candidate groups were settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct MatchTally {
    pub groups: usize,
    /// Unchanged, inherited from a larger group, or with nothing in it to ask about.
    pub cached: usize,
    pub asked: usize,
    /// Batches of questions put to the advisor.
    pub calls: usize,
}
