//! What made a reading of a document's bytes. The same recipe always makes the same reading.

use serde::{Deserialize, Serialize};

/// The reader's revision. Raise it with any change that makes other tables of the same bytes.
pub const READER: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub reader: u32,
    pub ocr: Ocr,
}

/// What became of a document's scanned pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ocr {
    /// It has none, as far as is known.
    #[default]
    Unneeded,
    Ran,
    /// There was no tesseract to read them.
    Absent,
    /// Tesseract failed on some.
    Failed,
}
