//! What reading has to say about a document: where its tables may differ from its pages.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::address::Address;

/// Why a steward should look, from the worst down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// A printed total is not the sum of its rows.
    TotalDiffers,
    /// A page is dense with amounts, or is a scan, and gave no table or only part of one.
    UnreadPage,
    /// A row has too many or too few fields, and its values do not fit their columns.
    RaggedRow,
    /// A view shows NULL where something is printed, or serves numbers as text.
    Misfit,
    /// Unlike headers were made one property, and nobody has reviewed that.
    Renamed,
    /// A cell does not fit its column.
    Doubtful,
    /// A date order, decimal mark or scale was a guess that changes values.
    Assumed,
    /// An LLM doubts how a table was read, or has not seen it and so left a label open.
    Concern,
    /// A table with amounts is in no view.
    Unplaced,
    /// Like headers feed two properties, and may mean the same.
    KeptApart,
}

/// One cause, however many cells it touches.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    /// None for a remark that asks nothing of a steward, and so is only a warning.
    pub kind: Option<FindingKind>,
    /// The first page that it touches.
    pub page: Option<u32>,
    /// The table's position in its reading.
    pub table: Option<usize>,
    /// The first printed cell that it is about, if it is about any.
    pub cell: Option<Address>,
    /// A sentence that needs no other context than the document's name.
    pub message: String,
}

impl Diagnostic {
    pub fn finding(kind: FindingKind, page: u32, message: String) -> Self {
        Self { kind: Some(kind), page: Some(page), table: None, cell: None, message }
    }

    pub fn remark(message: String) -> Self {
        Self { kind: None, page: None, table: None, cell: None, message }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
