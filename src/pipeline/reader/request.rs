//! What a reader is asked, and what it answers.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::model::address::Bounds;
use crate::model::correction::Offered;
use crate::model::grid::{Extraction, Grid};
use crate::model::recipe::Packs;
use crate::model::source::{Sought, SourceMap};
use crate::model::table::Reading;
use crate::pipeline::wire::encode;

/// Precedes the file's bytes. It has all that a reader needs, since that may be on another machine.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReadRequest {
    /// Lets the reader refuse a failed download. Bytes that have been read before go without one,
    /// since their file may have been renamed.
    pub name: String,
    pub packs: Packs,
    pub corrections: Vec<Offered>,
    /// Without it, scanned pages are left as if there were no tesseract.
    pub ocr: bool,
    /// What follows is not the file, but its encoded [`Extraction`].
    pub extracted: bool,
    pub task: ReadTask,
}

/// What a reader is to make of the bytes. Each is answered with a `Result<_, String>`.
#[derive(Clone, Serialize, Deserialize)]
pub enum ReadTask {
    /// An [`Extraction`].
    Grids,
    /// A [`ReadAnswer`].
    Tables,
    /// A `Result<Reading, Irregular>` of a file that is not sent, with its cells in the spool.
    Stream { file: OsString, spool: OsString },
    /// An `Option<Printout>`.
    Show(Sought),
    /// A `Preview` of the last correction. Without that, the tables must have these digests.
    Preview { digests: Vec<String> },
    /// A PNG file.
    Picture { page: u32, marked: Option<Bounds> },
}

impl ReadRequest {
    pub fn new(task: ReadTask, packs: Packs) -> Self {
        Self {
            name: String::new(),
            packs,
            corrections: Vec::new(),
            ocr: true,
            extracted: false,
            task,
        }
    }

    /// The whole request, with an extraction in place of the file.
    pub fn with_extraction(self, extraction: &Extraction) -> Vec<u8> {
        [encode(&Self { extracted: true, ..self }), encode(extraction)].concat()
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReadAnswer {
    pub reading: Reading,
    /// Only for a PDF, which is slow to read again and may need OCR.
    pub source_map: Option<(SourceMap, Vec<Grid>)>,
}
