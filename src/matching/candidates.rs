//! Groups of columns that resemble each other, by mutual top-k.
//!
//! Columns with one name are pooled into a *cohort*, which counts as a single neighbour. So
//! however many families have `latitude`, they cannot crowd `lat` out of each other's top k.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::index::{Index, Key, key};
use super::signature::Signature;
use crate::model::family::{ColumnRef, Family};
use crate::model::ids::FamilyId;
use crate::model::matches::{Embeddings, Members};
use crate::model::stats::ColumnStats;

/// Neighbours taken from the index and scored in full, per neighbour kept.
const SHORTLIST_FACTOR: usize = 4;
/// Columns that score less have next to nothing in common.
const LEAST_SCORE: f64 = 0.2;
/// What embeddings that point the same way add to a score.
const EMBEDDING_WEIGHT: f64 = 0.5;
/// An embedding is indexed under this many of its most unusual coordinates.
const EMBEDDING_KEYS: usize = 16;
/// The most cohorts in a group, which bounds a question. The weakest links give way.
const MOST_COHORTS: usize = 12;

/// Columns that might mean the same thing. A column is in one group at most.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub members: Members,
    /// The pairs of column names whose resemblance holds the group together.
    pub links: Vec<(String, String)>,
}

struct Cohort<'a> {
    name: &'a str,
    families: BTreeSet<&'a FamilyId>,
    signature: Signature,
    /// Of unit length, or empty.
    embedding: Vec<f64>,
}

/// The candidate groups among all columns that have a header.
pub fn candidates(
    families: &BTreeMap<FamilyId, Family>,
    embeddings: Option<&Embeddings>,
    top_k: usize,
) -> Vec<Group> {
    let cohorts = cohorts(families, embeddings);
    let links = mutual_links(&cohorts, top_k);
    let homes = gather(cohorts.len(), &links);
    let mut groups = BTreeMap::<usize, Group>::new();
    for (cohort, home) in cohorts.iter().zip(&homes) {
        groups.entry(*home).or_default().members.extend(columns(cohort.name, &cohort.families));
    }
    for (a, b) in links.into_iter().filter(|(a, b)| homes[*a] == homes[*b]) {
        let link = (cohorts[a].name.to_owned(), cohorts[b].name.to_owned());
        groups.entry(homes[a]).or_default().links.push(link);
    }
    groups.into_values().filter(|group| group.members.len() > 1).collect()
}

fn cohorts<'a>(
    families: &'a BTreeMap<FamilyId, Family>,
    embeddings: Option<&Embeddings>,
) -> Vec<Cohort<'a>> {
    let mut pools = BTreeMap::<&str, (BTreeSet<&FamilyId>, ColumnStats)>::new();
    for (id, family) in families.iter().filter(|(_, family)| !family.headerless) {
        for column in &family.columns {
            let (holders, stats) = pools.entry(&column.name).or_default();
            holders.insert(id);
            stats.merge(&column.stats);
        }
    }
    let cohort = |(name, (families, stats))| {
        let vectors = columns(name, &families).filter_map(|column| embeddings?.get(&column));
        let embedding = unit(sum(vectors.map(|vector| vector.iter().copied().map(f64::from))));
        Cohort { name, families, signature: Signature::new([name], &stats), embedding }
    };
    pools.into_iter().map(cohort).collect()
}

fn columns(name: &str, families: &BTreeSet<&FamilyId>) -> impl Iterator<Item = ColumnRef> {
    families.iter().map(|&family| ColumnRef { family: family.clone(), column: name.to_owned() })
}

/// The pairs of cohorts that are each among the other's `top_k`, strongest first.
fn mutual_links(cohorts: &[Cohort], top_k: usize) -> Vec<(usize, usize)> {
    let centre = unit(sum(cohorts.iter().map(|cohort| cohort.embedding.iter().copied())));
    let index = Index::new(cohorts.iter().map(|cohort| cohort.keys(&centre)));
    let nearest = |(a, cohort): (usize, &Cohort)| {
        let shortlist = index.neighbours(a).filter(|b| cohort.could_match(&cohorts[*b]));
        let shortlist = shortlist.take(top_k.saturating_mul(SHORTLIST_FACTOR));
        let scored = shortlist.map(|b| (b, cohort.score(&cohorts[b])));
        let scored = scored.filter(|(_, score)| *score >= LEAST_SCORE);
        scored.sorted_by(|x, y| y.1.total_cmp(&x.1)).take(top_k).collect_vec()
    };
    let nearest = cohorts.iter().enumerate().map(nearest).collect_vec();
    let links = nearest.iter().enumerate();
    links
        .flat_map(|(a, near)| near.iter().map(move |&(b, score)| (a, b, score)))
        .filter(|&(a, b, _)| a < b && nearest[b].iter().any(|(back, _)| *back == a))
        .sorted_by(|x, y| y.2.total_cmp(&x.2))
        .map(|(a, b, _)| (a, b))
        .collect()
}

