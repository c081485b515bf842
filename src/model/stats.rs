//! Column statistics that merge to the same result in any order, so that a model does not depend
//! on which document arrived first.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::Aspect;
use super::sample::Sample;
use super::value::{FAST_PRECISION, Literal, MAX_PRECISION, ValueType};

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
        self.add_times(text, 1);
    }

    pub fn add_times(&mut self, text: &str, times: u64) {
        if text.is_empty() {
            self.empty += times;
            return;
        }
        self.chars += times * text.chars().count() as u64;
        self.sample.add(text);
        match Literal::of(text) {
            Literal::Number { value, digits, scale } => {
                self.numbers += times;
                self.cover(digits, scale, Some((value, value)));
                if value != 0.0 {
                    let bucket = (value.abs().log10() * BUCKETS_PER_DECADE).floor() as i16;
                    *self.magnitudes.entry(bucket).or_default() += times;
                }
            }
            Literal::Code => self.codes += times,
            Literal::Date => self.dates += times,
            Literal::Timestamp => self.timestamps += times,
            Literal::Text => self.texts += times,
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
