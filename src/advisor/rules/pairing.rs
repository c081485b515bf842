//! Which slots of two concepts are one.
//!
//! Equal headers pair first. Amounts and dates then pair only if their headers say the same, and
//! labels if they were confirmed to match, or are alike in name or in values. Position and size are
//! never enough.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::align::align;
use super::concept::Concept;
use super::roles::{is_small, names_a_unit};
use super::slot::{Slot, SlotColumn};
use crate::matching::{Content, ContentKind, Contrasts, Name, Relation};
use crate::model::description::ColumnRole;
use crate::model::family::{ColumnRef, Families};
use crate::model::ids::FamilyId;
use crate::model::matches::Match;
use crate::vocabulary::Term;

/// Amounts under different headers are one if they have this share of their values in common, and
/// at least so many. Among many amounts, small counts meet by chance, so there all must.
const SAME_VALUES: f64 = 0.8;
const FEWEST_VALUES: u64 = 5;
/// The share of two measures' numbers that must be of the same size.
pub const LEAST_SAME_SIZE: f64 = 0.3;
/// Headers so alike that are kept apart are worth a steward's look.
const MUCH_ALIKE: f64 = 0.75;
/// Labels are related if they have this share of their words in common.
pub const RELATED_LABELS: f64 = 0.25;
/// Tables list the same things when their labels have this share of their words in common.
pub const SAME_LABELS: f64 = 0.5;

/// The position of a slot in the host, and of one in the guest.
pub type SlotPair = (usize, usize);

/// What the whole corpus shows about columns.
pub struct CorpusEvidence<'a> {
    pub contrasts: Contrasts,
    /// The number of each column's confirmed match.
    matches: HashMap<(&'a FamilyId, &'a str), usize>,
}

impl<'a> CorpusEvidence<'a> {
    pub fn new(families: &Families, matches: &'a [Match]) -> Self {
        let members = matches.iter().enumerate().flat_map(|(number, found)| {
            found
                .members
                .iter()
                .map(move |member| ((&member.family, member.column.as_str()), number))
        });
        Self { contrasts: Contrasts::of(families.values()), matches: members.collect() }
    }

    fn matches_of(&self, slot: &Slot<'_>) -> HashSet<usize> {
        let columns =
            slot.columns.iter().map(|(family, column)| (&family.id, column.name.as_str()));
        columns.filter_map(|column| self.matches.get(&column).copied()).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Both<'a> {
    pub host: &'a Concept<'a>,
    pub guest: &'a Concept<'a>,
    pub corpus: &'a CorpusEvidence<'a>,
}

impl<'a> Both<'a> {
    pub fn slots(&self, (mine, theirs): SlotPair) -> [&'a Slot<'a>; 2] {
        [&self.host.slots[mine], &self.guest.slots[theirs]]
    }

    /// All that can be paired. The `given` pairs come before namesakes, and the `likely` ones after.
    pub fn complete(&self, given: Vec<SlotPair>, likely: Option<SlotPair>) -> Vec<SlotPair> {
        let mut pairs = given;
        self.take(&mut pairs, |pair| self.are_namesakes(pair) && self.has_usual_name(pair));
        self.take(&mut pairs, |pair| self.are_namesakes(pair));
        self.take(&mut pairs, |pair| Some(pair) == likely);
        self.take(&mut pairs, |pair| self.is_exact(pair) && self.relation(pair) == Relation::Same);
        self.take(&mut pairs, |pair| self.is_exact(pair) && self.say_the_same(pair));
        self.take_confirmed(&mut pairs);
        self.take_aligned(&mut pairs);
        self.take(&mut pairs, |pair| self.are_one_label(pair));
        self.take(&mut pairs, |pair| {
            let [mine, theirs] = self.slots(pair);
            let (a, b) = (&mine.signature.content, &theirs.signature.content);
            let is_alike = mine.role != ColumnRole::Measure || a.same_size(b) >= LEAST_SAME_SIZE;
            self.share_a_name(pair) && a.kind == b.kind && is_alike && !a.units_differ(b)
        });
        pairs
    }

    fn free(&self, pairs: &[SlotPair]) -> [Vec<usize>; 2] {
        let mine = (0..self.host.slots.len()).filter(|at| pairs.iter().all(|pair| pair.0 != *at));
        let theirs =
            (0..self.guest.slots.len()).filter(|at| pairs.iter().all(|pair| pair.1 != *at));
        [mine.collect(), theirs.collect()]
    }

