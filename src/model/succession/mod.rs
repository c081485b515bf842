//! The gate for a reading that is to replace another: what it must wait for, and what the views
//! would lose by it.

pub mod heirs;
mod pairing;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use itertools::Itertools;

pub use self::pairing::OldTable;
use super::drift::{Drift, DriftKind};
use super::ids::{FamilyId, LoadSeq};
use super::ontology::{Mapping, Ontology, Placement, RawReason};
use super::selection::Locator;
use super::table::Table;
use super::words::count;

/// Differences that an item quotes.
const EXAMPLES: usize = 3;

/// How a reading differs from an earlier one of the same bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Succession {
    pub before: LoadSeq,
    /// One for each old table that does not come out the same.
    pub fates: Vec<TableFate>,
    /// It differs only by stewards' corrections, which were previewed and so are not parked.
    pub corrects: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableFate {
    pub family: FamilyId,
    pub topic: Option<String>,
    pub rows: u64,
    /// The new tables that are printed where it is.
    pub successors: Vec<Successor>,
    /// Its rows that no successor has, and those that one has with other values.
    pub lost: u64,
    pub changed: u64,
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Successor {
    pub family: FamilyId,
    pub topic: Option<String>,
    /// Each of its columns that pairs with one of the old table's, to that column.
    pub columns: Mapping,
}

/// What has been settled about a succession.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Parked,
    Admitted,
    /// A steward kept the earlier reading.
    Kept,
}

/// A reading that would take the place of others.
#[derive(Clone, Debug)]
pub struct Contender {
    pub families: BTreeSet<FamilyId>,
    /// The families of the readings that it would replace.
    pub before: BTreeSet<FamilyId>,
    pub succession: Option<Succession>,
}

impl Contender {
    pub fn corrects(&self) -> bool {
        self.succession.as_ref().is_some_and(|succession| succession.corrects)
    }

    /// The families that it brings and that have not been let in. It waits while there are any.
    pub fn awaited(&self, ontology: &Ontology) -> BTreeSet<FamilyId> {
        const KEPT: Placement = Placement::RawOnly(RawReason::Kept);
        let was_kept = |family: &FamilyId| {
            let mut pairs = self.succession.iter().flat_map(Succession::pairs);
            pairs.any(|(old, new)| {
                new.family == *family && ontology.placements.get(&old.family) == Some(&KEPT)
            })
        };
        let waits = |family: &&FamilyId| match ontology.placements.get(*family) {
            None | Some(Placement::Parked) => true,
            Some(placement) => *placement == KEPT && !was_kept(family),
        };
        self.families.difference(&self.before).filter(waits).cloned().collect()
    }
}

/// The family, or its part of that topic if that has a place of its own.
fn holder(ontology: &Ontology, family: &FamilyId, topic: &Option<String>) -> FamilyId {
    ontology.holder(&Locator { family: family.clone(), topic: topic.clone(), ..Locator::default() })
}

impl Succession {
    pub fn between(before: LoadSeq, old: &[OldTable], new: &[Table]) -> Self {
        Self { before, fates: pairing::fates(old, new), corrects: false }
    }

    /// Each old table, with each of its successors.
    fn pairs(&self) -> impl Iterator<Item = (&TableFate, &Successor)> {
        self.fates.iter().flat_map(|fate| fate.successors.iter().map(move |new| (fate, new)))
    }

    /// What the views would lose by it, if anything.
    pub fn harm(&self, ontology: &Ontology) -> Option<Drift> {
        let (mut lost, mut changed, mut examples, mut first) = (0, 0, Vec::new(), None);
        for fate in &self.fates {
            let was = ontology.placements.get(&holder(ontology, &fate.family, &fate.topic));
            let Some((was, (name, _))) = was.and_then(|was| Some((was, was.backing()?))) else {
                continue;
            };
            // A parked successor has an item of its own, which says where it would go.
            let now = |new: &Successor| {
                ontology.placements.get(&holder(ontology, &new.family, &new.topic))
            };
            let strays = |new: &&Successor| match now(new) {
                None | Some(Placement::Parked) => false,
                Some(now) => now.backing().is_none_or(|(other, _)| {
                    let moves = |(new, old): (&String, &String)| {
                        was.property_of(old).is_some_and(|fed| now.property_of(new) != Some(fed))
                    };
                    other != name || new.columns.iter().any(moves)
                }),
            };
            if let Some(stray) = fate.successors.iter().find(strays) {
                lost += fate.rows;
                examples.push(format!(
                    "a table of {name} joins family {}, which is placed otherwise",
                    stray.family
                ));
            } else if fate.lost + fate.changed > 0 {
                (lost, changed) = (lost + fate.lost, changed + fate.changed);
                examples.extend(fate.examples.iter().cloned());
            } else {
                continue;
            }
            first.get_or_insert(fate.successors.first().map_or(&fate.family, |new| &new.family));
        }
        let family = first?.clone();
        let effects =
            [("lose", lost), ("change", changed)].into_iter().filter(|(_, rows)| *rows > 0);
        let effects = effects
            .map(|(verb, rows)| format!("{verb} {}", count(rows, "row", "rows")))
            .join(" and ");
        Some(Drift {
            kind: DriftKind::Reread,
            reason: format!(
                "was read again, and the views would {effects}: {}",
                examples.iter().take(EXAMPLES).join("; ")
            ),
            proposed: ontology.placements.get(&family).cloned().unwrap_or(Placement::Parked),
            family,
        })
    }
}
