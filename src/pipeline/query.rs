//! Users' SQL. It runs in a child, which passes the gatekeeper like any other process and has
//! closed the warehouse before the first row is shown. Dropping the call kills the child.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::reader::{decode, encode};
use crate::child::{self, Child};
use crate::config::Config;
use crate::model::rows::Rows;
use crate::model::words::gist;
use crate::store::catalog::Catalog;
use crate::store::presence::Presence;
use crate::store::warehouse::{Gatekeeper, Purpose, QueryLimits};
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
    folder: std::ffi::OsString,
    sql: String,
    limits: QueryLimits,
}

/// At most `rows` rows, or the reason why not.
pub async fn run(config: &Config, sql: &str, rows: usize) -> Result<Rows, String> {
    if sql.trim().is_empty() {
        return Err("there is no SQL to run".to_owned());
    }
    let limits = QueryLimits { rows, time: config.query_timeout };
    let request =
        encode(&Request { folder: config.kb_folder().into(), sql: sql.to_owned(), limits });
    let failed = |cause| format!("the query {cause}");
    let mut child = Child::spawn(ROLE).map_err(failed)?;
    let answer = child.call(&request, limits.time + OVERHEAD, drop).await.map_err(failed)?;
    child.close().await;
    decode(&answer)?
}

/// The child's whole life.
pub fn serve() {
    child::serve(MEMORY_LIMIT, |request, _| {
        encode(
            &decode(&request)
                .and_then(|request| answer(request).unwrap_or_else(|cause| Err(cause.to_string()))),
        )
    });
}

fn answer(Request { folder, sql, limits }: Request) -> store::Result<Result<Rows, String>> {
    let folder = PathBuf::from(folder);
    let catalog = Catalog::look(&folder.join(CATALOG_FILE))?;
    let presence = Presence::looking(&catalog, &folder);
    let gatekeeper =
        Gatekeeper::new(&folder.join(WAREHOUSE_FILE), catalog.into(), presence.into())?;
    let purpose = Purpose::new("query", gist(&sql, SUBJECT_CHARS), &CancellationToken::new());
    gatekeeper.visit(&purpose, |warehouse| warehouse.query(&sql, limits))
}