    /// Pairs each free slot of the guest with the best attested free one of the host that `fits`.
    fn take(&self, pairs: &mut Vec<SlotPair>, fits: impl Fn(SlotPair) -> bool) {
        let [mut mine, theirs] = self.free(pairs);
        mine.sort_by_key(|&at| Reverse(self.host.slots[at].columns.len()));
        for theirs in theirs {
            let is_home =
                |&mine: &usize| fits((mine, theirs)) && !self.is_in_doubt((mine, theirs), pairs);
            if let Some(at) = mine.iter().position(is_home) {
                pairs.push((mine.remove(at), theirs));
            }
        }
    }

    /// No table prints the name of a spread's label, so only its values say what it is. They may be
    /// too little like a printed label's, or about as like another's that is still free.
    fn is_in_doubt(&self, pair @ (mine, theirs): SlotPair, pairs: &[SlotPair]) -> bool {
        let [is_mine_spread, is_theirs_spread] = self.slots(pair).map(Slot::is_spread_label);
        if !is_mine_spread && !is_theirs_spread {
            return false;
        }
        let is_label = |of: &Concept<'_>, at: usize| of.slots[at].role == ColumnRole::Label;
        let [free_mine, free_theirs] = self.free(pairs);
        let of_host =
            free_mine.into_iter().filter(|&at| is_theirs_spread && is_label(self.host, at));
        let of_guest =
            free_theirs.into_iter().filter(|&at| is_mine_spread && is_label(self.guest, at));
        let rivals = of_host.map(|at| (at, theirs)).chain(of_guest.map(|at| (mine, at)));
        let mut rivals = rivals.filter(|&rival| rival != pair);
        is_mine_spread != is_theirs_spread && self.vocabulary(pair) < SAME_LABELS
            || rivals
                .any(|of| self.vocabulary(of) >= RELATED_LABELS.max(self.vocabulary(pair) / 2.0))
    }

    fn take_confirmed(&self, pairs: &mut Vec<SlotPair>) {
        let [mine, theirs] = [self.host, self.guest].map(|concept| {
            concept.slots.iter().map(|slot| self.corpus.matches_of(slot)).collect_vec()
        });
        self.take(pairs, |pair| {
            !mine[pair.0].is_disjoint(&theirs[pair.1]) && self.are_loose_labels(pair)
        });
    }

    /// The paired slots take part, since they show the tables to be of one kind.
    fn take_aligned(&self, pairs: &mut Vec<SlotPair>) {
        let [free_mine, free_theirs] = self.free(pairs);
        let mut open = free_mine.iter().copied().cartesian_product(free_theirs.iter().copied());
        if !open.any(|pair| self.are_loose_labels(pair)) {
            return;
        }
        let [mine, theirs] =
            [self.host, self.guest].map(|of| of.printed().map(|(at, _)| at).collect_vec());
        let left = mine.iter().map(|&at| &self.host.slots[at].signature).collect_vec();
        let right = theirs.iter().map(|&at| &self.guest.slots[at].signature).collect_vec();
        let is_free = |pair: SlotPair| free_mine.contains(&pair.0) && free_theirs.contains(&pair.1);
        let aligned = align(&left, &right, |l, r| {
            let pair = (mine[l], theirs[r]);
            pairs.contains(&pair) || is_free(pair) && self.are_loose_labels(pair)
        });
        let aligned = aligned.iter().map(|pair| (mine[pair.left], theirs[pair.right]));
        pairs.extend(aligned.filter(|&pair| is_free(pair)).collect_vec());
    }

    /// Publishers recode columns and keep their headers, so the values do not matter. A column's
    /// number is no header, and a share is no count.
    fn are_namesakes(&self, pair: SlotPair) -> bool {
        let [mine, theirs] = self.slots(pair);
        let is_numbered =
            theirs.columns.iter().all(|(_, column)| column.name.starts_with("column_"));
        mine.is_period == theirs.is_period
            && !(is_numbered && theirs.is_unheaded)
            && self.share_a_name(pair)
            && !mine.signature.content.units_differ(&theirs.signature.content)
            && !is_label_and_amount(mine, theirs)
    }

