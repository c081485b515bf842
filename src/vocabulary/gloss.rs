//! Phrases that state a standard value: `per hr` and `hourly` both say `hour`.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{fold, with_current};

/// A key of a pack's `[meanings]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gloss {
    /// The span of time that an amount is paid for.
    Basis,
    /// What printed amounts are to be multiplied by.
    Scale,
    /// The degree that heads a column of a salary grid.
    Lane,
}

/// One phrase, filed under its first word.
#[derive(Debug)]
pub(super) struct GlossEntry {
    pub gloss: Gloss,
    pub tail: Vec<String>,
    pub value: String,
}

impl Gloss {
    /// Each value that `words` state, with the words that state it.
    pub fn find(self, words: &[&str]) -> Vec<(Range<usize>, String)> {
        let words = words.iter().map(|word| fold(word)).collect_vec();
        with_current(|known| {
            let starting = |start: usize| {
                let rest = &words[start + 1..];
                let fits = |entry: &&GlossEntry| {
                    let tail = rest.get(..entry.tail.len());
                    entry.gloss == self && tail.is_some_and(|tail| entry.tail == tail)
                };
                let entries = known.meanings.get(&*words[start])?.iter();
                let longest = entries.filter(fits).max_by_key(|entry| entry.tail.len())?;
                Some((start..start + 1 + longest.tail.len(), longest.value.clone()))
            };
            (0..words.len()).filter_map(starting).collect()
        })
    }
}
