//! Users' SQL. It runs in a child, which passes the gatekeeper like any other process and has
//! closed the warehouse before the first row is shown. Dropping the call kills the child.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;
use tokio_util::sync::CancellationToken;

use super::wire::{decode, encode};
use crate::child::{self, Child};
use crate::config::Config;
use crate::model::rows::Rows;
use crate::model::words::gist;
use crate::store::catalog::Catalog;
use crate::store::presence::Presence;
use crate::store::warehouse::{Gatekeeper, HoldStage, Purpose, QueryLimits, Scratch, Warehouse};
use crate::store::{self, CATALOG_FILE, WAREHOUSE_FILE};

pub const ROLE: &str = "query";
/// DuckDB keeps to its own 2 GB; the rest is for the result.
const MEMORY_LIMIT: u64 = 6 << 30;
/// The gatekeeper's wait and the sending of a large result, on top of the query's own time.
const OVERHEAD: Duration = Duration::from_secs(60);
/// A result up to this size needs no disk.
const ANSWER_IN_MEMORY: usize = 16 << 20;
/// How much of a statement the Locks screen is told.
const SUBJECT_CHARS: usize = 80;

#[derive(Serialize, Deserialize)]
struct QueryRequest {
    folder: OsString,
    sql: String,
    time: Duration,
    wanted: Wanted,
}

#[derive(Serialize, Deserialize)]
enum Wanted {
    /// At most so many, in the answer.
    Rows(usize),
    /// All of them, a batch to each report of progress.
    Batches,
    /// All of them, in this file.
    Parquet(OsString),
}

/// At most `rows` rows, or the reason why not.
pub async fn run(config: &Config, sql: &str, rows: usize) -> Result<Rows, String> {
    ask(config, sql, Wanted::Rows(rows), drop).await
}

/// All of a result. Most of a large one is in a temporary file, so that a slow reader keeps no hold.
#[derive(Debug)]
pub struct QueryAnswer(SpooledTempFile);

impl QueryAnswer {
    pub async fn to(config: &Config, sql: &str) -> Result<Self, String> {
        let (mut spool, mut kept) = (SpooledTempFile::new(ANSWER_IN_MEMORY), Ok(()));
        let keep = |batch: Vec<u8>| {
            if kept.is_ok() {
                let length = (batch.len() as u64).to_le_bytes();
                kept = spool.write_all(&length).and_then(|()| spool.write_all(&batch));
            }
        };
        ask::<()>(config, sql, Wanted::Batches, keep).await?;
        kept.map_err(|cause| format!("the result does not fit in the temporary folder ({cause})"))?;
        Ok(Self(spool))
    }

    /// From the start. Each batch has the columns, and the first has no rows.
    pub fn batches(&mut self) -> io::Result<impl Iterator<Item = io::Result<Rows>>> {
        self.0.rewind()?;
        let mut spool = BufReader::new(&mut self.0);
        let mut next = move || {
            if spool.fill_buf()?.is_empty() {
                return Ok(None);
            }
            let mut length = [0; 8];
            spool.read_exact(&mut length)?;
            let mut batch = vec![0; u64::from_le_bytes(length) as usize];
            spool.read_exact(&mut batch)?;
            decode(&batch).map(Some).map_err(io::Error::other)
        };
        Ok(std::iter::from_fn(move || next().transpose()))
    }
}

/// Writes all rows to a Parquet file. The folder of that also takes what does not fit in memory.
pub async fn save(config: &Config, sql: &str, parquet: &Path) -> Result<(), String> {
    ask(config, sql, Wanted::Parquet(parquet.into()), drop).await
}

async fn ask<T: DeserializeOwned>(
    config: &Config,
    sql: &str,
    wanted: Wanted,
    on_batch: impl FnMut(Vec<u8>),
) -> Result<T, String> {
    let (folder, time) = (config.kb_folder().into(), config.query_timeout);
    let request = encode(&QueryRequest { folder, sql: sql.to_owned(), time, wanted });
    let failed = |cause| format!("the query {cause}");
    let mut child = Child::spawn(ROLE).map_err(failed)?;
    let answer = child.call(&request, time + OVERHEAD, on_batch).await.map_err(failed)?;
    child.close().await;
    decode(&answer)?
}

/// The child's whole life.
pub fn serve() {
    child::serve(MEMORY_LIMIT, |request, send| {
        let answer = |request| answer(request, send).map_err(|cause| cause.to_string());
        decode(&request).and_then(answer).unwrap_or_else(|cause| encode(&Err::<(), _>(cause)))
    });
}

/// The encoded result of what was wanted.
fn answer(
    QueryRequest { folder, sql, time, wanted }: QueryRequest,
    send: &dyn Fn(&[u8]),
) -> store::Result<Vec<u8>> {
    let folder = PathBuf::from(folder);
    let catalog = Catalog::look(&folder.join(CATALOG_FILE))?;
    let presence = Presence::looking(&catalog, &folder);
    let gatekeeper =
        Gatekeeper::new(&folder.join(WAREHOUSE_FILE), catalog.into(), presence.into())?;
    let purpose =
        Purpose::new(HoldStage::Query, gist(&sql, SUBJECT_CHARS), &CancellationToken::new());
    match wanted {
        Wanted::Rows(rows) => {
            let limits = QueryLimits { rows, time };
            Ok(encode(&gatekeeper.visit(&purpose, |warehouse| warehouse.query(&sql, limits))?))
        }
        Wanted::Batches => {
            let run = |warehouse: &Warehouse| {
                warehouse.query_each(&sql, time, |batch| send(&encode(&batch)))
            };
            Ok(encode(&gatekeeper.visit(&purpose, run)?))
        }
        Wanted::Parquet(file) => {
            let file = Path::new(&file);
            let scratch = Scratch::open(file.parent().unwrap_or(file))?;
            let ran = gatekeeper
                .visit(&purpose, |warehouse| warehouse.query_into(&sql, time, &scratch))?;
            if ran.is_ok() {
                scratch.save(file)?;
            }
            Ok(encode(&ran))
        }
    }
}
