//! Printed cells become canonical values. Each column is surveyed whole before any cell of it is
//! read, because the decimal mark and the order of day and month belong to the column.

pub mod date;
mod habits;
pub mod number;
mod survey;

use std::ops::RangeInclusive;

use self::date::Moment;
pub use self::habits::Habits;
use self::number::Amount;
pub use self::survey::{Kind, Survey};
use super::text::is_one_of;
use crate::model::stats::Unit;

/// Four digits in this range may be a year.
pub const YEARS: RangeInclusive<i32> = 1900..=2100;

/// What one cell looks like, whatever its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Look {
    Blank,
    /// A dash or `n/a`, printed where there is no value.
    Missing,
    Text,
    Date,
    Year,
    Percent,
    Number,
}

impl Look {
    pub fn of(text: &str) -> Self {
        if text.is_empty() {
            Self::Blank
        } else if is_missing(text) {
            Self::Missing
        } else if let Some(amount) = Amount::parse(text) {
            match amount.unit {
                Some(Unit::Percent) => Self::Percent,
                None if amount.figures.parse().is_ok_and(|y| YEARS.contains(&y)) => Self::Year,
                _ => Self::Number,
            }
        } else if Moment::parse(text).is_some() {
            Self::Date
        } else if number::range(text).is_some() {
            Self::Number
        } else {
            Self::Text
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Date | Self::Year | Self::Percent | Self::Number)
    }
}

/// Whether `text` stands where there is no value.
pub fn is_missing(text: &str) -> bool {
    const WORDS: &[&str] = &["n/a", "na", "n.a.", "n.a", "nan", "null", "#n/a", "..", "...", "…"];
    is_dash(text) || is_one_of(text, WORDS)
}

pub fn is_dash(text: &str) -> bool {
    let text = text.trim_start_matches(['$', '£', '€', ' ']);
    !text.is_empty() && text.chars().all(|c| matches!(c, '-' | '‐' | '–' | '—' | '−'))
}
