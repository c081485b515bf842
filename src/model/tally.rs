//! A column's cells, counted by their kind of value.

use serde::{Deserialize, Serialize};

use super::value::{Literal, ValueType};

/// A column's cells of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub kind: ValueKind,
    pub cells: u64,
    /// Where the first of them is, and how it is printed.
    pub page: u32,
    pub row: usize,
    pub example: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    Number,
    Date,
    Timestamp,
    Text,
}

impl ValueKind {
    /// None for no value.
    pub fn of(value: &str) -> Option<Self> {
        (!value.is_empty()).then(|| match Literal::of(value) {
            Literal::Number { .. } => Self::Number,
            Literal::Date => Self::Date,
            Literal::Timestamp => Self::Timestamp,
            Literal::Code | Literal::Text => Self::Text,
        })
    }

    /// Whether a property of this type would show `value` as NULL.
    pub fn is_misfit(value: &str, value_type: ValueType) -> bool {
        Self::of(value).is_some_and(|kind| !kind.fits(value_type))
    }

    /// Whether a property of this type shows such a value, and not NULL.
    pub fn fits(self, value_type: ValueType) -> bool {
        match value_type {
            ValueType::Empty | ValueType::Text => true,
            ValueType::Integer | ValueType::Decimal { .. } => self == Self::Number,
            ValueType::Date => self == Self::Date,
            ValueType::Timestamp => matches!(self, Self::Date | Self::Timestamp),
        }
    }
}
