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
