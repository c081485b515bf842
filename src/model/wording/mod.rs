//! The wordings in a view's labels and periods, and what an advisor may say that they stand for.

mod gate;
mod rewording;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use self::gate::{Spoken, apply};
pub use self::rewording::Rewording;
pub use self::survey::{MOST_PER_PROPERTY, WordingSurvey};
use super::ids::{FamilyId, digest};
use super::long_form::{PERIOD, PERIOD_DATE, PERIOD_MONTHS, PERIOD_YEAR};

/// What the wording of a period can settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PeriodField {
    Date,
    Year,
    Months,
}

/// What reading made of a period's wording in some row, in the order of [`PeriodField::ALL`].
pub type PeriodReading = (String, [Option<String>; 3]);
/// By family or topic.
pub type PeriodReadings = BTreeMap<FamilyId, Vec<PeriodReading>>;

/// The wordings of one property.
#[derive(Clone, Debug, Default)]
pub struct Wordings {
    pub object_type: String,
    /// What a row of that records.
    pub about: String,
    pub property: String,
    /// Those that an advisor has seen, as the view shows them.
    pub known: Vec<String>,
    pub new: Vec<Wording>,
}

#[derive(Clone, Debug, Default)]
pub struct Wording {
    pub text: String,
    /// A family that may have it, and whose rows the view served before this round.
    pub served_by: Option<FamilyId>,
    /// For a period, each value that reading has made of it.
    pub readings: BTreeMap<PeriodField, BTreeSet<Option<String>>>,
}

/// An advisor's word on one wording, which has yet to be checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub object_type: String,
    pub property: String,
    pub wording: String,
    /// None for an alias.
    pub field: Option<PeriodField>,
    pub value: String,
}

impl PeriodField {
    pub const ALL: [Self; 3] = [Self::Date, Self::Year, Self::Months];

    pub fn word(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::Year => "year",
            Self::Months => "months",
        }
    }

    fn property(self) -> &'static str {
        match self {
            Self::Date => PERIOD_DATE,
            Self::Year => PERIOD_YEAR,
            Self::Months => PERIOD_MONTHS,
        }
    }
}

impl Wordings {
    pub fn are_periods(&self) -> bool {
        self.property == PERIOD
    }

    /// What stands for each new wording among those that have been seen.
    pub fn marks(&self) -> impl Iterator<Item = String> {
        self.new.iter().map(|wording| self.mark(&wording.text))
    }

    fn mark(&self, text: &str) -> String {
        digest([self.object_type.as_str(), &self.property, text])
    }
}
