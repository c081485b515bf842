//! Tables after tidying: named columns of canonical values, beside the text as printed.

use serde::{Deserialize, Serialize};

use super::grid::SourceKind;
use super::ids::FamilyId;
use super::stats::ColumnStats;
use super::texts::Texts;

/// The columns that every long-form table has.
pub const PERIOD: &str = "period";
pub const PERIOD_DATE: &str = "period_date";
pub const PERIOD_MONTHS: &str = "period_months";

/// One document, tidied and ready to load.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub kind: SourceKind,
    pub title: Option<String>,
    pub pages: u32,
    pub tables: Vec<Table>,
    pub warnings: Vec<String>,
}

/// One logical table. It has at least one column and one row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub caption: Option<String>,
    pub section: Option<String>,
    pub columns: Vec<Column>,
    /// The page of each stored row.
    pub row_pages: Vec<u32>,
    /// No header was printed, so the columns are named by position.
    pub headerless: bool,
    /// Printed rows that are not data.
    pub set_apart: Vec<SetApart>,
    /// Cells that do not fit their column, in row order.
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Normalised, and distinct within the table.
    pub name: String,
    /// As printed, flattened to one line. For a derived column, what it was derived from.
    pub header: String,
    /// Canonical text, as [`super::value::Literal`] reads it. Empty means no value.
    pub values: Texts,
    pub printed: Texts,
    pub stats: ColumnStats,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetApart {
    pub kind: SetApartKind,
    pub page: u32,
    /// The row's cells, joined by ` | `.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetApartKind {
    Total,
    Note,
    /// A heading inside the table. The rows below it carry its text in a column.
    Heading,
}

/// A stored cell that should be checked against its page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    pub row: usize,
    pub column: usize,
}

impl Table {
    pub fn rows(&self) -> usize {
        self.row_pages.len()
    }

    pub fn family(&self) -> FamilyId {
        FamilyId::of(self.columns.iter().map(|column| column.name.as_str()))
    }

    /// The distinct pages that hold its rows, in order.
    pub fn pages(&self) -> Vec<u32> {
        let mut pages = self.row_pages.clone();
        pages.sort_unstable();
        pages.dedup();
        pages
    }
}
