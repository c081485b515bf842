//! What a property is called.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::roles::is_vague;
use super::slot::Slot;
use crate::matching::{ContentKind, Contrasts, Name, Relation, is_filler};
use crate::model::description::ColumnRole;
use crate::model::headers::{is_dated, is_placeholder, names_scale};
use crate::model::long_form::AMOUNT;
use crate::model::names::normalise;
use crate::model::stats::Unit;
use crate::vocabulary::Term;

/// A document that calls a measure `fare` outvotes this many that call it `amount`.
const TELLING_VOTES: u64 = 4;
/// Longer names are a chore to type in a query, so they lose what their header has in brackets.
const HANDY_NAME: usize = 32;
/// A name that stops in mid-phrase is worse than a long one, so only longer names are cut.
const LONGEST_NAME: usize = 48;

/// The name with the most votes, and of equals the shortest.
pub fn elect<'a>(ballots: impl Iterator<Item = (&'a str, u64)>) -> String {
    let mut votes = BTreeMap::<&str, u64>::new();
    ballots.for_each(|(name, count)| *votes.entry(name).or_default() += count);
    let best = votes.into_iter().min_by_key(|(name, votes)| (Reverse(*votes), name.len()));
    best.map(|(name, _)| name.to_owned()).unwrap_or_default()
}

impl Slot<'_> {
    pub fn name(&self) -> String {
        self.settled.map_or_else(|| slot_name(self), str::to_owned)
    }
}

/// The name that the most documents use, favouring those that say something. It must be true of
/// every column.
fn slot_name(slot: &Slot) -> String {
    let names = slot.columns.iter().map(|&(family, column)| {
        let name = family.wording(column);
        let is_cut = !family.from_data && slot.role != ColumnRole::Measure;
        let name = if is_cut { shortened(&name, &column.header) } else { unnumbered(&name) };
        (name.to_owned(), if column.is_unnamed_amount() { 0 } else { family.documents.max(1) })
    });
    let ballots = names.into_grouping_map().sum().into_iter().sorted().collect_vec();
    match slot.role {
        ColumnRole::Measure => amount_name(slot, &ballots),
        _ => label_name(slot, &ballots),
    }
}

/// Of `crew` and `crew_affected` that is `crew`, and of `share_of_wage` and `share_of_fare` it is
/// what they both start with.
fn amount_name(slot: &Slot, ballots: &[(String, u64)]) -> String {
    let headed = ballots.iter().map(|(name, _)| name).filter(|name| !is_placeholder(name));
    let telling =
        headed.map(|name| (name, Name::new(name))).filter(|(_, of)| !is_vague(of)).collect_vec();
    let weight = |name: &String| match telling.iter().find(|(of, _)| *of == name) {
        Some((_, own)) if telling.iter().any(|(_, of)| of.is_within(own) && !own.is_within(of)) => {
            0
        }
        Some(_) => TELLING_VOTES,
        None => u64::from(!is_placeholder(name)),
    };
    let name =
        elect(ballots.iter().map(|(name, documents)| (name.as_str(), weight(name) * documents)));
    let own = Name::new(&name);
    let untrue = telling
        .iter()
        .filter(|(_, other)| Contrasts::default().relation(&own, other) >= Relation::Other);
    let shared = untrue.map(|(other, _)| {
        name.split('_').zip(other.split('_')).take_while(|(a, b)| a == b).count()
    });
    let start = shared.min().map(|count| name.split('_').take(count).collect_vec());
    let start =
        start.map(|words| words.into_iter().rev().skip_while(|word| is_filler(word)).collect_vec());
    // A header of only a currency's sign is normalised to the likes of `gbp`.
    let is_sign =
        slot.columns.iter().all(|(_, of)| of.header.chars().count() == 1 && of.name.len() > 1);
    match start {
        _ if is_sign && slot.stats.unit == Some(Unit::Money) => AMOUNT.to_owned(),
        Some(words) if !words.is_empty() => words.iter().rev().join("_"),
        _ => name,
    }
}

/// Where tables head their labels each in its own way, as with `Wheat` and `Rice`, no one of the
/// headers names them all.
fn label_name(slot: &Slot, ballots: &[(String, u64)]) -> String {
    let weight = |name: &str| match name {
        _ if is_placeholder(name) || names_scale(name) => 0,
        _ if is_dated(name) || name.starts_with(char::is_numeric) => 1,
        _ => TELLING_VOTES,
    };
    let name =
        elect(ballots.iter().map(|(name, documents)| (name.as_str(), weight(name) * documents)));
    let own = Name::new(&name);
    let (like, unlike): (Vec<_>, Vec<_>) =
        ballots.iter().partition(|(of, _)| own.likeness(&Name::new(of)) > 0.0);
    let [like, unlike] =
        [like, unlike].map(|ballots| ballots.iter().map(|(_, documents)| documents).sum::<u64>());
    let is_true = like >= unlike || slot.keys().is_some() && weight(&name) == TELLING_VOTES;
    match slot.signature.content.kind {
        ContentKind::Time if is_placeholder(&name) => "date".to_owned(),
        ContentKind::Text if (!is_true || names_scale(&name)) && slot.role == ColumnRole::Label => {
            "label".to_owned()
        }
        _ => name,
    }
}

/// A label's header on a page can run to a sentence. This is its subject.
fn shortened<'a>(name: &'a str, header: &str) -> &'a str {
    let name = unnumbered(name);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_shortened_to_its_subject() {
        for (header, name) in [
            ("Column 2 Berth", "berth"),
            ("Column 2", "column_2"),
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
