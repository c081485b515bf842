//! Distinct names for ObjectTypes and their properties.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::concept::Concept;
use super::roles::{KEY_SUFFIX, Part, STEP_SUFFIX};
use super::subject::{distinction, subjects};
use crate::matching::is_filler;
use crate::model::names::{claim, normalise, type_name};
use crate::model::ontology::{ObjectType, Ontology};
use crate::vocabulary::Term;

/// Longer names are a chore to type in a query, so they lose what their header has in brackets.
const HANDY_NAME: usize = 32;
/// A name that stops in mid-phrase is worse than a long one, so only longer names are cut.
const LONGEST_NAME: usize = 48;
/// What a header of only a currency sign is normalised to.
const CURRENCIES: [&str; 4] = ["dollars", "gbp", "eur", "yen"];

/// The name with the most votes, and of equals the shortest.
pub fn elect<'a>(ballots: impl Iterator<Item = (&'a str, u64)>) -> String {
    let mut votes = BTreeMap::<&str, u64>::new();
    ballots.for_each(|(name, count)| *votes.entry(name).or_default() += count);
    let best = votes.into_iter().min_by_key(|(name, votes)| (Reverse(*votes), name.len()));
    best.map(|(name, _)| name.to_owned()).unwrap_or_default()
}

/// A header on a page can run to a sentence. This is its subject, without any column number.
pub fn shortened<'a>(name: &'a str, header: &str) -> &'a str {
    let name = unnumbered(name);
    if CURRENCIES.contains(&name) {
        return "amount";
    }
    if name.len() <= HANDY_NAME {
        return name;
    }
    let before_aside = normalise(header.split('(').next().unwrap_or_default());
    let name = match name.get(..before_aside.len()) {
        Some(start) if !start.is_empty() && start == before_aside => start,
        _ => name,
    };
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let starts = name.match_indices('_').map(|(end, _)| &name[..end]);
    let last_word = |start: &&'a str| start.rsplit('_').next().unwrap_or(start);
    let fitting = starts.take_while(|start| {
        start.len() <= LONGEST_NAME && !Term::ClauseOpener.is(last_word(start))
    });
    fitting.filter(|start| !is_filler(last_word(start))).last().unwrap_or(name)
}

fn unnumbered(name: &str) -> &str {
    match name.strip_prefix("column_").and_then(|rest| rest.split_once('_')) {
        Some((number, rest))
            if number.parse::<u32>().is_ok() && rest.starts_with(char::is_alphabetic) =>
        {
            rest
        }
        _ => name,
    }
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

/// The concept's subjects, and then the best of them with what sets it apart, or with a number.
fn choices(concept: &Concept) -> impl Iterator<Item = String> {
    let subjects = subjects(concept);
    let best = subjects.first().cloned().unwrap_or_default();
    let distinct = distinction(concept).filter(|by| !best.contains(by));
    let phrases = subjects.into_iter().chain(distinct.map(|by| format!("{best} by {by}")));
    let numbered = (2..).map(move |number| format!("{}{number}", type_name(&best)));
    phrases.map(|phrase| type_name(&phrase)).chain(numbered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_shortened_to_its_subject() {
        for (header, name) in [
            ("Column 2 Berth", "berth"),
            ("Column 2", "column_2"),
            ("$", "amount"),
            ("Fare (single)", "fare_single"),
            ("Fare (those marked * are halved for children)", "fare"),
            (
                "Nights spent aboard in the previous season",
                "nights_spent_aboard_in_the_previous_season",
            ),
            ("Nights per season in which the vessel lay at anchor", "nights_per_season"),
        ] {
            assert_eq!(shortened(&normalise(header), header), name);
        }
    }
}
