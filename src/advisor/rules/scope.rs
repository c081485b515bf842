//! Tables whose headers differ only in words that all of a table's amounts share, such as the name
//! of a state. Those words become a constant, and the rest of each header names its property.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::roles::{is_amount, is_vague};
use crate::matching::{Contrasts, Name, Relation};
use crate::model::family::{Family, FamilyColumn};
use crate::model::headers::is_dated;
use crate::model::ids::FamilyId;
use crate::model::names::normalise;

pub const SCOPE: &str = "scope";
/// Fewer amounts share words by chance.
const FEWEST_AMOUNTS: usize = 3;

/// The scope, as printed, of each family that has one. A `fixed` family is placed with no scope: if
/// it has words of its own, they are in its properties' names, and no other can join it.
pub fn scopes<'f>(
    families: impl Iterator<Item = &'f Family>,
    is_fixed: impl Fn(&Family) -> bool,
    contrasts: &Contrasts,
) -> BTreeMap<&'f FamilyId, String> {
    let divided = families.filter_map(|family| {
        let (shared, cores) = divide(family)?;
        Some((cores, (family, shared)))
    });
    let mut scopes = BTreeMap::new();
    for group in divided.into_group_map().into_values() {
        let common = |word: &String| group.iter().all(|(_, shared)| shared.contains(word));
        let own = group.iter().map(|(family, shared)| {
            (*family, shared.iter().filter(|word| !common(word)).join("_"))
        });
        let (plain, own): (Vec<_>, Vec<_>) = own.partition(|(_, words)| words.is_empty());
        let names =
            own.iter().map(|(_, words)| words).unique().map(|words| Name::new(words)).collect_vec();
        let contradict = |[a, b]: [&Name; 2]| contrasts.relation(a, b) == Relation::Contradicts;
        if names.len() + plain.len() > 1
            && !names.iter().any(is_vague)
            && !names.iter().array_combinations().any(contradict)
            && !own.iter().any(|(family, _)| is_fixed(family))
        {
            scopes.extend(
                own.iter()
                    .filter_map(|(family, words)| Some((&family.id, printed(words, family)?))),
            );
        }
    }
    scopes
}

/// The words that all its amounts' names have, in order, and what is left of each name.
fn divide(family: &Family) -> Option<(Vec<String>, BTreeSet<String>)> {
    let amounts = family.columns.iter().filter(|column| is_amount(column, family));
    let names = amounts.map(FamilyColumn::unmarked_name).collect_vec();
    let is_shared = |word: &&str| names.iter().all(|name| name.split('_').contains(word));
    let shared =
        names.first()?.split('_').filter(is_shared).unique().map(str::to_owned).collect_vec();
    let core = |name: &String| name.split('_').filter(|word| !is_shared(word)).join("_");
    let is_plain = names.len() >= FEWEST_AMOUNTS && !is_dated(&shared.join("_"));
    is_plain.then(|| (shared, names.iter().map(core).collect()))
}

/// The run of a header's words that is normalised to `words`.
fn printed(words: &str, family: &Family) -> Option<String> {
    let header = &family.columns.iter().find(|column| column.name.contains(words))?.header;
    let tokens = header.split_whitespace().collect_vec();
    let mut runs =
        (1..=tokens.len()).flat_map(|length| tokens.windows(length)).map(|run| run.join(" "));
    let run = runs.find(|run| normalise(run) == words)?;
    Some(run.trim_matches(|c: char| !c.is_alphanumeric()).to_owned())
}
