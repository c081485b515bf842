//! Confirms the columns of a candidate group that pair up when their whole tables are aligned.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::align::{self, ScoredPair};
use super::naming::elect;
use crate::matching::{ContentKind, Contrasts, Relation, Signature};
use crate::model::family::{ColumnRef, Family};
use crate::model::ids::FamilyId;
use crate::model::matches::{Match, Members, Question};

pub fn confirm(questions: &[Question], families: &BTreeMap<FamilyId, Family>) -> Vec<Vec<Match>> {
    let asked = questions.iter().flat_map(columns).map(|column| &column.family).unique();
    let contrasts = Contrasts::of(asked.clone().filter_map(|id| families.get(id)));
    let signatures = asked.filter_map(|id| Some((id, signatures(families.get(id)?)))).collect();
    let mut judge = MatchJudge { families, signatures, contrasts, alignments: HashMap::new() };
    questions.iter().map(|question| judge.answer(question)).collect()
}

fn columns(question: &Question) -> impl Iterator<Item = &ColumnRef> + Clone {
    question.known.iter().flat_map(|known| &known.members).chain(&question.newcomers)
}

fn signatures(family: &Family) -> Vec<Signature> {
    family
        .columns
        .iter()
        .map(|column| Signature::new([&*column.unmarked_name()], &column.stats))
        .collect()
}

/// A column, with its position in its family.
type Located<'a> = (&'a ColumnRef, usize);

struct MatchJudge<'a> {
    families: &'a BTreeMap<FamilyId, Family>,
    signatures: HashMap<&'a FamilyId, Vec<Signature>>,
    contrasts: Contrasts,
    alignments: HashMap<(&'a FamilyId, &'a FamilyId), Vec<ScoredPair>>,
}

impl<'a> MatchJudge<'a> {
    /// Starts from the known matches and each newcomer alone, and joins them, likeliest first.
    fn answer(&mut self, question: &'a Question) -> Vec<Match> {
        let alone = question.newcomers.iter().map(|column| Match {
            members: Members::from([column.clone()]),
            name: column.column.clone(),
            score: 1.0,
        });
        let mut matches = question.known.iter().cloned().chain(alone).collect_vec();
        for (a, b) in self.likely_pairs(question) {
            let home =
                |(column, _): Located| matches.iter().position(|of| of.members.contains(column));
            let Some((home, other)) = home(a).zip(home(b)) else { continue };
            let (home, other) = (home.min(other), home.max(other));
            let together = matches[home].members.iter().chain(&matches[other].members);
            if other >= question.known.len()
                && together.map(|column| &column.family).all_unique()
                && let Some(score) = self.paired(a, b)
            {
                let joining = matches.remove(other);
                let found = &mut matches[home];
                found.score = found.score.min(joining.score).min(score);
                found.members.extend(joining.members);
                found.name = elect(found.members.iter().map(|of| (&*of.column, 1)));
            }
        }
        matches.retain(|found| found.members.len() > 1);
        matches
    }

    fn likely_pairs(&self, question: &'a Question) -> Vec<(Located<'a>, Located<'a>)> {
        let locate = |column: &'a ColumnRef| {
            let mut names = self.families.get(&column.family)?.names();
            Some((column, names.position(|name| name == column.column)?))
        };
        let signature = |(column, position): Located| &self.signatures[&column.family][position];
        (columns(question).filter_map(locate).sorted().array_combinations())
            .filter(|[a, b]| a.0.family != b.0.family)
            .map(|[a, b]| (a, b, align::score(signature(a).compare(signature(b)))))
            .filter(|(_, _, score)| align::could_pair(*score))
            .sorted_by(|x, y| y.2.total_cmp(&x.2))
            .map(|(a, b, _)| (a, b))
            .collect()
    }

    /// Their score, if aligning their families pairs them.
    fn paired(&mut self, (a, left): Located<'a>, (b, right): Located<'a>) -> Option<f64> {
        if a.column == b.column {
            // Namesakes outrank every other pair, so there is no need to align.
            return Some(1.0);
        }
        let of = |column: &ColumnRef| self.signatures[&column.family].iter().collect_vec();
        let pairs = self.alignments.entry((&a.family, &b.family));
        let pairs = pairs.or_insert_with(|| {
            let (left, right) = (of(a), of(b));
            let allowed = |l: usize, r: usize| {
                let is_number = |of: &Signature| of.content.kind == ContentKind::Number;
                let relation = || self.contrasts.relation(&left[l].names[0], &right[r].names[0]);
                !(is_number(left[l]) && is_number(right[r]) && relation() == Relation::Contradicts)
            };
            align::align(&left, &right, allowed)
        });
        pairs.iter().find(|pair| (pair.left, pair.right) == (left, right)).map(|pair| pair.score)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::testing::{by_id, family, matched, members};

    fn answer(known: &[&str], newcomers: &str) -> Vec<Members> {
        let named = |id: &str, columns| Family { id: FamilyId(id.to_owned()), ..family(columns) };
        let families = by_id([
            named("a", &[("minimum_depth", "2.5|3.1"), ("maximum_depth", "7.5|9.2")]),
            named("b", &[("min_depth", "2.7|3.4"), ("max_depth", "8.1|9.9")]),
            named("c", &[("depth_max", "7.7|8.4"), ("pilot", "Ann|Raj")]),
        ]);
        let known = known.iter().map(|list| matched(list)).collect();
        let mut answers = confirm(&[Question { known, newcomers: members(newcomers) }], &families);
        answers.remove(0).into_iter().map(|found| found.members).sorted().collect()
    }

    #[test]
    fn one_group_splits_into_its_meanings() {
        let found = answer(&[], "a.minimum_depth a.maximum_depth b.min_depth b.max_depth c.pilot");
        let expected = ["a.maximum_depth b.max_depth", "a.minimum_depth b.min_depth"];
        assert_eq!(found, expected.map(members));
    }

    #[test]
    fn a_newcomer_joins_a_known_match() {
        let found = answer(&["a.maximum_depth b.max_depth"], "c.depth_max");
        assert_eq!(found, [members("a.maximum_depth b.max_depth c.depth_max")]);
    }
}
