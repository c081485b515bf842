//! The result of a user's query.

use serde::{Deserialize, Serialize};

/// A spreadsheet runs text that starts with one of these as a formula.
pub const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub columns: Vec<Heading>,
    /// `None` is NULL.
    pub rows: Vec<Vec<Option<String>>>,
    /// The query had more rows than were asked for.
    pub truncated: bool,
}

impl Rows {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// How many of a column's cells are not NULL.
    pub fn filled(&self, column: usize) -> usize {
        self.rows.iter().filter(|row| row[column].is_some()).count()
    }

    /// With only these columns, in this order.
    pub fn select(&self, columns: &[usize]) -> Self {
        Self {
            columns: columns.iter().map(|&at| self.columns[at].clone()).collect(),
            rows: self
                .rows
                .iter()
                .map(|row| columns.iter().map(|&at| row[at].clone()).collect())
                .collect(),
            truncated: self.truncated,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    pub kind: CellKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellKind {
    Number,
    Boolean,
    Text,
}
