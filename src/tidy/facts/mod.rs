//! What a document states about itself. A missing fact is better than a wrong one.

mod fields;
mod party;
mod term;

use itertools::Itertools;

pub use self::fields::{day, field_lines};
use super::values::Habits;
use crate::model::context::Fact;
use crate::model::grid::Passage;
use crate::vocabulary::Term;

/// A contract names its parties and its term within so many pages, and so much of each.
const COVER_PAGES: usize = 4;
const COVER_BYTES: usize = 3000;

/// At most one of each name.
pub fn read(prose: &[Passage], field_lines: &[String], habits: &Habits) -> Vec<Fact> {
    let cover = prose.iter().take(COVER_PAGES).map(|Passage { page, text }| Passage {
        page: *page,
        text: text[..text.floor_char_boundary(COVER_BYTES)].to_owned(),
    });
    let cover = cover.filter(|page| Term::Contract.is_in(&page.text)).collect_vec();
    let mut facts = party::read(&cover);
    if !cover.is_empty() {
        facts.extend(term::read(&cover, prose, habits));
    }
    facts.extend(fields::read(field_lines, habits));
    facts.into_iter().unique_by(|fact| fact.name.clone()).collect()
}

#[cfg(test)]
mod tests;
