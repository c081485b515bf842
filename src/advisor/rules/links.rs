//! Finds the keys that ObjectTypes can be joined on.

use std::cmp::Reverse;

use itertools::Itertools;

use super::concept::Concept;
use super::slot::Slot;
use crate::matching::Index;
use crate::model::description::ColumnRole;
use crate::model::family::ColumnRef;
use crate::model::ontology::Link;
use crate::model::proposal::ProposedType;
use crate::model::stats::ColumnStats;

/// The keys, found through an index, that each one is compared with in full.
const SHORTLIST: usize = 8;
/// Fewer distinct values make a flag or a category rather than a key.
const FEWEST_VALUES: u64 = 4;
/// A join is worth naming when this share of the values is on both sides,
const LEAST_OVERLAP: f64 = 0.4;
/// and the names are this much alike.
const LEAST_NAME: f64 = 0.6;
/// The share of distinct values at which a column identifies its rows.
const UNIQUE: f64 = 0.9;

struct LinkEnd<'a> {
    object_type: &'a str,
    property: &'a str,
    slot: &'a Slot<'a>,
    /// A label that has a key is joined through that.
    values: &'a ColumnStats,
}

/// Links each key to the one place that knows it best: where it is unique, or else where it has
/// the most values. `types` holds each concept as an ObjectType.
pub fn links(concepts: &[Concept], types: &[ProposedType]) -> Vec<Link> {
    let ends = concepts.iter().zip(types).flat_map(|(concept, proposed)| {
        concept.slots.iter().filter_map(|slot| {
            let keys = slot.companions.get("_key");
            let (columns, values) =
                keys.map_or((&slot.columns, &slot.stats), |of| (&of.columns, &of.stats));
            let (family, column) = columns.first()?;
            let has = |of: &ColumnRef| of.family == family.id && of.column == column.name;
            let property =
                proposed.properties.iter().find(|of| of.columns.first().is_some_and(has))?;
            Some(LinkEnd { object_type: &proposed.name, property: &property.name, slot, values })
        })
    });
    let ends =
        ends.filter(LinkEnd::is_key).sorted_by_key(|end| Reverse(end.authority())).collect_vec();
    let index = Index::new(ends.iter().map(|end| end.slot.signature.keys()));
    let link = |(position, from): (usize, &LinkEnd)| {
        let better = index.neighbours(position).filter(|other| *other < position).take(SHORTLIST);
        let to = &ends[better.filter(|other| from.joins(&ends[*other])).min()?];
        Some(Link {
            from_type: from.object_type.to_owned(),
            from_property: from.property.to_owned(),
            to_type: to.object_type.to_owned(),
            to_property: to.property.to_owned(),
        })
    };
    ends.iter().enumerate().filter_map(link).sorted().collect()
}

impl LinkEnd<'_> {
    fn is_key(&self) -> bool {
        matches!(self.slot.role, ColumnRole::Identifier | ColumnRole::Label)
            && (!self.slot.is_unheaded || self.slot.keys().is_some())
            && self.values.sample.distinct() >= FEWEST_VALUES
    }

    fn authority(&self) -> (bool, u64) {
        let unique = self.slot.keys().is_none() && self.slot.signature.content.variety >= UNIQUE;
        (unique, self.values.sample.distinct())
    }

    fn joins(&self, other: &Self) -> bool {
        let (mine, theirs) = (&self.slot.signature, &other.slot.signature);
        let evidence = mine.compare(theirs);
        let both_keys = self.slot.keys().and(other.slot.keys()).is_some();
        self.object_type != other.object_type
            && mine.content.kind == theirs.content.kind
            && (both_keys || evidence.name >= LEAST_NAME)
            && self.values.sample.share_in(&other.values.sample) >= LEAST_OVERLAP
    }
}
