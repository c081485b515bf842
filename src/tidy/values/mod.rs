//! What printed cells say: amounts, dates, and the format in which a column writes them.

pub mod date;
mod format;
mod habits;
pub mod number;

use self::date::Moment;
pub use self::format::{ColumnFormat, FormatKind, StrayPoints};
pub use self::habits::{Assumption, Habits, Votes};
use self::number::Amount;
use crate::model::stats::Unit;
use crate::vocabulary::{is_missing, is_year};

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
        } else if let Some(amount) = Amount::parse(text).filter(|amount| !amount.loose) {
            match amount.unit {
                Some(Unit::Percent) => Self::Percent,
                None if is_year(amount.figures) => Self::Year,
                _ => Self::Number,
            }
        } else if Moment::parse(text).is_some() {
            Self::Date
        } else if number::range(text).or_else(|| number::with_share(text)).is_some() {
            Self::Number
        } else {
            Self::Text
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Date | Self::Year | Self::Percent | Self::Number)
    }
}
