//! The result of a user's query.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// A spreadsheet runs text that starts with one of these as a formula.
pub const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// `None` is NULL.
pub type Row = Vec<Option<String>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub columns: Vec<Heading>,
    pub rows: Vec<Row>,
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
    /// A list, struct or map, whose text is JSON.
    Nested,
}

impl CellKind {
    /// A cell of this kind as JSON. A number keeps every digit.
    pub fn json(self, cell: Option<&str>) -> Cow<'_, str> {
        match (cell, self) {
            // JSON has no infinity or NaN, so those stay text.
            (Some(text), Self::Number) if text.parse().is_ok_and(f64::is_finite) => text.into(),
            (Some(text), Self::Boolean | Self::Nested) => text.into(),
            (text, _) => serde_json::Value::from(text).to_string().into(),
        }
    }
}

/// A column of rows that go to a format with types of its own.
#[derive(Clone, Debug)]
pub struct TypedColumn {
    pub name: String,
    pub column_type: ColumnType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// An integer or a decimal.
    Exact {
        decimals: u8,
    },
    Float,
    Boolean,
    Date,
    Timestamp,
    Text,
}

impl ColumnType {
    pub fn word(self) -> &'static str {
        match self {
            Self::Exact { decimals: 0 } => "integer",
            Self::Exact { .. } => "decimal",
            Self::Float => "float",
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::Text => "text",
        }
    }
}
