//! Users' SQL. It runs in a child, which passes the gatekeeper like any other process and has
//! closed the warehouse before the first row is shown. Dropping the call kills the child.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::reader::{decode, encode};
use crate::child::{self, Child};
use crate::config::Config;
use crate::model::rows::Rows;
use crate::model::words::gist;
use crate::store::catalog::Catalog;
use crate::store::presence::Presence;
use crate::store::warehouse::{Gatekeeper, Purpose, QueryLimits, Scratch};
use crate::store::{self, CATALOG_FILE, WAREHOUSE_FILE};

pub const ROLE: &str = "query";
/// DuckDB keeps to its own 2 GB; the rest is for the result.
const MEMORY_LIMIT: u64 = 6 << 30;
/// The gatekeeper's wait and the sending of a large result, on top of the query's own time.
const OVERHEAD: Duration = Duration::from_secs(60);
/// How much of a statement the Locks screen is told.
const SUBJECT_CHARS: usize = 80;

#[derive(Serialize, Deserialize)]
struct Request {
    folder: OsString,
    sql: String,
    time: Duration,
    wanted: Wanted,
}

#[derive(Serialize, Deserialize)]
enum Wanted {
    /// At most so many, in the answer.
    Rows(usize),
    /// All of them, in this file.
    Parquet(OsString),
}

/// At most `rows` rows, or the reason why not.
pub async fn run(config: &Config, sql: &str, rows: usize) -> Result<Rows, String> {
    ask(config, sql, Wanted::Rows(rows)).await
}

/// Writes all rows to a Parquet file. The folder of that also takes what does not fit in memory.
pub async fn save(config: &Config, sql: &str, parquet: &Path) -> Result<(), String> {
    ask(config, sql, Wanted::Parquet(parquet.into())).await
}

async fn ask<T: DeserializeOwned>(config: &Config, sql: &str, wanted: Wanted) -> Result<T, String> {
    let (folder, time) = (config.kb_folder().into(), config.query_timeout);
    let request = encode(&Request { folder, sql: sql.to_owned(), time, wanted });
    let failed = |cause| format!("the query {cause}");
    let mut child = Child::spawn(ROLE).map_err(failed)?;
    let answer = child.call(&request, time + OVERHEAD, drop).await.map_err(failed)?;
    child.close().await;
    decode(&answer)?
}

/// The child's whole life.
pub fn serve() {
    child::serve(MEMORY_LIMIT, |request, _| {
        let answer = |request| answer(request).map_err(|cause| cause.to_string());
        decode(&request).and_then(answer).unwrap_or_else(|cause| encode(&Err::<(), _>(cause)))
    });
}

/// The encoded result of what was wanted.
fn answer(Request { folder, sql, time, wanted }: Request) -> store::Result<Vec<u8>> {
    let folder = PathBuf::from(folder);
    let catalog = Catalog::look(&folder.join(CATALOG_FILE))?;
    let presence = Presence::looking(&catalog, &folder);
    let gatekeeper =
        Gatekeeper::new(&folder.join(WAREHOUSE_FILE), catalog.into(), presence.into())?;
    let purpose = Purpose::new("query", gist(&sql, SUBJECT_CHARS), &CancellationToken::new());
    match wanted {
        Wanted::Rows(rows) => {
            let limits = QueryLimits { rows, time };
            Ok(encode(&gatekeeper.visit(&purpose, |warehouse| warehouse.query(&sql, limits))?))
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
