//! Column statistics that merge to the same result in any order, so that a model does not depend
//! on which document arrived first.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::Aspect;
use super::value::{FAST_PRECISION, Literal, MAX_PRECISION, ValueType};

/// Distinct values kept per column: enough to estimate overlap, few enough to store per family.
const SAMPLE_SIZE: usize = 96;
/// Longer values are cut in the sample.
const SAMPLE_CHARS: usize = 80;
/// A title may name its publisher and its report before its subject.
const TITLE_CHARS: usize = 240;
/// A column takes the type of this share of its values; the rest are misfits.
const DOMINANT_SHARE: f64 = 0.8;
/// Histogram buckets per power of ten.
const BUCKETS_PER_DECADE: f64 = 4.0;

/// What the printed amounts of a column are counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Money,
    Percent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnStats {
    pub empty: u64,
    pub numbers: u64,
    pub codes: u64,
    pub dates: u64,
    pub timestamps: u64,
    pub texts: u64,
    /// Characters in all values.
    pub chars: u64,
    /// The most digits before the decimal point.
    pub digits: u8,
    /// The most digits after it.
    pub scale: u8,
    /// The least and greatest number.
    pub range: Option<(f64, f64)>,
    /// Counts of non-zero numbers by the logarithm of their size.
    pub magnitudes: BTreeMap<i16, u64>,
    pub unit: Option<Unit>,
    /// Each basis, currency and scale that some row's context gives its amounts.
    #[serde(default)]
    pub stated: BTreeSet<(Aspect, String)>,
    pub sample: Sample,
}

impl ColumnStats {
    /// Statistics of canonical values.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut stats = Self::default();
        values.into_iter().for_each(|value| stats.add(value));
        stats
    }

    /// Statistics of several columns as one.
    pub fn together<'a>(columns: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut stats = Self::default();
        columns.into_iter().for_each(|column| stats.merge(column));
        stats
    }

    pub fn add(&mut self, text: &str) {
        if text.is_empty() {
            self.empty += 1;
            return;
        }
        self.chars += text.chars().count() as u64;
        self.sample.add(text);
        match Literal::of(text) {
            Literal::Number { value, digits, scale } => {
                self.numbers += 1;
                self.cover(digits, scale, Some((value, value)));
                if value != 0.0 {
                    let bucket = (value.abs().log10() * BUCKETS_PER_DECADE).floor() as i16;
                    *self.magnitudes.entry(bucket).or_default() += 1;
                }
            }
            Literal::Code => self.codes += 1,
            Literal::Date => self.dates += 1,
            Literal::Timestamp => self.timestamps += 1,
            Literal::Text => self.texts += 1,
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.merge_counts(other);
        self.sample.merge(&other.sample);
    }

    /// Merges all but the sample, which is the costly part and says nothing about the type.
    pub fn merge_counts(&mut self, other: &Self) {
        self.empty += other.empty;
        self.numbers += other.numbers;
        self.codes += other.codes;
        self.dates += other.dates;
        self.timestamps += other.timestamps;
        self.texts += other.texts;
        self.chars += other.chars;
        self.cover(other.digits, other.scale, other.range);
        for (bucket, count) in &other.magnitudes {
            *self.magnitudes.entry(*bucket).or_default() += count;
        }
        self.unit = self.unit.max(other.unit);
        self.stated.extend(other.stated.iter().cloned());
    }

    fn cover(&mut self, digits: u8, scale: u8, range: Option<(f64, f64)>) {
        self.digits = self.digits.max(digits);
        self.scale = self.scale.max(scale);
        self.range =
            self.range.into_iter().chain(range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    /// Takes `counted` afresh from the values, but keeps what only their pages showed: the unit,
    /// what is stated of them, and that `1.1` and `1.10` are codes.
    pub fn refresh(&mut self, mut counted: Self) {
        if self.codes > 0 && self.numbers == 0 {
            counted.codes += std::mem::take(&mut counted.numbers);
        }
        *self = Self { unit: self.unit, stated: std::mem::take(&mut self.stated), ..counted };
    }

    /// Numbers as their range, and other values as up to `most` of them, in order.
    pub fn gist(&self, most: usize) -> Vec<String> {
        match self.range.filter(|_| self.value_type().is_numeric()) {
            Some((least, greatest)) if least < greatest => vec![format!("{least} to {greatest}")],
            _ => self.sample.values().take(most).sorted().map(str::to_owned).collect(),
        }
    }

    /// Cells that have a value.
    pub fn filled(&self) -> u64 {
        self.numbers + self.codes + self.dates + self.timestamps + self.texts
    }

    /// The type that nearly all values have. One code makes a column of bare whole numbers text,
    /// since `007` and `7` are different codes. Among sums of money it is a stray.
    pub fn value_type(&self) -> ValueType {
        let dominant = |count: u64| count as f64 >= self.filled() as f64 * DOMINANT_SHARE;
        if self.filled() == 0 {
            ValueType::Empty
        } else if (self.codes == 0 || self.unit.is_some()) && dominant(self.numbers) {
            self.number_type()
        } else if !dominant(self.dates + self.timestamps) {
            ValueType::Text
        } else if self.timestamps == 0 {
            ValueType::Date
        } else {
            ValueType::Timestamp
        }
    }

    /// The narrowest type that holds every number seen.
    pub fn number_type(&self) -> ValueType {
        // Room for values a thousand times larger, so that growth seldom changes the type.
        let fast = self.digits + self.scale + 3 <= FAST_PRECISION;
        match self.scale {
            0 if self.digits <= FAST_PRECISION => ValueType::Integer,
            scale if fast => ValueType::Decimal { precision: FAST_PRECISION, scale },
            scale => ValueType::Decimal {
                precision: MAX_PRECISION,
                scale: scale.min(MAX_PRECISION - self.digits),
            },
        }
    }

    /// How many values are of another kind than `wanted`, and so are NULL in a view of that type.
    pub fn misfits(&self, wanted: ValueType) -> u64 {
        match wanted {
            ValueType::Empty | ValueType::Text => 0,
            ValueType::Integer | ValueType::Decimal { .. } => self.filled() - self.numbers,
            ValueType::Date => self.filled() - self.dates,
            ValueType::Timestamp => self.filled() - self.dates - self.timestamps,
        }
    }
}

/// The distinct values with the smallest hashes. Two columns that share values keep the same ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Sample(BTreeMap<u64, String>);

impl Sample {
    pub fn add(&mut self, text: &str) {
        self.add_cut(text, SAMPLE_CHARS);
    }

    pub fn add_title(&mut self, text: &str) {
        self.add_cut(text, TITLE_CHARS);
    }

    fn add_cut(&mut self, text: &str, chars: usize) {
        let text = text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end]);
        self.offer(rank(text), text);
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(rank, text)| self.offer(*rank, text));
    }

    fn offer(&mut self, rank: u64, text: &str) {
        if self.0.len() == SAMPLE_SIZE
            && self.0.last_key_value().is_some_and(|(last, _)| rank > *last)
        {
            return;
        }
        self.0.entry(rank).or_insert_with(|| text.to_owned());
        if self.0.len() > SAMPLE_SIZE {
            self.0.pop_last();
        }
    }

    /// The kept values, in an arbitrary but stable order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.values().map(String::as_str)
    }

    /// The share of the smaller sample's values that the other has too.
    pub fn share_in(&self, other: &Self) -> f64 {
        let shared = self.0.keys().filter(|rank| other.0.contains_key(rank)).count();
        shared as f64 / self.0.len().min(other.0.len()).max(1) as f64
    }

    /// The number of distinct values: exact while all are kept, and estimated beyond that.
    pub fn distinct(&self) -> u64 {
        match self.0.last_key_value() {
            Some((last, _)) if self.0.len() == SAMPLE_SIZE => {
                (((SAMPLE_SIZE - 1) as f64 * u64::MAX as f64 / *last as f64) as u64)
                    .max(SAMPLE_SIZE as u64)
            }
            _ => self.0.len() as u64,
        }
    }
}