/// Follows the links in order while the groups stay small. Gives each cohort's group.
fn gather(cohorts: usize, links: &[(usize, usize)]) -> Vec<usize> {
    let mut homes = (0..cohorts).collect_vec();
    let mut groups = (0..cohorts).map(|cohort| vec![cohort]).collect_vec();
    for &(a, b) in links {
        let (home, other) = (homes[a], homes[b]);
        if home != other && groups[home].len() + groups[other].len() <= MOST_COHORTS {
            let moved = std::mem::take(&mut groups[other]);
            moved.iter().for_each(|cohort| homes[*cohort] = home);
            groups[home].extend(moved);
        }
    }
    homes
}

impl Cohort<'_> {
    /// A name that only ever appears beside another is not a new name for it.
    fn could_match(&self, other: &Self) -> bool {
        !self.families.is_subset(&other.families) && !other.families.is_subset(&self.families)
    }

    fn score(&self, other: &Self) -> f64 {
        let cosine: f64 = self.embedding.iter().zip(&other.embedding).map(|(a, b)| a * b).sum();
        self.signature.compare(&other.signature).score() + EMBEDDING_WEIGHT * cosine.max(0.0)
    }

    /// Embeddings that are close tend to stand out from the `centre` in the same coordinates.
    fn keys(&self, centre: &[f64]) -> impl Iterator<Item = Key> {
        let offsets = self.embedding.iter().zip(centre).map(|(mine, usual)| mine - usual);
        let unusual = offsets
            .enumerate()
            .k_largest_by(EMBEDDING_KEYS, |a, b| a.1.abs().total_cmp(&b.1.abs()));
        let of_embedding = unusual.map(|(axis, offset)| key(("axis", axis, offset > 0.0)));
        self.signature.keys().chain(of_embedding)
    }
}

fn sum(vectors: impl Iterator<Item = impl ExactSizeIterator<Item = f64>>) -> Vec<f64> {
    vectors.fold(Vec::new(), |mut sum, vector| {
        sum.resize(sum.len().max(vector.len()), 0.0);
        sum.iter_mut().zip(vector).for_each(|(sum, part)| *sum += part);
        sum
    })
}

/// Empty if the vector has no direction.
fn unit(vector: Vec<f64>) -> Vec<f64> {
    let length = vector.iter().map(|part| part * part).sum::<f64>().sqrt();
    if length.is_normal() { vector.iter().map(|part| part / length).collect() } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::{by_id, column_of, family};

    fn names(group: &Group) -> Vec<&str> {
        group.members.iter().map(|member| member.column.as_str()).sorted().dedup().collect()
    }

    #[test]
    fn a_rename_is_found_beside_a_large_cohort() {
        let old = (0..200).map(|n| family(&[("altitude", "310|95"), (&format!("x{n}"), "a|b")]));
        let families = by_id(old.chain([family(&[("alt", "120|480")])]));
        let groups = candidates(&families, None, 2);
        let group = groups.iter().find(|group| names(group).contains(&"alt")).unwrap();
        assert_eq!(names(group), ["alt", "altitude"]);
        assert_eq!(group.members.len(), 201);
    }

    #[test]
    fn groups_stay_small_and_disjoint_when_everything_is_alike() {
        let families = by_id((0..300).map(|n| family(&[(&format!("region_{n}"), "North|South")])));
        let groups = candidates(&families, None, 6);
        assert!(!groups.is_empty());
        assert!(groups.iter().all(|group| names(group).len() <= MOST_COHORTS));
        assert!(groups.iter().flat_map(|group| &group.members).all_unique());
    }

    #[test]
    fn embeddings_join_columns_that_share_nothing_else() {
        let (a, b) = (family(&[("vessel", "Aurora|Petrel")]), family(&[("boat", "17|4")]));
        let embeddings = Embeddings::from([
            (column_of(&a, "vessel"), vec![0.9, 0.1, 0.0, 0.2]),
            (column_of(&b, "boat"), vec![0.8, 0.2, 0.0, 0.2]),
        ]);
        let families = by_id([a, b]);
        assert_eq!(candidates(&families, None, 6), []);
        assert_eq!(names(&candidates(&families, Some(&embeddings), 6)[0]), ["boat", "vessel"]);
    }

    #[test]
    fn headerless_families_and_columns_of_one_family_are_not_grouped() {
        let named = family(&[("port", "Oslo|Cork"), ("port_name", "Oslo|Cork")]);
        let headerless = Family { headerless: true, ..family(&[("port", "Oslo|Cork")]) };
        assert_eq!(candidates(&by_id([named, headerless]), None, 6), []);
    }
}
