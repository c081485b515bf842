//! Reads files in child processes: a small PDF can hang a parser or overflow its stack.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::sources;
use crate::child::{self, Pool, failpoint};
use crate::extract::{self, Progress};
use crate::model::address::Bounds;
use crate::model::grid::{Extraction, SourceKind};
use crate::model::listing::Stage;
use crate::model::recipe::Packs;
use crate::model::source::{CellKey, SourceMap};
use crate::model::table::Reading;
use crate::tidy::tidy;
use crate::vocabulary::{Pack, Vocabulary};

pub const ROLE: &str = "read";
/// Several times what the largest file within the limits needs.
const MEMORY_LIMIT: u64 = 6 << 30;

/// Precedes the file's bytes in a request.
#[derive(Serialize, Deserialize)]
struct Request<'a> {
    name: &'a str,
    /// They travel with the request, since a worker may be on another machine.
    packs: Packs,
    task: Task,
}

/// What a reader is to make of the bytes. Each is answered with a `Result<_, String>`.
#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    /// An [`Extraction`].
    Grids,
    /// A [`Read`]. Without `ocr`, scanned pages are left as if there were no tesseract.
    Tables { ocr: bool },
    /// An `Option<CellSource>`.
    Locate { ocr: bool, key: CellKey },
    /// A PNG file.
    Picture { page: u32, marked: Option<Bounds> },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Read {
    pub reading: Reading,
    /// Only for a PDF, which is slow to read again and may need OCR.
    pub source_map: Option<SourceMap>,
}

/// How far a child has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Step {
    pub stage: Stage,
    pub done: u32,
    pub total: u32,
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
        self.read_file(file, packs, Task::Tables { ocr: true }).await.map(|read: Read| read.reading)
    }

    async fn read_file<T: DeserializeOwned>(
        &self,
        file: &Path,
        packs: &Packs,
        task: Task,
    ) -> Result<T, String> {
        let mut request = request(Some(&file.to_string_lossy()), packs, task);
        sources::read_into(file, &mut request)?;
        self.ask(&request).await
    }

    pub(super) async fn ask<T: DeserializeOwned>(&self, request: &[u8]) -> Result<T, String> {
        decode(&self.answer(request, drop).await)?
    }

    /// An encoded `Result<_, String>`, which can travel on as it is. Progress is an encoded [`Step`].
    pub(super) async fn answer(&self, request: &[u8], on_progress: impl FnMut(Vec<u8>)) -> Vec<u8> {
        let answer = self.pool.call(request, self.page_timeout, on_progress).await;
        answer.unwrap_or_else(|cause| encode(&Err::<(), _>(format!("its reader {cause}"))))
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

/// The start of a request. The file's bytes follow it. A name lets the reader refuse a failed
/// download, so bytes that have been read before go without one: their file may have been renamed.
pub(super) fn request(name: Option<&str>, packs: &Packs, task: Task) -> Vec<u8> {
    encode(&Request { name: name.unwrap_or_default(), packs: packs.clone(), task })
}

/// The child's whole life.
pub fn serve() {
    child::serve(MEMORY_LIMIT, |mut bytes, report| {
        let Ok((Request { name, packs, task }, file)) = postcard::take_from_bytes(&bytes) else {
            return encode(&Err::<(), _>("the request was garbled"));
        };
        let (name, header) = (name.to_owned(), bytes.len() - file.len());
        bytes.drain(..header);
        failpoint::reach("parse", &name);
        let file = File { name, bytes, vocabulary: packs.digest(), report };
        match packs.0.iter().map(|text| Pack::parse(text)).try_collect::<_, Vec<_>, _>() {
            Ok(added) if added.is_empty() => file.answer(task),
            Ok(added) => Vocabulary::with(&added).apply(|| file.answer(task)),
            Err(cause) => encode(&Err::<(), _>(format!("one of its packs is refused at {cause}"))),
        }
    });
}

/// One request's file, in the child.
struct File<'a> {
    name: String,
    bytes: Vec<u8>,
    /// The digest of the packs that are in force.
    vocabulary: Option<String>,
    report: &'a (dyn Fn(&[u8]) + Sync),
}

impl File<'_> {
    fn answer(self, task: Task) -> Vec<u8> {
        match task {
            Task::Grids => encode(&self.extract(true)),
            Task::Tables { ocr } => encode(&self.read(ocr, |kind| kind == SourceKind::Pdf)),
            Task::Locate { ocr, key } => {
                encode(&self.read(ocr, |_| true).map(|read| read.source_map?.locate(&key)))
            }
            Task::Picture { page, marked } => encode(
                &extract::picture(self.bytes, page, marked).map_err(|cause| cause.to_string()),
            ),
        }
    }

    fn extract(self, ocr: bool) -> Result<Extraction, String> {
        let pages = AtomicU32::new(0);
        let progress = |Progress { done, total, ocr }| {
            // OCR counts only the scanned pages, and comes after all the others.
            let pages = pages.fetch_max(total, Ordering::Relaxed).max(total);
            let (stage, done) =
                if ocr { (Stage::Ocr, pages - total + done) } else { (Stage::Extract, done) };
            (self.report)(&encode(&Step { stage, done, total: pages }));
        };
        extract::read(&self.name, self.bytes, ocr, &progress).map_err(|cause| cause.to_string())
    }

    fn read(self, ocr: bool, is_mapped: impl Fn(SourceKind) -> bool) -> Result<Read, String> {
        let (report, vocabulary) = (self.report, self.vocabulary.clone());
        let extraction = self.extract(ocr)?;
        report(&encode(&Step {
            stage: Stage::Tidy,
            done: extraction.pages,
            total: extraction.pages,
        }));
        let grids = is_mapped(extraction.kind).then(|| extraction.grids.clone());
        let mut reading = tidy(extraction);
        reading.recipe.vocabulary = vocabulary;
        Ok(Read { source_map: grids.map(|grids| SourceMap::new(grids, &reading)), reading })
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("postcard encodes every type that is sent between processes")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    postcard::from_bytes(bytes)
        .map_err(|cause| format!("another Strata process sent a garbled answer ({cause})"))
}