    /// One publisher's `Pay point` may have joined `Classification`. The next one's has a better home
    /// if the host has pay points of its own.
    fn has_usual_name(&self, pair: SlotPair) -> bool {
        let [mine, theirs] = self.slots(pair);
        let is_theirs = |&&(family, column): &&SlotColumn<'_>| {
            theirs.columns.iter().any(|&(of, other)| of.wording(other) == family.wording(column))
        };
        2 * mine.columns.iter().filter(is_theirs).count() >= mine.columns.len()
    }

    pub fn share_a_name(&self, pair: SlotPair) -> bool {
        let [mine, theirs] = self.slots(pair).map(|slot| &slot.signature.names);
        theirs.iter().any(|name| mine.contains(name))
    }

    /// Whether both hold amounts, or both dates.
    fn is_exact(&self, pair: SlotPair) -> bool {
        let [mine, theirs] = self.slots(pair);
        let are_amounts = mine.role == ColumnRole::Measure && theirs.role == ColumnRole::Measure;
        let are_dates =
            [mine, theirs].iter().all(|slot| slot.signature.content.kind == ContentKind::Time);
        (are_amounts || are_dates)
            && ![mine, theirs].iter().any(|slot| slot.is_period || slot.is_unheaded)
            && !mine.signature.content.units_differ(&theirs.signature.content)
    }

    /// Whether both are printed, neither must be exact, and one at least has a header to go by.
    fn are_loose_labels(&self, pair: SlotPair) -> bool {
        let slots = self.slots(pair);
        let is_loose = |slot: &&Slot<'_>| {
            !(slot.is_period || slot.is_made())
                && slot.role != ColumnRole::Measure
                && slot.signature.content.kind != ContentKind::Time
        };
        slots.iter().all(is_loose) && !slots.iter().all(|slot| slot.is_unheaded)
    }

    /// The farthest that any header of one is from any of the other, if one contradicts; otherwise
    /// the closest.
    pub fn relation(&self, pair: SlotPair) -> Relation {
        let [mine, theirs] = self.slots(pair).map(|slot| &slot.signature.names);
        let relations = mine.iter().cartesian_product(theirs);
        let relations = relations.map(|(a, b)| self.corpus.contrasts.relation(a, b));
        match relations.minmax().into_option() {
            Some((_, Relation::Contradicts)) | None => Relation::Contradicts,
            Some((closest, _)) => closest,
        }
    }

    /// Whether two amounts or dates are one, though their headers are not the same words.
    pub fn say_the_same(&self, pair: SlotPair) -> bool {
        let [mine, theirs] = self.slots(pair);
        // In long form, a rise of 2 beside a salary is no rival to it.
        let is_long = self.host.is_long_form() && self.guest.is_long_form();
        let is_slight = |other: &Slot<'_>| {
            is_long && is_small(&other.stats) && !is_small(&mine.stats) && !is_small(&theirs.stats)
        };
        let is_like = |other: &Slot<'_>| {
            other.role == mine.role && !other.is_period && !other.is_dated && !is_slight(other)
        };
        let rivals = || self.host.usual(is_like).max(self.guest.usual(is_like));
        // `Amount` in dollars could be any money, but not `weeks`.
        let could_be = |vague: &Slot<'_>, other: &Slot<'_>| {
            let counts_units = other.signature.names.iter().all(names_a_unit);
            vague.is_vague() && !(vague.stats.unit > other.stats.unit && counts_units)
        };
        let is_open = || {
            rivals() < 2.0
                && (mine.role != ColumnRole::Measure
                    || could_be(mine, theirs)
                    || could_be(theirs, mine))
        };
        let [a, b] = [mine, theirs].map(|slot| &slot.stats.sample);
        let has_same_values = || {
            a.distinct().min(b.distinct()) >= FEWEST_VALUES
                && 2 * a.distinct().min(b.distinct()) >= a.distinct().max(b.distinct())
                && (rivals() <= 2.0 || mine.signature.content.is_twin(&theirs.signature.content))
                && a.share_in(b) >= SAME_VALUES
        };
        match self.relation(pair) {
            Relation::Same => true,
            Relation::Fuller => self.has_no_rival(pair),
            Relation::Other => is_open() || mine.role == ColumnRole::Measure && has_same_values(),
            Relation::Qualified | Relation::Contradicts => false,
        }
    }

    /// `Doses` is neither `doses in clinics` nor `doses in surgeries`, if a table has both.
    fn has_no_rival(&self, (mine, theirs): SlotPair) -> bool {
        let beside = |concept: &Concept<'_>, at: usize| {
            let (family, _) = concept.slots[at].columns[0];
            let is_beside = |slot: &Slot<'_>| slot.columns.iter().any(|(of, _)| of.id == family.id);
            concept.slots.iter().positions(is_beside).filter(|&other| other != at).collect_vec()
        };
        let of_host = beside(self.host, mine).into_iter().map(|other| (other, theirs));
        let mut rivals =
            of_host.chain(beside(self.guest, theirs).into_iter().map(|other| (mine, other)));
        !rivals.any(|rival| self.is_exact(rival) && self.relation(rival) <= Relation::Fuller)
    }

    /// Labels that have words in common, or steps of which one has no header.
    fn are_one_label(&self, pair: SlotPair) -> bool {
        let [mine, theirs] = self.slots(pair);
        let is_rank = |slot: &Slot<'_>| {
            let ranks =
                |name: &Name| name.terms().next_back().is_some_and(|last| Term::Step.is(last));
            slot.signature.names.iter().any(ranks) || slot.is_unheaded && is_small(&slot.stats)
        };
        let are_dates =
            [mine, theirs].iter().all(|slot| slot.signature.content.kind == ContentKind::Time);
        let has_no_header = mine.is_unheaded || theirs.is_unheaded;
        let are_labels =
            [mine, theirs].iter().all(|slot| slot.role != ColumnRole::Measure && !slot.is_period);
        are_labels
            && has_no_header
            && (are_dates
                || is_rank(mine) && is_rank(theirs)
                || self.vocabulary(pair) >= RELATED_LABELS)
    }

    /// The share of words that two labels have in common: as printed or as keys, whichever is more.
    /// Lanes are one list, however few of them two grids share.
    pub fn vocabulary(&self, pair: SlotPair) -> f64 {
        let [mine, theirs] = self.slots(pair);
        if mine.is_lane() && theirs.is_lane() {
            return 1.0;
        }
        let keys = mine
            .keys()
            .zip(theirs.keys())
            .map(|(mine, theirs)| Content::new(mine).vocabulary(&Content::new(theirs)));
        mine.signature.content.vocabulary(&theirs.signature.content).max(keys.unwrap_or(0.0))
    }
}

