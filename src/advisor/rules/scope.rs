//! Tables whose headers differ only in words that all of a table's amounts share, such as the name
//! of a state. Those words become a constant, and the rest of each header names its property.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::roles::is_amount;
use crate::matching::{Contrasts, Name, Relation};
use crate::model::family::{Family, FamilyColumn};
use crate::model::ids::FamilyId;
use crate::model::names::{is_dated, normalise};
use crate::model::shaping::made;

pub const SCOPE: &str = "scope";
/// Fewer amounts share words by chance.
const FEWEST_AMOUNTS: usize = 3;

/// A column's name, without its footnotes and the words that its family has as its scope.
pub fn wording(column: &FamilyColumn, family: &Family) -> String {
    let name = column.unmarked_name();
    let scope = family.column(&made(SCOPE)).and_then(|scope| scope.stats.sample.values().next());
    let Some(scope) = scope.map(normalise) else { return name };
    let rest = format!("_{name}_").replacen(&format!("_{scope}_"), "_", 1);
    Some(rest.trim_matches('_').to_owned()).filter(|rest| !rest.is_empty()).unwrap_or(name)
}

/// The scope, as printed, of each family that has one.
pub fn scopes<'f>(
    families: impl Iterator<Item = &'f Family>,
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
        let own = own.filter(|(_, words)| !words.is_empty()).collect_vec();
        let names = own.iter().map(|(_, words)| words).unique().map(|words| Name::new(words)).collect_vec();
        let mut pairs = names.iter().array_combinations();
        if pairs.all(|[a, b]| contrasts.relation(a, b) != Relation::Contradicts) && names.len() > 1 {
            scopes.extend(own.iter().filter_map(|(family, words)| Some((&family.id, printed(words, family)?))));
        }
    }
    scopes
}

/// The words that all its amounts' names have, in order, and what is left of each name.
fn divide(family: &Family) -> Option<(Vec<String>, BTreeSet<String>)> {
    let amounts = family.columns.iter().filter(|column| is_amount(column, family));
    let names = amounts.map(FamilyColumn::unmarked_name).collect_vec();
    let is_shared = |word: &&str| names.iter().all(|name| name.split('_').contains(word));
    let shared = names.first()?.split('_').filter(is_shared).unique().map(str::to_owned).collect_vec();
    let core = |name: &String| name.split('_').filter(|word| !is_shared(word)).join("_");
    let is_plain = names.len() >= FEWEST_AMOUNTS && !shared.is_empty() && !is_dated(&shared.join("_"));
    is_plain.then(|| (shared, names.iter().map(core).collect()))
}

/// The run of a header's words that is normalised to `words`.
fn printed(words: &str, family: &Family) -> Option<String> {
    let header = &family.columns.iter().find(|column| column.name.contains(words))?.header;
    let tokens = header.split_whitespace().collect_vec();
    let mut runs = (1..=tokens.len()).flat_map(|length| tokens.windows(length)).map(|run| run.join(" "));
    let run = runs.find(|run| normalise(run) == words)?;
    Some(run.trim_matches(|c: char| !c.is_alphanumeric()).to_owned())
}
