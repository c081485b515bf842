//! An inverted index that finds an item's likely neighbours in bounded time.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

/// The most items read under one key. A key that more have, such as a common word, would
/// otherwise make a search quadratic, and says little anyway.
const WINDOW: usize = 48;

/// The hash of a feature. It is never stored.
pub type Key = u64;

pub fn key(feature: impl Hash) -> Key {
    let mut hasher = DefaultHasher::new();
    feature.hash(&mut hasher);
    hasher.finish()
}

/// Items, numbered from 0, by the keys that they have.
#[derive(Debug)]
pub struct Index {
    keys: Vec<Vec<Key>>,
    items: HashMap<Key, Vec<usize>>,
}

impl Index {
    pub fn new<K: Iterator<Item = Key>>(items: impl Iterator<Item = K>) -> Self {
        let keys = items.map(|keys| keys.sorted_unstable().dedup().collect_vec()).collect_vec();
        let postings = keys.iter().enumerate();
        let postings = postings.flat_map(|(item, keys)| keys.iter().map(move |key| (*key, item)));
        Self { items: postings.into_group_map(), keys }
    }

    /// Other items that share keys with `item`, those that share the most and the rarest first.
    pub fn neighbours(&self, item: usize) -> impl Iterator<Item = usize> + use<> {
        let mut votes = Vec::new();
        for holders in self.keys[item].iter().map(|key| &self.items[key]) {
            let weight = 1.0 / (holders.len() as f64).sqrt();
            votes.extend(window(holders, item).map(|other| (other, weight)));
        }
        votes.sort_by_key(|(other, _)| *other);
        let sums = votes.chunk_by(|a, b| a.0 == b.0);
        let sums = sums.map(|votes| (votes[0].0, votes.iter().map(|vote| vote.1).sum::<f64>()));
        sums.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(other, _)| other)
    }
}

/// The holders of a key that are numbered nearest to `item`, without it.
fn window(holders: &[usize], item: usize) -> impl Iterator<Item = usize> {
    let centre = holders.partition_point(|other| *other < item);
    let start = centre.saturating_sub(WINDOW / 2).min(holders.len().saturating_sub(WINDOW));
    holders[start..].iter().copied().take(WINDOW).filter(move |other| *other != item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_key_outranks_a_common_one_and_the_search_is_bounded() {
        let keys = |item: u64| [0, if item == 999 { 1 } else { item + 1 }].into_iter();
        let found = Index::new((0..1000).map(keys)).neighbours(0).collect_vec();
        assert_eq!(found[0], 999);
        assert!(found.len() <= WINDOW);
    }
}
