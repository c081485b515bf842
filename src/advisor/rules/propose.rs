//! Synthesis by rules: each novel family starts as a concept of its own, and concepts that fit
//! are merged, into the active ontology's ObjectTypes where they fit those.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::concept::Concept;
use super::describe::{about_concept, about_slot};
use super::fit::fit;
use super::fold::fold;
use super::links::links;
use super::naming::{property_names, type_names};
use crate::matching::Index;
use crate::model::family::Family;
use crate::model::ids::FamilyId;
use crate::model::ontology::RawReason;
use crate::model::proposal::{Brief, Proposal, ProposedProperty, ProposedType};

/// The concepts, found through an index, that each one is compared with in full.
const SHORTLIST: usize = 16;
/// A concept that has grown may fit what it did not before. Few merges are left after this many
/// passes.
const MOST_PASSES: usize = 4;

pub fn propose(brief: Brief<'_>) -> Proposal {
    let novel: HashSet<&FamilyId> = brief.novel.iter().map(|family| &family.id).collect();
    // The best attested families come first, and so give the others their form.
    let order = |family: &&&Family| Reverse((family.documents, family.rows));
    let founders = brief.novel.iter().sorted_by_key(order).map(|family| Concept::of_family(family));
    let (one_offs, founders): (Vec<_>, Vec<_>) = founders.partition(is_one_off);

    let mut concepts = settled_concepts(brief, &novel);
    concepts.extend(founders);
    for _ in 0..MOST_PASSES {
        let before = concepts.len();
        concepts = merge(concepts);
        if concepts.len() == before {
            break;
        }
    }

    concepts.iter_mut().for_each(fold);
    // The best attested concepts have first choice of name.
    concepts.sort_by_key(|concept| {
        Reverse(concept.families.iter().map(|of| of.documents).sum::<u64>())
    });

    let names = type_names(&concepts, brief.ontology);
    let types = concepts.iter().zip(names).map(|(concept, name)| draft(concept, name, brief));
    let mut object_types = types.collect_vec();
    let mut links = links(&concepts, &object_types);
    object_types.retain_mut(|proposed| keep_novel(proposed, &novel));
    let is_proposed = |name: &String| object_types.iter().any(|proposed| proposed.name == *name);
    links.retain(|link| is_proposed(&link.from_type) || is_proposed(&link.to_type));

    let one_offs = one_offs.iter().flat_map(|concept| &concept.families);
    let raw_only = one_offs
        .map(|family| (family.id.clone(), RawReason::OneOff))
        .sorted_by(|a, b| a.0.cmp(&b.0));
    Proposal { object_types, raw_only: raw_only.collect(), links }
}

/// A table in one PDF or DOCX that measures nothing, such as a signature block.
fn is_one_off(concept: &Concept) -> bool {
    let lone = |family: &&Family| !family.from_data && family.documents < 2;
    concept.families.iter().all(lone) && concept.main_measure().is_none()
}

fn settled_concepts<'a>(brief: Brief<'a>, novel: &HashSet<&FamilyId>) -> Vec<Concept<'a>> {
    let mut backing = BTreeMap::<&str, Vec<_>>::new();
    for (id, placement) in brief.ontology.placements.iter().filter(|(id, _)| !novel.contains(id)) {
        if let Some(((name, mapping), family)) = placement.backing().zip(brief.families.get(id)) {
            backing.entry(name).or_default().push((family, mapping));
        }
    }
    let concept = |(name, families): (&'a str, Vec<_>)| {
        Some(Concept::of_object_type(name, brief.ontology.object_types.get(name)?, &families))
    };
    backing.into_iter().filter_map(concept).collect()
}

/// One pass, in which each new concept joins the earlier one that it fits best.
fn merge(concepts: Vec<Concept<'_>>) -> Vec<Concept<'_>> {
    let index = Index::new(concepts.iter().map(Concept::keys));
    let mut merged: Vec<Concept> = Vec::new();
    // Where in `merged` each concept so far has gone.
    let mut homes = Vec::new();
    for (position, guest) in concepts.into_iter().enumerate() {
        let best = guest.settled.is_none().then(|| {
            let hosts = index.neighbours(position).filter_map(|other| homes.get(other).copied());
            let fits = hosts.unique().take(SHORTLIST);
            let fits = fits.filter_map(|host: usize| Some((host, fit(&merged[host], &guest)?)));
            fits.min_by(|a, b| b.1.strength.total_cmp(&a.1.strength))
        });
        if let Some((host, fit)) = best.flatten() {
            homes.push(host);
            merged[host].absorb(guest, &fit.pairs);
        } else {
            homes.push(merged.len());
            merged.push(guest);
        }
    }
    merged
}

/// The whole ObjectType, with one property per slot.
fn draft(concept: &Concept, name: String, brief: Brief<'_>) -> ProposedType {
    let active = brief.ontology.object_types.get(&name);
    let properties = concept.slots.iter().zip(property_names(concept, active));
    let properties = properties.map(|(slot, name)| ProposedProperty {
        description: match active.and_then(|active| active.property(&name)) {
            Some(property) => property.description.clone(),
            None => about_slot(slot),
        },
        name,
        columns: slot.references().collect(),
    });
    ProposedType {
        description: active.map_or_else(|| about_concept(concept), |of| of.description.clone()),
        backing_families: concept.families.iter().map(|of| of.id.clone()).sorted().collect(),
        properties: properties.collect(),
        name,
    }
}

/// Leaves out the families that are already placed. Returns whether any other is left.
fn keep_novel(proposed: &mut ProposedType, novel: &HashSet<&FamilyId>) -> bool {
    proposed.backing_families.retain(|family| novel.contains(family));
    proposed.properties.retain_mut(|property| {
        property.columns.retain(|column| novel.contains(&column.family));
        !property.columns.is_empty()
    });
    !proposed.backing_families.is_empty()
}

#[cfg(test)]
mod tests;
