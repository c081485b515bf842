//! When a reader gives a table another family, what was decided for the old one follows it.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::{Succession, holder};
use crate::model::expand;
use crate::model::family::{Families, Family};
use crate::model::ids::FamilyId;
use crate::model::names::normalise;
use crate::model::ontology::{Mapping, Ontology, Placement};
use crate::model::review::{Extras, SpreadChoice};
use crate::model::shaping::Shaping;

/// A family that holds what another did.
#[derive(Clone, Debug, PartialEq)]
pub struct Heir {
    pub family: FamilyId,
    pub of: FamilyId,
    /// Its columns, to those of the other.
    columns: Mapping,
}

/// The heirs that a rereading shows, and then those whose printed headers are those of a family
/// that only an `older` reader has made.
pub fn find(
    successions: &[Succession],
    ontology: &Ontology,
    families: &Families,
    older: &BTreeSet<FamilyId>,
) -> Vec<Heir> {
    let by_place = successions.iter().flat_map(Succession::pairs).filter(|(old, new)| {
        families.get(&old.family).is_some_and(|old| new.columns.len() * 2 > old.columns.len())
    });
    let by_place = by_place.map(|(old, new)| Heir {
        family: new.topic.as_ref().map_or(new.family.clone(), |topic| new.family.with_topic(topic)),
        of: holder(ontology, &old.family, &old.topic),
        columns: new.columns.clone(),
    });
    if older.is_empty() {
        return by_place.collect();
    }
    let headed = families.values().filter(|of| !of.headerless && of.id.part().is_none());
    let (old, new): (Vec<_>, Vec<_>) = headed.partition(|family| older.contains(&family.id));
    let old = old.into_iter().into_group_map_by(|family| headers(family));
    let by_headers = new.into_iter().flat_map(|family| {
        old.get(&headers(family)).into_iter().flatten().map(|old| Heir {
            family: family.id.clone(),
            of: old.id.clone(),
            columns: pair_by_header(old, family),
        })
    });
    by_place.chain(by_headers).collect()
}

/// Sorted. A column such as `grade_key`, which is made from `grade`, prints no header of its own.
fn headers(family: &Family) -> Vec<String> {
    let printed = family.columns.iter().filter(|column| family.lead_of(column).is_none());
    printed.map(|column| normalise(&column.header)).sorted().collect()
}

/// Columns under one header, such as a label and its key, pair by name and then in order.
fn pair_by_header(old: &Family, new: &Family) -> Mapping {
    let is_in = |family: &Family, name: &str, header: &str| {
        family.column(name).is_some_and(|column| normalise(&column.header) == header)
    };
    let mut free: HashMap<String, Vec<&str>> = HashMap::new();
    for column in old.columns.iter().rev() {
        let header = normalise(&column.header);
        if !is_in(new, &column.name, &header) {
            free.entry(header).or_default().push(&column.name);
        }
    }
    let pairs = new.columns.iter().filter_map(|column| {
        let header = normalise(&column.header);
        let partner = if is_in(old, &column.name, &header) {
            &column.name
        } else {
            free.get_mut(&header)?.pop()?
        };
        Some((column.name.clone(), partner.to_owned()))
    });
    pairs.collect()
}

impl Heir {
    /// Takes the other's place in a view, or whatever place a steward gave it, with its pin. Renames
    /// and aliases are the ObjectType's, and so follow too. Returns false if there is nothing to
    /// take, or it has a placement of its own.
    pub fn inherit(&self, ontology: &mut Ontology, families: &Families) -> bool {
        let family =
            families.get(&self.family).filter(|_| !ontology.placements.contains_key(&self.family));
        let pinned = ontology.pinned.contains(&self.of);
        let placement = family.and_then(|family| match ontology.placements.get(&self.of)? {
            backing @ Placement::Backing { .. } => self.adapt(backing, ontology, family),
            other => pinned.then(|| other.clone()),
        });
        let (Some(family), Some(placement)) = (family, placement) else { return false };
        ontology.place(family, placement);
        ontology.pinned.extend(pinned.then(|| family.id.clone()));
        true
    }

    /// Its columns pair with the other's of the same names.
    pub fn by_name(family: &Family, of: FamilyId) -> Self {
        let columns = family.names().map(|name| (name.to_owned(), name.to_owned())).collect();
        Self { family: family.id.clone(), of, columns }
    }

    /// The other's placement, for the columns of `family`.
    pub fn adapt(
        &self,
        placement: &Placement,
        ontology: &Ontology,
        family: &Family,
    ) -> Option<Placement> {
        let Placement::Backing { object_type, mapping, shaping } = placement else {
            return Some(placement.clone());
        };
        let fed = self
            .columns
            .iter()
            .filter_map(|(new, old)| Some((new.clone(), mapping.get(old)?.clone())));
        let choice = (object_type.as_str(), &fed.collect(), &self.extras(mapping, shaping));
        expand::reassign(ontology, &[], family, choice, None).ok()
    }

    /// The other's spread and sources, as a steward would ask for them.
    fn extras(&self, mapping: &Mapping, shaping: &Shaping) -> Extras {
        let spread = shaping.spread.as_ref().and_then(|spread| {
            let block = self.columns.iter().filter(|(_, old)| spread.takes(old));
            Some(SpreadChoice {
                columns: Some(block.map(|(new, _)| new.clone()).collect_vec())
                    .filter(|all| !all.is_empty())?,
                label: mapping.get(&spread.label)?.clone(),
                amount: mapping.get(&spread.amount)?.clone(),
            })
        });
        let sources = shaping.sources.iter();
        let sources =
            sources.filter_map(|(made, source)| Some((mapping.get(made)?.clone(), source.clone())));
        Extras { selection: None, spread, sources: sources.collect() }
    }
}
