//! Some of a column's distinct values, chosen so that the order of their arrival does not matter.

use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize, Serializer};

use super::texts::Texts;

/// Distinct values kept per column: enough to estimate overlap, few enough to store per family.
const SAMPLE_SIZE: usize = 96;
/// Longer values are cut.
pub const SAMPLE_CHARS: usize = 80;
/// A title may name its publisher and its report before its subject.
const TITLE_CHARS: usize = 240;

/// The distinct values with the smallest hashes. Two columns that share values keep the same ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Sample {
    /// The hashes, from the least, and the value that has each.
    ranks: Vec<u64>,
    texts: Texts,
}

impl Sample {
    pub fn add(&mut self, text: &str) {
        self.add_cut(text, SAMPLE_CHARS);
    }

    pub fn add_title(&mut self, text: &str) {
        self.add_cut(text, TITLE_CHARS);
    }

    fn add_cut(&mut self, text: &str, chars: usize) {
        let end = (text.len() > chars).then(|| text.char_indices().nth(chars)).flatten();
        let text = end.map_or(text, |(end, _)| &text[..end]);
        let rank = rank(text);
        if self.ranks.get(SAMPLE_SIZE - 1).is_none_or(|last| rank < *last)
            && let Err(at) = self.ranks.binary_search(&rank)
        {
            self.ranks.insert(at, rank);
            self.texts.insert(at, text);
            self.ranks.truncate(SAMPLE_SIZE);
            self.texts.truncate(SAMPLE_SIZE);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if self.ranks != other.ranks && !other.ranks.is_empty() {
            *self = Self::of_ranked(self.ranked().merge_by(other.ranked(), |a, b| a.0 <= b.0));
        }
    }

    fn ranked(&self) -> impl Iterator<Item = (u64, &str)> {
        self.ranks.iter().copied().zip(self.texts.iter())
    }

    fn of_ranked<'t>(in_order: impl Iterator<Item = (u64, &'t str)>) -> Self {
        let kept = in_order.dedup_by(|a, b| a.0 == b.0).take(SAMPLE_SIZE);
        let (mut ranks, texts): (Vec<u64>, Vec<&str>) = kept.unzip();
        let mut texts = Texts::from_iter(texts);
        ranks.shrink_to_fit();
        texts.shrink_to_fit();
        Self { ranks, texts }
    }

    /// The kept values, in an arbitrary but stable order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.texts.iter()
    }

    /// The share of the smaller sample's values that the other has too.
    pub fn share_in(&self, other: &Self) -> f64 {
        let ranks = self.ranks.iter().merge_join_by(&other.ranks, Ord::cmp);
        let shared = ranks.filter(EitherOrBoth::is_both).count();
        shared as f64 / self.ranks.len().min(other.ranks.len()).max(1) as f64
    }

    /// Whether it has every distinct value, though a long one is cut.
    pub fn is_complete(&self) -> bool {
        self.ranks.len() < SAMPLE_SIZE
    }

    /// The number of distinct values: exact while all are kept, and estimated beyond that.
    pub fn distinct(&self) -> u64 {
        match self.ranks.get(SAMPLE_SIZE - 1) {
            Some(last) => (((SAMPLE_SIZE - 1) as f64 * u64::MAX as f64 / *last as f64) as u64)
                .max(SAMPLE_SIZE as u64),
            None => self.ranks.len() as u64,
        }
    }
}

impl From<Vec<String>> for Sample {
    fn from(values: Vec<String>) -> Self {
        Self::of_ranked(values.iter().map(|text| (rank(text), text.as_str())).sorted())
    }
}

impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.values())
    }
}

/// FNV-1a with a final mix. Stored samples depend on it, so it must never change.
fn rank(text: &str) -> u64 {
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    let hash = (hash ^ (hash >> 33)).wrapping_mul(0xff51_afd7_ed55_8ccd);
    hash ^ (hash >> 33)
}
