//! The words of column headers: what they abbreviate, and which stand in for or exclude others.

use std::collections::HashMap;

use itertools::Itertools;

use super::{fold, with_current};

/// Shorter words are one letter away from too many others.
const SHORTEST_MISSPELT: usize = 6;

/// The numbers of the sets that a word is in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sets(Vec<usize>);

/// Sets of words, by the [`stem`] of each.
#[derive(Debug, Default)]
pub(super) struct SetIndex {
    by_word: HashMap<String, Sets>,
    count: usize,
}

impl Sets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().any(|set| other.0.contains(set))
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.0.iter().copied()
    }
}

impl SetIndex {
    pub fn add<'w>(&mut self, words: impl IntoIterator<Item = &'w str>) {
        for word in words {
            self.by_word.entry(stem(word)).or_default().0.push(self.count);
        }
        self.count += 1;
    }
}

/// The form in which headers' words are compared: no case, no accents and no plural ending.
pub fn stem(word: &str) -> String {
    singular(&fold(word))
}

/// A lower-case word without the regular plural ending of English.
pub fn singular(word: &str) -> String {
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if word.len() <= 3 || ends_with_any(&["ss", "us", "is", "series"]) {
        word.to_owned()
    } else if let Some(stem) = word.strip_suffix("ies") {
        format!("{stem}y")
    } else if ends_with_any(&["sses", "xes", "ches", "shes"])
        || ends_with_any(&["luses", "nuses", "puses", "ruses", "suses", "tuses"])
    {
        word[..word.len() - 2].to_owned()
    } else {
        word.strip_suffix('s').unwrap_or(word).to_owned()
    }
}

/// The word or words that a stem stands for.
pub fn spelt_out(stem: String) -> Vec<String> {
    with_current(|known| known.spellings.get(&stem).cloned()).unwrap_or_else(|| vec![stem])
}

/// The senses of a stem, or of the known words that it misspells.
pub fn senses(stem: &str) -> Sets {
    with_current(|known| {
        let by_word = &known.synonyms.by_word;
        by_word.get(stem).cloned().unwrap_or_else(|| {
            let meant = by_word.iter().filter(|(word, _)| is_slip(stem, word));
            Sets(meant.flat_map(|(_, sets)| sets.numbers()).sorted().collect())
        })
    })
}

/// The sets in which a stem excludes the other members.
pub fn contrasts(stem: &str) -> Sets {
    with_current(|known| known.contrasts.by_word.get(stem).cloned().unwrap_or_default())
}

/// Whether two words differ by one slip of the keyboard.
pub fn is_slip(a: &str, b: &str) -> bool {
    a.len().max(b.len()) >= SHORTEST_MISSPELT
        && a.len().abs_diff(b.len()) <= 1
        && a.bytes().take(2).eq(b.bytes().take(2))
        && strsim::osa_distance(a, b) == 1
}