/// `Allowance` heads the names of allowances in one table, and their amounts in another.
fn is_label_and_amount(a: &Slot<'_>, b: &Slot<'_>) -> bool {
    let is_so = |label: &Slot<'_>, amount: &Slot<'_>| {
        label.stats.texts > 0 && label.stats.numbers == 0 && amount.stats.unit.is_some()
    };
    is_so(a, b) || is_so(b, a)
}

/// The amounts of a concept that stand in for a better attested one, since no table has both, and
/// that are much like it. Each comes with that one's header.
pub fn near_misses(concept: &Concept<'_>, corpus: &CorpusEvidence<'_>) -> Vec<(ColumnRef, String)> {
    let both = Both { host: concept, guest: concept, corpus };
    let amounts =
        concept.printed().filter(|(_, of)| of.role == ColumnRole::Measure && of.is_telling());
    let amounts =
        amounts.sorted_by_key(|(_, slot)| (slot.settled.is_none(), Reverse(slot.columns.len())));
    let amounts = amounts.filter(|_| concept.families.len() > 1).collect_vec();
    let missed = amounts.iter().enumerate().filter(|(_, (_, slot))| slot.settled.is_none());
    let missed = missed.filter_map(|(rank, &(at, slot))| {
        let &(_, like) = amounts[..rank].iter().find(|&&(other, like)| {
            let (mine, theirs) = (&slot.signature, &like.signature);
            slot.columns.iter().chain(&like.columns).map(|(family, _)| &family.id).all_unique()
                && mine.compare(theirs).name >= MUCH_ALIKE
                && mine.content.same_size(&theirs.content) >= LEAST_SAME_SIZE
                && both.relation((other, at)) != Relation::Contradicts
        })?;
        let (_, other) = like.columns.first()?;
        Some(slot.columns.iter().map(|(family, column)| {
            (
                ColumnRef { family: family.id.clone(), column: column.name.clone() },
                other.header.clone(),
            )
        }))
    });
    missed.flatten().collect()
}
