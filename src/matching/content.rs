//! What a column's values are like, and how alike two columns' values are.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};

use super::index::{Key, key};
use super::name::{is_filler, words};
use crate::model::stats::{ColumnStats, Unit};
use crate::model::value::Literal;
use crate::vocabulary::Term;

/// Whole numbers below this turn up in any count, so sharing them says little.
const SMALL_NUMBER: f64 = 200.0;
const SMALL_NUMBER_WEIGHT: f64 = 0.15;
/// A slight value adds this to the size of its set, so sets of nothing else overlap by half at most.
const LEAST_BULK: f64 = 0.3;
/// Added to the size of a set before dividing by it, so that one shared value proves nothing.
const DOUBT: f64 = 1.0;
/// Shared words are weaker evidence than shared values.
const WORD_DISCOUNT: f64 = 0.85;
/// Fewer rows than this can be the same by chance.
const FEWEST_TWIN_ROWS: u64 = 5;
/// A value's pattern is cut here, so that all prose has the same one.
const PATTERN_LENGTH: usize = 6;
/// The form of a column with no values neither fits nor conflicts with another's.
const UNKNOWN_FORM: f64 = 0.5;
/// Values and words offered to the index per column.
const INDEXED: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ContentKind {
    Empty,
    Number,
    Time,
    Text,
}

impl ContentKind {
    pub fn of(stats: &ColumnStats) -> Self {
        match stats.value_type() {
            _ if stats.filled() == 0 => Self::Empty,
            value_type if value_type.is_numeric() => Self::Number,
            value_type if value_type.is_temporal() => Self::Time,
            _ => Self::Text,
        }
    }
}

/// A column's statistics, ready to compare.
#[derive(Clone, Debug)]
pub struct Content {
    pub kind: ContentKind,
    pub unit: Option<Unit>,
    /// Distinct values per filled cell.
    pub variety: f64,
    /// Characters per value.
    pub length: f64,
    filled: u64,
    fractional: bool,
    values: Bag,
    /// The words and numerals within its texts.
    tokens: Bag,
    words: Bag,
    patterns: Bag,
    magnitudes: Bag,
}

impl Content {
    pub fn new(stats: &ColumnStats) -> Self {
        let (kind, filled) = (ContentKind::of(stats), stats.filled());
        let sample = stats.sample.values();
        let texts = sample.clone().filter(|value| Literal::of(value) == Literal::Text);
        let tokens = Bag::set(texts.flat_map(words).filter_map(weighed_word));
        // A size also counts for its neighbours, so that the edge of a bucket does not matter.
        let magnitudes = stats.magnitudes.iter().flat_map(|(bucket, count)| {
            [(-1, 1.0), (0, 2.0), (1, 1.0)]
                .map(|(step, weight)| (key(i32::from(*bucket) + step), weight * *count as f64))
        });
        Self {
            kind,
            unit: stats.unit,
            variety: (stats.sample.distinct() as f64 / filled.max(1) as f64).min(1.0),
            length: stats.chars as f64 / filled.max(1) as f64,
            filled,
            fractional: sample.clone().any(has_fraction),
            values: Bag::set(sample.clone().map(weighed_value)),
            words: Bag::set(tokens.entries.iter().copied().filter(|(_, weight)| *weight >= 1.0)),
            tokens,
            patterns: Bag::shares(sample.map(|value| (key(pattern(value)), 1.0))),
            magnitudes: Bag::shares(magnitudes),
        }
    }

    /// How far the two hold the same values, or the same words, from 0 to 1.
    pub fn overlap(&self, other: &Self) -> f64 {
        f64::max(
            self.values.overlap(&other.values),
            WORD_DISCOUNT * self.tokens.overlap(&other.tokens),
        )
    }

    /// How far the two use the same words, numerals aside, from 0 to 1.
    pub fn vocabulary(&self, other: &Self) -> f64 {
        self.words.overlap(&other.words)
    }

    /// The share of their numbers that are of the same size.
    pub fn same_size(&self, other: &Self) -> f64 {
        self.magnitudes.shared(&other.magnitudes)
    }

    /// How far the values look alike, whether or not any is shared, from 0 to 1.
    pub fn form(&self, other: &Self) -> f64 {
        let variety = ratio(self.variety, other.variety).sqrt();
        let looks =
            || (self.patterns.shared(&other.patterns) + ratio(self.length, other.length)) / 2.0;
        match (self.kind, other.kind) {
            (ContentKind::Empty, _) | (_, ContentKind::Empty) => UNKNOWN_FORM,
            (ContentKind::Time, ContentKind::Time) => 1.0,
            (ContentKind::Time, _) | (_, ContentKind::Time) => 0.0,
            (ContentKind::Number, ContentKind::Number) if self.units_differ(other) => 0.0,
            (ContentKind::Number, ContentKind::Number) => {
                let fractions = f64::from(self.fractional == other.fractional);
                (2.0 * self.same_size(other) + fractions + variety) / 4.0
            }
            (ContentKind::Text, ContentKind::Text) => (2.0 * looks() + variety) / 3.0,
            _ => looks() * variety,
        }
    }

    pub fn units_differ(&self, other: &Self) -> bool {
        self.unit.zip(other.unit).is_some_and(|(mine, theirs)| mine != theirs)
    }

    /// Whether one looks like a copy of the other: as many cells, with the same values about as
    /// often.
    pub fn is_twin(&self, other: &Self) -> bool {
        let as_often = match (self.kind, other.kind) {
            (ContentKind::Text, ContentKind::Text) => self.length == other.length,
            (ContentKind::Number, ContentKind::Number) => {
                self.magnitudes.entries == other.magnitudes.entries
            }
            _ => true,
        };
        self.filled == other.filled
            && self.filled >= FEWEST_TWIN_ROWS
            && self.values.entries.len() > 1
            && self.values.entries == other.values.entries
            && as_often
    }

