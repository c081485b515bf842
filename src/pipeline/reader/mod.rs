//! Reads files in child processes: a small PDF can hang a parser or overflow its stack.

mod serve;
mod stream;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::serve::{READS_OTHERWISE, serve};
pub use self::stream::Irregular;
use super::sources;
use crate::child::Pool;
use crate::model::address::Bounds;
use crate::model::correction::Offered;
use crate::model::grid::{Extraction, Grid};
use crate::model::recipe::Packs;
use crate::model::source::{Sought, SourceMap};
use crate::model::table::Reading;

pub const ROLE: &str = "read";

/// Precedes the file's bytes. It has all that a reader needs, since that may be on another machine.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Request {
    /// Lets the reader refuse a failed download. Bytes that have been read before go without one,
    /// since their file may have been renamed.
    pub name: String,
    pub packs: Packs,
    pub corrections: Vec<Offered>,
    /// Without it, scanned pages are left as if there were no tesseract.
    pub ocr: bool,
    /// What follows is not the file, but its encoded [`Extraction`].
    pub extracted: bool,
    pub task: Task,
}

/// What a reader is to make of the bytes. Each is answered with a `Result<_, String>`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Task {
    /// An [`Extraction`].
    Grids,
    /// A [`Read`].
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

impl Request {
    pub fn new(task: Task, packs: Packs) -> Self {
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
pub(super) struct Read {
    pub reading: Reading,
    /// Only for a PDF, which is slow to read again and may need OCR.
    pub source_map: Option<(SourceMap, Vec<Grid>)>,
}

#[derive(Clone, Debug)]
pub struct Readers {
    pool: Pool,
    page_timeout: Duration,
}

impl Readers {
    pub fn new(page_timeout: Duration) -> Self {
        Self { pool: Pool::new(ROLE), page_timeout }
    }

    /// A file's grids, as printed. The error is the cause, without the file's name.
    pub async fn extract(&self, file: &Path, packs: &Packs) -> Result<Extraction, String> {
        self.read_file(file, packs, Task::Grids).await
    }

    pub async fn read(&self, file: &Path, packs: &Packs) -> Result<Reading, String> {
        self.read_file(file, packs, Task::Tables).await.map(|read: Read| read.reading)
    }

    async fn read_file<T: DeserializeOwned>(
        &self,
        file: &Path,
        packs: &Packs,
        task: Task,
    ) -> Result<T, String> {
        let name = file.to_string_lossy().into_owned();
        let mut request = encode(&Request { name, ..Request::new(task, packs.clone()) });
        sources::read_into(file, &mut request)?;
        self.ask(&request).await
    }

    pub(super) async fn ask<T: DeserializeOwned>(&self, request: &[u8]) -> Result<T, String> {
        decode(&self.answer(request, drop).await)?
    }

    /// Asks a reader of its own, which then ends.
    pub(super) async fn ask_once<T: DeserializeOwned>(
        page_timeout: Duration,
        request: &[u8],
    ) -> Result<T, String> {
        let readers = Self::new(page_timeout);
        let answer = readers.ask(request).await;
        readers.close().await;
        answer
    }

    /// An encoded `Result<_, String>`, which can travel on as it is. Progress is an encoded `Step`.
    pub(super) async fn answer(&self, request: &[u8], on_progress: impl FnMut(Vec<u8>)) -> Vec<u8> {
        let answer = self.pool.call(request, self.page_timeout, on_progress).await;
        answer.unwrap_or_else(|cause| encode(&Err::<(), _>(format!("its reader {cause}"))))
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("postcard encodes every type that is sent between processes")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    postcard::from_bytes(bytes)
        .map_err(|cause| format!("another Strata process sent a garbled answer ({cause})"))
}
