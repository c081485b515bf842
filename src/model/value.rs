//! Canonical cell text, and the types that views give it.

use std::fmt;

use chrono::{NaiveDate, NaiveDateTime};
use serde::{Deserialize, Serialize};

/// The most digits that DuckDB's `DECIMAL` holds.
pub const MAX_PRECISION: u8 = 38;
/// The most digits that always fit a `BIGINT`, and DuckDB's fast `DECIMAL`.
pub const FAST_PRECISION: u8 = 18;

/// The sign between the whole part of a printed number and its fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    #[default]
    Point,
    Comma,
}

/// How `2/4/2012` is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    DayFirst,
    MonthFirst,
}

/// What a non-empty canonical text stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    /// `-1234.5`: no grouping, no exponent and no leading zero.
    Number {
        value: f64,
        digits: u8,
        scale: u8,
    },
    /// `007`: digits that would lose their leading zero as a number.
    Code,
    /// `2020-03-01`
    Date,
    /// `2020-03-01 17:05:00`
    Timestamp,
    Text,
}

impl Literal {
    pub fn of(text: &str) -> Self {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) =
            unsigned.split_once('.').map_or((unsigned, None), |(w, f)| (w, Some(f)));
        let all_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if all_digits(whole) && fraction.is_none_or(all_digits) {
            let scale = fraction.map_or(0, str::len);
            let fits = whole.len() + scale <= usize::from(MAX_PRECISION);
            return match text.parse() {
                Ok(value) if fits && (whole == "0" || !whole.starts_with('0')) => {
                    Self::Number { value, digits: whole.len() as u8, scale: scale as u8 }
                }
                _ => Self::Code,
            };
        }
        let dashed = text.as_bytes().get(4) == Some(&b'-');
        match text.len() {
            10 if dashed && parse_date(text).is_some() => Self::Date,
            19 if dashed && NaiveDateTime::parse_from_str(text, "%F %T").is_ok() => Self::Timestamp,
            _ => Self::Text,
        }
    }
}

/// The day of a canonical date or timestamp.
pub fn parse_date(text: &str) -> Option<NaiveDate> {
    text.get(..10)?.parse().ok()
}

/// The type of a property in a governed view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ValueType {
    /// No value has been seen. Views show it as text.
    #[default]
    Empty,
    Integer,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Date,
    Timestamp,
    Text,
}

/// A type as a steward names it. A decimal's size follows its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum TypeChoice {
    Text,
    Integer,
    Decimal,
    Date,
    Timestamp,
}

impl From<TypeChoice> for ValueType {
    fn from(choice: TypeChoice) -> Self {
        match choice {
            TypeChoice::Text => Self::Text,
            TypeChoice::Integer => Self::Integer,
            TypeChoice::Decimal => Self::Decimal { precision: FAST_PRECISION, scale: 2 },
            TypeChoice::Date => Self::Date,
            TypeChoice::Timestamp => Self::Timestamp,
        }
    }
}

impl ValueType {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal { .. })
    }

    pub fn is_temporal(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp)
    }

    /// The narrowest type of the same kind that holds both, or `None` if their kinds differ.
    pub fn widen(self, other: Self) -> Option<Self> {
        use ValueType::{Date, Decimal, Empty, Integer, Timestamp};
        match (self, other) {
            (Empty, wider) | (wider, Empty) => Some(wider),
            (Integer, wider @ Decimal { .. }) | (wider @ Decimal { .. }, Integer) => Some(wider),
            (Decimal { precision: p, scale: s }, Decimal { precision: q, scale: t }) => {
                Some(Decimal { precision: p.max(q), scale: s.max(t) })
            }
            (Date, Timestamp) | (Timestamp, Date) => Some(Timestamp),
            _ => (self == other).then_some(self),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Empty | Self::Text => "text",
            Self::Integer => "integer",
            Self::Decimal { .. } => "decimal",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_canonical_text_is_read_as_a_value() {
        assert_eq!(Literal::of("-25.75"), Literal::Number { value: -25.75, digits: 2, scale: 2 });
        assert_eq!(Literal::of("007"), Literal::Code);
        assert_eq!(Literal::of("2020-03-01"), Literal::Date);
        assert_eq!(Literal::of("2020-03-01 17:05:00"), Literal::Timestamp);
        for text in ["1,200", "1e3", "1.", ".5", "2020-13-01", "NaN"] {
            assert_eq!(Literal::of(text), Literal::Text, "{text}");
        }
    }

    #[test]
    fn widening_stays_within_a_kind() {
        let cents = ValueType::Decimal { precision: 18, scale: 2 };
        assert_eq!(ValueType::Integer.widen(cents), Some(cents));
        assert_eq!(ValueType::Empty.widen(ValueType::Date), Some(ValueType::Date));
        assert_eq!(ValueType::Integer.widen(ValueType::Text), None);
    }
}
