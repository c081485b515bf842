//! Proposing by rules. Each novel family is shaped, and starts as a concept of its own. Concepts
//! that fit are merged, into the active ontology's ObjectTypes where they fit those.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use itertools::{Either, Itertools};

use super::concept::Concept;
use super::describe::{about_companion, about_concept, about_slot};
use super::fit::fit;
use super::links::links;
use super::pairing::{CorpusEvidence, near_misses};
use super::scope::{SCOPE, scopes};
use super::slot::{Slot, SlotColumn};
use super::spread::spreads;
use super::trim::trim;
use super::type_names::type_names;
use crate::matching::{Content, Index};
use crate::model::description::ColumnRole;
use crate::model::family::{ColumnRef, Family, FamilyColumn};
use crate::model::ids::FamilyId;
use crate::model::names::{claim, made};
use crate::model::ontology::{ObjectType, Placement, RawReason};
use crate::model::proposal::{Brief, Proposal, ProposedProperty, ProposedType};
use crate::model::shaping::{Shaping, ValueSource};

/// The concepts, found through an index, that each one is compared with in full.
const SHORTLIST: usize = 16;
/// A concept that has grown may fit what it did not before. Few merges are left after this many
/// passes.
const MOST_PASSES: usize = 4;
/// A sheet of notes has no more rows, and they average more characters.
const LONGEST_NOTES: u64 = 100;
const SENTENCE_CHARS: f64 = 40.0;

pub fn propose(brief: Brief<'_>) -> Proposal {
    let novel: HashSet<&FamilyId> = brief.novel.iter().map(|family| &family.id).collect();
    let corpus = CorpusEvidence::new(brief.families, brief.matches);
    let placed = brief
        .ontology
        .placements
        .iter()
        .filter(|(id, of)| !novel.contains(id) && of.backing().is_some());
    let placed = placed
        .filter_map(|(id, placement)| Some((brief.families.get(id)?, placement)))
        .collect_vec();
    let mut shapings = shapings(brief.novel, &placed, &corpus);

    let shaped = brief.novel.iter().map(|&family| match shapings.get(&family.id) {
        Some(shaping) => shaping.apply(family),
        None => Cow::Borrowed(family),
    });
    // The best attested families come first, and so give the others their form.
    let shaped =
        shaped.sorted_by_key(|family| Reverse((family.documents, family.rows))).collect_vec();
    let settled = placed
        .iter()
        .map(|&(family, placement)| (placement.shaped(family), placement))
        .collect_vec();
    let founders = shaped.iter().map(|family| Concept::of_family(family));
    let (raw_only, founders): (BTreeMap<_, _>, Vec<_>) =
        founders.partition_map(|concept| match (raw_reason(&concept), concept.families.first()) {
            (Some(reason), Some(family)) => Either::Left((family.id.clone(), reason)),
            _ => Either::Right(concept),
        });

    let mut concepts = settled_concepts(brief, &settled);
    concepts.extend(founders);
    let mut misfits = HashSet::new();
    for _ in 0..MOST_PASSES {
        let before = concepts.len();
        concepts = merge(concepts, &corpus, &mut misfits);
        if concepts.len() == before {
            break;
        }
    }

    for slot in concepts.iter_mut().flat_map(trim) {
        let companions = slot.companions.values().flat_map(|companion| &companion.columns);
        for (family, column) in slot.columns.iter().chain(companions) {
            shapings.entry(family.id.clone()).or_default().left_out.insert(column.name.clone());
        }
    }
    // The best attested concepts have first choice of name.
    concepts.sort_by_key(|concept| {
        let sum =
            |of: fn(&Family) -> u64| concept.families.iter().map(|family| of(family)).sum::<u64>();
        Reverse((sum(|family| family.documents), sum(|family| family.rows)))
    });

    let kept_apart = concepts.iter().flat_map(|concept| near_misses(concept, &corpus)).collect();
    let names = type_names(&concepts, brief.ontology);
    let types = concepts.iter().zip(names).map(|(concept, name)| {
        let active = brief.ontology.object_types.get(&name);
        draft(concept, name, active)
    });
    let mut object_types = types.collect_vec();
    let mut links = links(&concepts, &object_types);
    object_types.retain_mut(|proposed| keep_novel(proposed, &novel));
    let is_proposed = |name: &String| object_types.iter().any(|proposed| proposed.name == *name);
    links.retain(|link| is_proposed(&link.from_type) || is_proposed(&link.to_type));

    let raw_only = raw_only.into_iter().collect();
    Proposal { object_types, raw_only, links, kept_apart, shapings, ..Proposal::default() }
}

/// For the novel families that need one.
fn shapings(
    novel: &[&Family],
    placed: &[(&Family, &Placement)],
    corpus: &CorpusEvidence,
) -> BTreeMap<FamilyId, Shaping> {
    let shapings =
        placed.iter().filter_map(|&(family, placement)| Some((family, placement.shaping()?)));
    let spread = shapings.clone().map(|(family, shaping)| (family, shaping.spread.as_ref()));
    let mut spreads = spreads(novel, &spread.collect_vec());
    let unscoped =
        shapings.clone().filter(|(_, shaping)| !shaping.sources.contains_key(&made(SCOPE)));
    let unscoped: HashSet<_> = unscoped.map(|(family, _)| &family.id).collect();
    let wide = novel.iter().copied().filter(|family| !spreads.contains_key(&family.id));
    let all = wide.chain(shapings.map(|(family, _)| family));
    let mut scopes = scopes(all, |family| unscoped.contains(&family.id), &corpus.contrasts);
    let shapings = novel.iter().map(|family| {
        let scope =
            scopes.remove(&family.id).map(|scope| (made(SCOPE), ValueSource::Constant(scope)));
        let shaping = Shaping {
            spread: spreads.remove(&family.id),
            sources: scope.into_iter().collect(),
            left_out: repeated_labels(family).collect(),
        };
        (family.id.clone(), shaping)
    });
    shapings.filter(|(_, shaping)| !shaping.is_none()).collect()
}

