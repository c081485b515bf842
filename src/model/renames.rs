//! Headers that were made one property with no review, though nothing shows them to be one.

use std::borrow::Cow;
use std::collections::HashSet;

use itertools::Itertools;

use super::family::{Families, Family, FamilyColumn};
use super::headers::{is_placeholder, undated_words};
use super::ids::FamilyId;
use super::names::normalise;
use super::ontology::{CloseCall, Ontology};
use crate::vocabulary::{Term, senses, spelt_out};

/// A shorter word begins too many others to be the short form of one.
const SHORTEST_PREFIX: usize = 3;

impl Ontology {
    /// Notes the columns of the newly `placed` families that share neither a word nor a value with
    /// the best attested column of their property.
    pub(super) fn note_weak_renames(&mut self, placed: &HashSet<FamilyId>, families: &Families) {
        let types = placed.iter().filter_map(|id| Some(self.placements.get(id)?.backing()?.0));
        let mut weak = Vec::new();
        for name in types.unique() {
            let suppliers = self.suppliers(name, families);
            let feeds = suppliers.iter().flat_map(|(family, mapping)| {
                let printed = family.columns.iter().filter(|column| is_printed(column, family));
                printed
                    .filter_map(move |column| Some((mapping.get(&column.name)?, (family, column))))
            });
            for (property, feeds) in feeds.into_group_map() {
                let rank = |(family, column): &&(&Cow<'_, Family>, &FamilyColumn)| {
                    (column.name == *property, family.documents, family.rows)
                };
                let Some((_, lead)) = feeds.iter().max_by_key(rank) else { continue };
                for (family, column) in feeds.iter().filter(|(of, _)| placed.contains(&of.id)) {
                    if !share_words(column, lead) && !share_values(column, lead) {
                        weak.push((family.id.clone(), column.name.clone(), lead.header.clone()));
                    }
                }
            }
        }
        for (family, column, header) in weak {
            self.unreviewed.entry(family).or_default().insert(column, CloseCall::Renamed(header));
        }
    }
}

/// Whether its name is its header's, and not one that tidying or a shaping gave it.
fn is_printed(column: &FamilyColumn, family: &Family) -> bool {
    !is_placeholder(&column.name)
        && family.lead_of(column).is_none()
        && column.stats.filled() > 0
        && normalise(&column.header) == column.name
}

fn share_words(a: &FamilyColumn, b: &FamilyColumn) -> bool {
    let words = |column: &FamilyColumn| {
        let words = undated_words(&column.name).flat_map(spelt_out);
        words.filter(|word| !Term::Filler.is(word)).collect_vec()
    };
    let (a, b) = (words(a), words(b));
    let are_alike = |(a, b): (&String, &String)| {
        let abbreviates =
            |short: &str, long: &str| short.len() >= SHORTEST_PREFIX && long.starts_with(short);
        abbreviates(a, b) || abbreviates(b, a) || senses(a).meets(&senses(b))
    };
    a.concat() == b.concat() || a.iter().cartesian_product(&b).any(are_alike)
}

fn share_values(a: &FamilyColumn, b: &FamilyColumn) -> bool {
    let values: HashSet<String> = a.stats.sample.values().map(str::to_lowercase).collect();
    b.stats.sample.values().any(|value| values.contains(&value.to_lowercase()))
}
