//! What made a reading of a document's bytes. The same recipe always makes the same reading.

use serde::{Deserialize, Serialize};

use super::ids::{DecisionId, digest};

/// The reader's revision. Raise it with any change that makes other tables of the same bytes.
pub const READER: u32 = 6;
/// That of format 1, which kept neither bytes nor recipes.
pub const FIRST_READER: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub reader: u32,
    pub ocr: Ocr,
    /// The digest of the user's [`Packs`], if there were any.
    pub vocabulary: Option<String>,
    /// The corrections that the reader was given, and those of them that found their place.
    pub offered: Vec<DecisionId>,
    pub corrections: Vec<DecisionId>,
}

impl Recipe {
    /// This reader's, with the built-in vocabulary.
    pub fn new(ocr: Ocr) -> Self {
        Self { reader: READER, ocr, vocabulary: None, offered: Vec::new(), corrections: Vec::new() }
    }

    /// Whether all that it changes from `earlier` is what stewards have corrected.
    pub fn only_corrects(&self, earlier: &Self) -> bool {
        (self.reader, &self.vocabulary) == (earlier.reader, &earlier.vocabulary)
            && self.corrections != earlier.corrections
    }
}

/// The texts of a user's vocabulary packs, in the order in which they apply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Packs(pub Vec<String>);

impl Packs {
    /// None if there are none.
    pub fn digest(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| digest(&self.0))
    }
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
