//! Reads files in child processes: a small PDF can hang a parser or overflow its stack.

mod redecode;
mod request;
mod serve;
mod stream;

use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;

pub(super) use self::request::{ReadAnswer, ReadRequest, ReadTask};
pub use self::serve::{READS_OTHERWISE, serve};
pub use self::stream::Irregular;
use super::sources;
use super::wire::{decode, encode};
use crate::child::Pool;
use crate::model::grid::Extraction;
use crate::model::recipe::Packs;
use crate::model::table::Reading;

pub const ROLE: &str = "read";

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
        self.read_file(file, packs, ReadTask::Grids).await
    }

    pub async fn read(&self, file: &Path, packs: &Packs) -> Result<Reading, String> {
        self.read_file(file, packs, ReadTask::Tables).await.map(|read: ReadAnswer| read.reading)
    }

    async fn read_file<T: DeserializeOwned>(
        &self,
        file: &Path,
        packs: &Packs,
        task: ReadTask,
    ) -> Result<T, String> {
        let name = file.to_string_lossy().into_owned();
        let mut request = encode(&ReadRequest { name, ..ReadRequest::new(task, packs.clone()) });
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

    /// An encoded `Result<_, String>`, which can travel on as it is. Progress is an encoded `DocumentProgress`.
    pub(super) async fn answer(&self, request: &[u8], on_progress: impl FnMut(Vec<u8>)) -> Vec<u8> {
        let answer = self.pool.call(request, self.page_timeout, on_progress).await;
        answer.unwrap_or_else(|cause| encode(&Err::<(), _>(format!("its reader {cause}"))))
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}
