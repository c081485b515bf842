//! Pairs the columns of two tables, one to one.
//!
//! Pairs that are convincing alone are taken first, best first. If they show that the tables are
//! of one kind, the columns left over need less evidence: they are probably each other's renames.

use itertools::Itertools;

use crate::matching::{MatchEvidence, Signature};

/// The score at which a pair needs no support from the rest of its tables.
const CONVINCING: f64 = 0.58;
/// Lifts equal names above the best score that different names can reach in practice.
const NAMESAKE_BONUS: f64 = 0.5;
/// The score that is enough between tables of one kind.
const PLAUSIBLE: f64 = 0.44;
/// Tables are of one kind when this share of the narrower one, and at least so many columns, are
/// convincingly paired.
const KINDRED_SHARE: f64 = 0.6;
const FEWEST_KINDRED: usize = 2;
/// What a pair gains for each neighbour, left or right, that is paired with the other's.
const NEIGHBOUR_BONUS: f64 = 0.05;
/// A weak pair must at least be alike in name or in form.
const LEAST_LIKENESS: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredPair {
    pub left: usize,
    pub right: usize,
    pub score: f64,
}

/// `allowed` says which positions may pair at all.
pub fn align(
    left: &[&Signature],
    right: &[&Signature],
    allowed: impl Fn(usize, usize) -> bool,
) -> Vec<ScoredPair> {
    let positions = (0..left.len()).cartesian_product(0..right.len());
    let (convincing, weak): (Vec<_>, Vec<_>) = positions
        .filter(|&(l, r)| allowed(l, r))
        .map(|(l, r)| (l, r, left[l].compare(right[r])))
        .map(|(left, right, evidence)| {
            (ScoredPair { left, right, score: score(evidence) }, evidence)
        })
        .filter(|(pair, _)| could_pair(pair.score))
        .partition(|(pair, _)| pair.score >= CONVINCING);

    let mut pairs = Vec::new();
    take_best(&mut pairs, convincing.into_iter().map(|(pair, _)| pair));
    let narrower = left.len().min(right.len());
    if pairs.len() >= FEWEST_KINDRED && pairs.len() as f64 >= narrower as f64 * KINDRED_SHARE {
        let alike = weak.into_iter().filter(|(_, of)| of.form.max(of.name) >= LEAST_LIKENESS);
        let supported = alike.map(|(pair, _)| with_support(pair, &pairs));
        let plausible = supported.filter(|pair| pair.score >= PLAUSIBLE).collect_vec();
        take_best(&mut pairs, plausible.into_iter());
    }
    pairs
}

/// Equal names convince whatever the values, since publishers recode columns and keep the name.
/// They also outrank any pair of different names, and the values only order them.
pub fn score(evidence: MatchEvidence) -> f64 {
    if evidence.name >= 1.0 { evidence.score() + NAMESAKE_BONUS } else { evidence.score() }
}

/// Whether any support could make a pair of two columns with this score.
pub fn could_pair(score: f64) -> bool {
    score + 2.0 * NEIGHBOUR_BONUS >= PLAUSIBLE
}

fn with_support(pair: ScoredPair, pairs: &[ScoredPair]) -> ScoredPair {
    let follows = |a: &ScoredPair, b: &ScoredPair| a.left == b.left + 1 && a.right == b.right + 1;
    let neighbours = pairs.iter().filter(|other| follows(&pair, other) || follows(other, &pair));
    ScoredPair { score: pair.score + NEIGHBOUR_BONUS * neighbours.count() as f64, ..pair }
}

/// Adds the offers whose columns are both free, best first. Of equals, the one whose columns
/// stand nearest wins.
fn take_best(pairs: &mut Vec<ScoredPair>, offers: impl Iterator<Item = ScoredPair>) {
    let distance = |pair: &ScoredPair| pair.left.abs_diff(pair.right);
    let order = |a: &ScoredPair, b: &ScoredPair| {
        b.score.total_cmp(&a.score).then(distance(a).cmp(&distance(b)))
    };
    for offer in offers.sorted_by(order) {
        if pairs.iter().all(|pair| pair.left != offer.left && pair.right != offer.right) {
            pairs.push(offer);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::stats::ColumnStats;

    type Columns<'a> = [(&'a str, &'a str)];

    fn aligned<'a>(left: &Columns<'a>, right: &Columns<'a>) -> Vec<(&'a str, &'a str)> {
        let signature = |&(name, values): &(&str, &str)| {
            Signature::new([name], &ColumnStats::of(values.split('|')))
        };
        let [mine, theirs] = [left, right].map(|side| side.iter().map(signature).collect_vec());
        let pairs = align(&mine.iter().collect_vec(), &theirs.iter().collect_vec(), |_, _| true);
        pairs.iter().map(|pair| (left[pair.left].0, right[pair.right].0)).sorted().collect()
    }

    #[test]
    fn values_alone_pair_columns_whose_names_say_nothing() {
        let (ports, berths) = ("Oslo|Cork|Riga|Bari|Vigo|Kiel|Nice|Split", "1|2|3|4|1|2|3|4");
        let pairs = aligned(&[("port", ports), ("berth", berths)], &[("x", berths), ("y", ports)]);
        assert_eq!(pairs, [("berth", "x"), ("port", "y")]);
    }

    #[test]
    fn a_column_goes_only_to_its_best_partner() {
        let right = [("ship_name", "Aurora|Petrel"), ("ship", "Tern|Skua")];
        assert_eq!(aligned(&[("ship", "Gull|Auk")], &right), [("ship", "ship")]);
    }

    #[test]
    fn a_doubtful_rename_needs_the_rest_of_the_table_to_agree() {
        let left = [("ship", "Tern"), ("ticket_ref", "50411|50973"), ("fare", "12.5")];
        let right = [("ship", "Skua"), ("paper_ticket_stub", "51002|51377"), ("fare", "14.5")];
        assert_eq!(aligned(&left, &right).len(), 3);
        assert_eq!(aligned(&left[1..2], &right[1..2]), []);
    }
}