    /// Index keys for its values, its words and its form.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let form = [self.patterns.heaviest(), self.magnitudes.heaviest()];
        let values = self.values.keys().take(INDEXED);
        values.chain(self.word_keys()).chain(form.into_iter().flatten())
    }

    pub fn word_keys(&self) -> impl Iterator<Item = Key> {
        self.words.keys().take(INDEXED)
    }
}

/// Weighted keys, in key order.
#[derive(Clone, Debug)]
struct Bag {
    entries: Vec<(Key, f64)>,
    size: f64,
}

impl Bag {
    /// Each key once.
    fn set(entries: impl Iterator<Item = (Key, f64)>) -> Self {
        let sorted = entries.sorted_by_key(|(key, _)| *key);
        let entries = sorted.dedup_by(|a, b| a.0 == b.0).collect_vec();
        let bulk = |weight: f64| if weight > 0.0 { weight.max(LEAST_BULK) } else { 0.0 };
        Self { size: entries.iter().map(|(_, weight)| bulk(*weight)).sum(), entries }
    }

    /// Each key with its share of the whole weight.
    fn shares(entries: impl Iterator<Item = (Key, f64)>) -> Self {
        let mut sums = BTreeMap::<Key, f64>::new();
        entries.for_each(|(key, weight)| *sums.entry(key).or_default() += weight);
        let whole: f64 = sums.values().sum();
        Self::set(sums.into_iter().map(|(key, sum)| (key, sum / whole)))
    }

    fn keys(&self) -> impl Iterator<Item = Key> {
        self.entries.iter().map(|(key, _)| *key)
    }

    fn heaviest(&self) -> Option<Key> {
        self.entries.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(key, _)| *key)
    }

    fn shared(&self, other: &Self) -> f64 {
        let pairs = self.entries.iter().merge_join_by(&other.entries, |a, b| a.0.cmp(&b.0));
        pairs.filter_map(EitherOrBoth::both).map(|(a, b)| a.1.min(b.1)).sum()
    }

    /// Midway between containment in the larger set and the cosine of the two.
    fn overlap(&self, other: &Self) -> f64 {
        let smaller = self.size.min(other.size);
        let mean = (self.size * other.size).sqrt();
        self.shared(other) / ((smaller + mean) / 2.0 + DOUBT)
    }
}

/// A value whatever its case, punctuation or padding, and how much sharing it says.
fn weighed_value(value: &str) -> (Key, f64) {
    if matches!(Literal::of(value), Literal::Number { .. } | Literal::Code)
        && let Ok(number) = value.parse::<f64>()
    {
        let small = number.fract() == 0.0 && number.abs() < SMALL_NUMBER;
        return (key(number.to_bits()), if small { SMALL_NUMBER_WEIGHT } else { 1.0 });
    }
    let plain: String = words(value.trim_end_matches(" 00:00:00")).collect();
    (key(("value", &plain)), f64::from(!plain.is_empty() && !Term::Commonplace.is(&plain)))
}

fn weighed_word(word: String) -> Option<(Key, f64)> {
    let weight = if word.starts_with(char::is_numeric) || word.len() == 1 {
        SMALL_NUMBER_WEIGHT
    } else {
        1.0
    };
    let telling = !is_filler(&word) && !Term::Commonplace.is(&word);
    telling.then(|| (key(("word", word)), weight))
}

fn has_fraction(value: &str) -> bool {
    matches!(Literal::of(value), Literal::Number { value, .. } if value.fract() != 0.0)
}

/// `AB-1234 x` as `a-9a`: each run of letters or digits is one mark.
fn pattern(value: &str) -> String {
    let marks = value.chars().filter(|c| !c.is_whitespace()).map(|c| match c {
        _ if c.is_numeric() => '9',
        _ if c.is_alphabetic() => 'a',
        other => other,
    });
    marks.dedup().take(PATTERN_LENGTH).collect()
}

/// The smaller over the larger.
fn ratio(a: f64, b: f64) -> f64 {
    if a == b { 1.0 } else { a.min(b) / a.max(b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn content(values: &str) -> Content {
        Content::new(&ColumnStats::of(values.split('|')))
    }

    #[test]
    fn values_overlap_whatever_their_case_or_padding() {
        let towns = content("Port Vale|Oakby|St. Anne|Milford");
        assert!(towns.overlap(&content("PORT VALE|oakby|St Anne|Milford")) > 0.75);
        assert!(content("0877|1389|0736").overlap(&content("877|1389.0|736")) > 0.7);
    }

    #[test]
    fn flags_and_small_counts_are_weak_evidence() {
        assert_eq!(content("Yes|No|N/A").overlap(&content("yes|no|n/a")), 0.0);
        assert!(content("1|2|3|4").overlap(&content("1|2|3|4")) < 0.4);
    }

    #[test]
    fn a_twin_has_the_same_values_as_often() {
        let flags = content("yes|no|no|no|no|no");
        assert!(flags.is_twin(&content("no|no|no|no|no|yes")));
        assert!(!flags.is_twin(&content("yes|yes|yes|yes|no|no")));
    }

    #[test]
    fn numbers_of_one_size_have_one_form() {
        let salaries = content("51000|64000|72500|98000");
        assert!(salaries.form(&content("55500|61000|79000|91000")) > 0.8);
        assert!(salaries.form(&content("12.5|18.75|31.2|40.1")) < 0.3);
        assert_eq!(salaries.form(&content("2020-01-01|2020-02-01")), 0.0);
    }
}
