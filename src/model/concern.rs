//! An advisor's doubt about how a table was read. It changes nothing until a steward accepts it.

use serde::{Deserialize, Serialize};

use super::correction::{Correction, LayoutChange, Notation, RowRole};
use super::ids::FamilyId;
use super::printout::Printout;
use super::words::word;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    /// One sentence.
    pub problem: String,
    pub remedy: Option<Remedy>,
}

/// In terms of what the advisor was shown: a family's first rows, from 1, and its raw columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Remedy {
    HeaderEndsAt(u64),
    HeaderIs(u64),
    HeaderIsData,
    Role(u64, RowRole),
    FillDown(String),
    KeepWide,
    Notation(Vec<String>, Notation),
}

/// A concern as it is kept, about one table of a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Raised {
    pub family: FamilyId,
    /// The table's place among those that the document gives the family.
    pub nth: usize,
    pub problem: String,
    /// With what it would do, in words.
    pub correction: Option<(Correction, String)>,
}

impl Remedy {
    pub fn row(&self) -> Option<u64> {
        match self {
            Self::HeaderEndsAt(row) | Self::HeaderIs(row) | Self::Role(row, _) => Some(*row),
            _ => None,
        }
    }

    /// What it does, to follow "would".
    pub fn describe(&self) -> String {
        match self {
            Self::HeaderEndsAt(row) => format!("take the rows up to row {row} into the header"),
            Self::HeaderIs(row) => format!("take row {row} for the header"),
            Self::HeaderIsData => "take the header for data".to_owned(),
            Self::Role(row, role) => format!("take row {row} for a {}", word(role)),
            Self::FillDown(column) => format!("fill {column} down"),
            Self::KeepWide => "keep the table wide".to_owned(),
            Self::Notation(columns, notation) => format!("read {} {notation}", columns.join(", ")),
        }
    }

    /// The same in terms of what is printed. The cursor is on its row, if it has one.
    pub fn change(&self, printout: &Printout) -> Option<LayoutChange> {
        match self {
            Self::HeaderEndsAt(_) => printout.header_to_here(),
            // Where no header was found, there is none to take for a title.
            Self::HeaderIs(_)
                if printout.rows.iter().all(|row| row.role != Some(RowRole::Header)) =>
            {
                printout.header_to_here()
            }
            Self::HeaderIs(_) => printout.header_from_here(),
            Self::HeaderIsData => Some(LayoutChange::HeaderRows(0)),
            Self::Role(_, role) => Some(LayoutChange::Role(*role)),
            Self::FillDown(name) => {
                Some(LayoutChange::FillDown(printout.columns_of(name).pop()?, true))
            }
            Self::KeepWide => Some(LayoutChange::Unpivot(Vec::new())),
            Self::Notation(names, notation) => {
                let keys: Vec<_> =
                    names.iter().flat_map(|name| printout.columns_of(name)).collect();
                (!keys.is_empty()).then_some(LayoutChange::Notation(keys, *notation))
            }
        }
    }
}
