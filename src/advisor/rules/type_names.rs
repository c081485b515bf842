//! A distinct name for each ObjectType.

use std::collections::HashSet;

use super::concept::Concept;
use super::subject::{Commonness, ConceptWords};
use crate::model::names::type_name;
use crate::model::ontology::Ontology;
use crate::vocabulary::measure;

/// Later subjects are guesses, and worse than the best one with a distinction.
const FIRST_CHOICES: usize = 2;

/// A distinct name for each concept. Those of the active ontology are kept, and of the others the
/// earlier have first choice.
pub fn type_names(concepts: &[Concept], ontology: &Ontology) -> Vec<String> {
    // SQL ignores case, so names that differ only in it would collide as views.
    let mut taken: HashSet<_> = ontology.object_types.keys().map(|of| of.to_lowercase()).collect();
    let common = Commonness::of(concepts);
    let name = |concept: &Concept| {
        concept.settled.map(str::to_owned).unwrap_or_else(|| {
            let mut choices = choices(concept, &common);
            choices.find(|name| taken.insert(name.to_lowercase())).expect("choices are endless")
        })
    };
    concepts.iter().map(name).collect()
}

/// The concept's best subjects, then the best with what sets it apart, then any other. A number is
/// for tables that nothing tells apart.
fn choices(concept: &Concept, common: &Commonness) -> impl Iterator<Item = String> {
    let wording = ConceptWords::new(concept);
    let mut subjects = wording.subjects(common);
    let best = subjects.first().cloned().unwrap_or_default();
    // Later tables of salaries may join it whatever their titles, so it is `salary by` something.
    let first = if measure(&best).is_some() { 1 } else { FIRST_CHOICES };
    let lesser = subjects.split_off(subjects.len().min(first));
    let phrases = itertools::chain!(subjects, wording.distinguished(&best), lesser);
    let numbered = (2..).map(move |number| format!("{}{number}", type_name(&best)));
    phrases.map(|phrase| type_name(&phrase)).chain(numbered)
}
