//! Reads files in child processes: a small PDF can hang a parser or overflow its stack.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::sources;
use crate::child::{self, Pool, failpoint};
use crate::extract::{self, Progress};
use crate::model::grid::Extraction;
use crate::model::listing::Stage;
use crate::model::table::Reading;
use crate::tidy::tidy;

pub const ROLE: &str = "read";
/// Several times what the largest file within the limits needs.
const MEMORY_LIMIT: u64 = 6 << 30;

/// Precedes the file's bytes in a request.
#[derive(Serialize, Deserialize)]
struct Request<'a> {
    name: &'a str,
    tidy: bool,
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
    pub async fn extract(&self, file: &Path) -> Result<Extraction, String> {
        self.read_file(file, false).await
    }

    pub async fn read(&self, file: &Path) -> Result<Reading, String> {
        self.read_file(file, true).await
    }

    async fn read_file<T: DeserializeOwned>(&self, file: &Path, tidy: bool) -> Result<T, String> {
        let mut request = encode(&Request { name: &file.to_string_lossy(), tidy });
        sources::read_into(file, &mut request)?;
        decode(&self.answer(&request, drop).await)?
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

/// The start of a request for a [`Reading`]. The file's bytes follow it.
pub(super) fn request(name: &str) -> Vec<u8> {
    encode(&Request { name, tidy: true })
}

/// The child's whole life.
pub fn serve() {
    child::serve(MEMORY_LIMIT, |mut bytes, report| {
        let Ok((Request { name, tidy: wants_tables }, file)) = postcard::take_from_bytes(&bytes)
        else {
            return encode(&Err::<(), _>("the request was garbled"));
        };
        let (name, header) = (name.to_owned(), bytes.len() - file.len());
        bytes.drain(..header);
        failpoint::reach("parse", &name);

        let pages = AtomicU32::new(0);
        let progress = |Progress { done, total, ocr }| {
            // OCR counts only the scanned pages, and comes after all the others.
            let pages = pages.fetch_max(total, Ordering::Relaxed).max(total);
            let stage = if ocr { Stage::Ocr } else { Stage::Extract };
            report(&encode(&Step {
                stage,
                done: if ocr { pages - total + done } else { done },
                total: pages,
            }));
        };
        let extraction = extract::read(&name, bytes, &progress).map_err(|cause| cause.to_string());
        if !wants_tables {
            return encode(&extraction);
        }
        encode(&extraction.map(|extraction| {
            report(&encode(&Step {
                stage: Stage::Tidy,
                done: extraction.pages,
                total: extraction.pages,
            }));
            tidy(extraction)
        }))
    });
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("postcard encodes every type that is sent between processes")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    postcard::from_bytes(bytes)
        .map_err(|cause| format!("another Strata process sent a garbled answer ({cause})"))
}
