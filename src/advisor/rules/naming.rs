//! Distinct names for ObjectTypes and their properties.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::concept::Concept;
use super::roles::{KEY_SUFFIX, Part, STEP_SUFFIX};
use super::subject::subjects;
use crate::matching::is_filler;
use crate::model::names::{claim, type_name};
use crate::model::ontology::{ObjectType, Ontology};

/// Longer names are a chore to type in a query.
const LONGEST_NAME: usize = 32;

/// The name with the most votes, and of equals the shortest.
pub fn elect<'a>(ballots: impl Iterator<Item = (&'a str, u64)>) -> String {
    let mut votes = BTreeMap::<&str, u64>::new();
    ballots.for_each(|(name, count)| *votes.entry(name).or_default() += count);
    let best = votes.into_iter().min_by_key(|(name, votes)| (Reverse(*votes), name.len()));
    best.map(|(name, _)| name.to_owned()).unwrap_or_default()
}

/// A header on a page can run to a sentence. This is its start, without any column number.
pub fn shortened(name: &str) -> &str {
    let numbered = name.strip_prefix("column_").and_then(|rest| rest.split_once('_'));
    let name = match numbered {
        Some((number, rest))
            if number.parse::<u32>().is_ok() && rest.starts_with(char::is_alphabetic) =>
        {
            rest
        }
        _ => name,
    };
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let starts = name.match_indices('_').map(|(end, _)| &name[..end]);
    let fitting = starts.take_while(|start| start.len() <= LONGEST_NAME);
    fitting.filter(|start| !start.rsplit('_').next().is_some_and(is_filler)).last().unwrap_or(name)
}

/// A distinct name for each slot. Those of the `active` ObjectType are kept.
pub fn property_names(concept: &Concept, active: Option<&ObjectType>) -> Vec<String> {
    let properties = active.iter().flat_map(|active| &active.properties);
    let mut taken: HashSet<String> = properties.map(|property| property.name.clone()).collect();
    let label = concept.position_of(Part::Label).map(|at| concept.slots[at].name());
    let label = label.unwrap_or_default();
    let names = concept.slots.iter().map(|slot| match slot.part {
        _ if slot.settled.is_some() => slot.name(),
        Part::Key => claim(&format!("{label}{KEY_SUFFIX}"), &mut taken),
        Part::Step => claim(&format!("{label}{STEP_SUFFIX}"), &mut taken),
        _ => claim(&slot.name(), &mut taken),
    });
    names.collect()
}

/// A distinct name for each concept. Those of the active ontology are kept, and of the others the
/// earlier have first choice.
pub fn type_names(concepts: &[Concept], ontology: &Ontology) -> Vec<String> {
    // SQL ignores case, so names that differ only in it would collide as views.
    let mut taken: HashSet<_> = ontology.object_types.keys().map(|of| of.to_lowercase()).collect();
    let name = |concept: &Concept| {
        concept.settled.map(str::to_owned).unwrap_or_else(|| {
            let mut choices = choices(concept);
            choices.find(|name| taken.insert(name.to_lowercase())).expect("choices are endless")
        })
    };
    concepts.iter().map(name).collect()
}

/// The concept's subjects, and then the best of them with a number.
fn choices(concept: &Concept) -> impl Iterator<Item = String> {
    let names: Vec<String> = subjects(concept).iter().map(|subject| type_name(subject)).collect();
    let best = names.first().cloned().unwrap_or_default();
    names.into_iter().chain((2..).map(move |number| format!("{best}{number}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_or_numbered_header_is_shortened_at_a_word() {
        assert_eq!(shortened("column_2_berth"), "berth");
        assert_eq!(shortened("column_2"), "column_2");
        assert_eq!(shortened("nights_spent_aboard_in_the_previous_season"), "nights_spent_aboard");
    }
}
