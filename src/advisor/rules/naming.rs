//! Names for ObjectTypes and properties, from the words that their tables use.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::concept::Concept;
use super::roles::{KEY_SUFFIX, Part, STEP_SUFFIX};
use crate::matching::{is_filler, singular, words};
use crate::model::names::{claim, type_name};
use crate::model::ontology::{ObjectType, Ontology};

/// The name that the most documents use.
pub fn property_name<'a>(names: impl Iterator<Item = (&'a str, u64)>) -> String {
    let mut votes = BTreeMap::<&str, u64>::new();
    names.for_each(|(name, documents)| *votes.entry(name).or_default() += documents);
    let best = votes.into_iter().min_by_key(|(name, votes)| (Reverse(*votes), name.len()));
    best.map(|(name, _)| name.to_owned()).unwrap_or_default()
}

/// A distinct name for each slot. Those of the `active` ObjectType are kept.
pub fn property_names(concept: &Concept, active: Option<&ObjectType>) -> Vec<String> {
    let properties = active.iter().flat_map(|active| &active.properties);
    let mut taken: HashSet<String> = properties.map(|property| property.name.clone()).collect();
    let label = concept.position_of(Part::Label).map(|at| &concept.slots[at]);
    let label =
        label.map(|slot| slot.settled.map_or_else(|| property_name(slot.names()), str::to_owned));
    let label = label.unwrap_or_default();
    let names = concept.slots.iter().map(|slot| match (slot.settled, slot.part) {
        (Some(name), _) => name.to_owned(),
        (None, Part::Key) => claim(&format!("{label}{KEY_SUFFIX}"), &mut taken),
        (None, Part::Step) => claim(&format!("{label}{STEP_SUFFIX}"), &mut taken),
        (None, _) => claim(&property_name(slot.names()), &mut taken),
    });
    names.collect()
}

/// A distinct name for each concept. Those of the active ontology are kept.
pub fn type_names(concepts: &[Concept], ontology: &Ontology) -> Vec<String> {
    let mut taken: HashSet<String> =
        ontology.object_types.keys().map(|name| name.to_lowercase()).collect();
    let name = |concept: &Concept| match concept.settled {
        Some(name) => name.to_owned(),
        None => {
            let subject = type_name(&subject(concept));
            let numbered = (2..).map(|number| format!("{subject}{number}"));
            let mut names = std::iter::once(subject.clone()).chain(numbered);
            names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
        }
    };
    concepts.iter().map(name).collect()
}

pub fn subject(concept: &Concept) -> String {
    let slot = concept.main_measure().or(concept.main_label()).unwrap_or(0);
    let name = concept.slots.get(slot).map(|slot| property_name(slot.names())).unwrap_or_default();
    let words =
        words(&name).filter(|word| !is_filler(word) && word.starts_with(char::is_alphabetic));
    let subject = words.take(3).map(|word| singular(&word)).join(" ");
    if subject.is_empty() { "record".to_owned() } else { subject }
}