/// A wide grid prints its steps again at its right edge.
fn repeated_labels(family: &Family) -> impl Iterator<Item = String> {
    let is_twin = |a: &FamilyColumn, b: &FamilyColumn| {
        a.header == b.header
            && b.name == format!("{}_2", a.name)
            && Content::new(&a.stats).is_twin(&Content::new(&b.stats))
    };
    let first = family.columns.first();
    let twins =
        family.columns.iter().filter(move |other| first.is_some_and(|first| is_twin(first, other)));
    twins.map(|column| column.name.clone())
}

/// Why a table that measures nothing stays out of the model, if it does: one PDF or DOCX has it, as
/// it might a signature block, or it is a workbook's sheet of notes.
fn raw_reason(concept: &Concept) -> Option<RawReason> {
    let family = concept.families.first().filter(|_| concept.main_measure().is_none())?;
    let headed = concept.slots.iter().filter(|slot| slot.is_telling());
    let is_notes = family.sections.distinct() > 0
        && family.rows <= family.tables * LONGEST_NOTES
        && headed.exactly_one().is_ok_and(|slot| slot.signature.content.length > SENTENCE_CHARS);
    match family.from_data {
        true => is_notes
            .then(|| RawReason::Advised("it is running text, and no list of records".to_owned())),
        false => (family.documents < 2).then_some(RawReason::OneOff),
    }
}

fn settled_concepts<'a>(
    brief: Brief<'a>,
    settled: &'a [(Cow<'a, Family>, &'a Placement)],
) -> Vec<Concept<'a>> {
    let mut backing = BTreeMap::<&str, Vec<_>>::new();
    for (family, placement) in settled {
        if let Some((name, mapping)) = placement.backing() {
            backing.entry(name).or_default().push((&**family, mapping));
        }
    }
    let concept = |(name, families): (&'a str, Vec<_>)| {
        Some(Concept::of_object_type(name, brief.ontology.object_types.get(name)?, &families))
    };
    backing.into_iter().filter_map(concept).collect()
}

/// Tells a concept from the others, and from itself before it grew: its founder and its size.
type ConceptKey<'a> = (Option<&'a FamilyId>, usize);

/// One pass, in which each new concept joins the earlier one that it fits best.
/// The `misfits` of earlier passes are not compared again until one of them has grown.
fn merge<'a>(
    concepts: Vec<Concept<'a>>,
    corpus: &CorpusEvidence,
    misfits: &mut HashSet<[ConceptKey<'a>; 2]>,
) -> Vec<Concept<'a>> {
    let index = Index::new(concepts.iter().map(Concept::keys));
    let mut merged: Vec<Concept> = Vec::new();
    // Where in `merged` each concept so far has gone.
    let mut homes = Vec::new();
    for (position, guest) in concepts.into_iter().enumerate() {
        let best = guest.settled.is_none().then(|| {
            let hosts = index.neighbours(position).filter_map(|other| homes.get(other).copied());
            let fits = hosts.unique().take(SHORTLIST);
            let fits = fits.filter_map(|host: usize| {
                let both = [&merged[host], &guest]
                    .map(|of| (of.families.first().map(|first| &first.id), of.families.len()));
                let found =
                    (!misfits.contains(&both)).then(|| fit(&merged[host], &guest, corpus))?;
                misfits.extend(found.is_none().then_some(both));
                Some((host, found?))
            });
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

/// The whole ObjectType: a property for each slot, and after it one for each of its companions.
/// Those of the `active` ObjectType keep their names.
fn draft(concept: &Concept, name: String, active: Option<&ObjectType>) -> ProposedType {
    let existing = active.iter().flat_map(|active| &active.properties);
    let mut taken: HashSet<String> = existing.map(|property| property.name.clone()).collect();
    let mut property =
        |settled: Option<&str>, wanted: String, about: String, columns: &[SlotColumn]| {
            let name = settled.map_or_else(|| claim(&wanted, &mut taken), str::to_owned);
            let known = active.and_then(|active| active.property(&name));
            let columns = columns.iter().map(|(family, column)| ColumnRef {
                family: family.id.clone(),
                column: column.name.clone(),
            });
            let description = known.map_or(about, |known| known.description.clone());
            ProposedProperty { name, description, columns: columns.collect(), value_type: None }
        };
    let labels = concept
        .slots
        .iter()
        .filter(|slot| slot.role == ColumnRole::Label || slot.role == ColumnRole::Note);
    let labels: HashSet<String> = labels.map(Slot::name).collect();
    let mut properties = Vec::new();
    for slot in &concept.slots {
        // `Allowance` may head both the names of allowances and their amounts.
        let mut wanted = slot.name();
        if slot.role == ColumnRole::Measure && labels.contains(&wanted) {
            wanted.push_str("_amount");
        }
        let lead = property(slot.settled, wanted, about_slot(slot), &slot.columns);
        let companions = slot.companions.iter().map(|(ending, companion)| {
            let (wanted, about) = (format!("{}{ending}", lead.name), about_companion(ending));
            property(companion.settled, wanted, about, &companion.columns)
        });
        let companions = companions.collect_vec();
        properties.extend([lead].into_iter().chain(companions));
    }
    ProposedType {
        description: active.map_or_else(|| about_concept(concept), |of| of.description.clone()),
        backing_families: concept.families.iter().map(|of| of.id.clone()).sorted().collect(),
        properties,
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