impl From<Vec<String>> for Sample {
    fn from(values: Vec<String>) -> Self {
        Self(values.into_iter().map(|text| (rank(&text), text)).collect())
    }
}

impl From<Sample> for Vec<String> {
    fn from(sample: Sample) -> Self {
        sample.0.into_values().collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(range: std::ops::Range<u32>) -> ColumnStats {
        let texts: Vec<String> = range.map(|n| n.to_string()).collect();
        ColumnStats::of(texts.iter().map(String::as_str))
    }

    #[test]
    fn merging_in_any_order_equals_reading_everything() {
        let (mut forward, mut backward) = (numbers(0..500), numbers(500..900));
        forward.merge(&numbers(500..900));
        backward.merge(&numbers(0..500));
        assert_eq!(forward, numbers(0..900));
        assert_eq!(backward, forward);
        assert!((700..1100).contains(&forward.sample.distinct()));
    }

    #[test]
    fn codes_that_look_like_numbers_stay_codes_when_counted_afresh() {
        let mut clauses = ColumnStats { codes: 3, ..ColumnStats::default() };
        clauses.refresh(ColumnStats::of(["1.1", "1.10"]));
        assert_eq!((clauses.codes, clauses.value_type()), (2, ValueType::Text));
    }

    #[test]
    fn one_late_value_decides_the_type() {
        let mut amounts = numbers(0..1000);
        amounts.add("25.75");
        assert_eq!(amounts.value_type(), ValueType::Decimal { precision: 18, scale: 2 });
        amounts.add("n/a");
        assert_eq!(amounts.misfits(amounts.value_type()), 1);
        amounts.add("007");
        assert_eq!(amounts.value_type(), ValueType::Text);
    }
}
