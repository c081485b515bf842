//! The catalog: SQLite in WAL mode, so readers never wait. All access is through a [`Tx`], whose
//! methods are spread over this folder by noun.

mod activity;
mod advice;
mod codec;
mod corrections;
mod counters;
mod descriptions;
mod documents;
mod families;
mod family_rows;
mod file;
mod findings;
mod format;
mod intents;
mod keys;
mod packs;
mod paths;
mod plan;
mod readings;
mod review;
mod rounds;
mod set_apart;
mod source_maps;
mod staged;
mod steps;
mod table_rows;
mod takeover;
mod versions;

use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior};

pub use self::counters::{ChoreCount, Counters, Epoch, Generation, InputCount, Revision};
pub use self::descriptions::Undescribed;
pub use self::documents::{Claim, Original};
pub use self::families::Recount;
use self::file::Mirror;
pub use self::paths::FoundFile;
pub use self::readings::{NewReading, StoredReading, StoredTable};
pub use self::rounds::RoundEnd;
pub use self::set_apart::TableApart;
pub use self::source_maps::Pieces;
pub use self::staged::StagedLoad;
pub use self::takeover::Swap;
pub use self::versions::{Active, NewVersion, Tip, VersionCause};
use super::{Result, StoreError};

#[derive(Debug)]
pub struct Catalog {
    link: Mutex<CatalogConnection>,
    /// Identifies the file, and differs in a copy of it.
    identity: String,
}

#[derive(Debug)]
struct CatalogConnection {
    connection: Connection,
    /// For a user who may not write the file, `connection` is to a copy in memory.
    mirror: Option<Mirror>,
}

/// One transaction, which sees one moment of the catalog.
#[derive(Debug)]
pub struct Tx<'a>(&'a Connection);

impl Catalog {
    /// Names the knowledgebase's keys in Redis: its id, with more after it in a copy of the folder.
    pub fn key_name(&self) -> Result<String> {
        let sql = "SELECT CASE origin WHEN ?1 THEN id ELSE id || '-' || ?1 END FROM kb";
        self.read(|tx| tx.value(sql, [&self.identity]))
    }

    /// Whether what is written reaches the file.
    pub fn is_writable(&self) -> bool {
        self.link.lock().unwrap_or_else(PoisonError::into_inner).mirror.is_none()
    }

    pub fn read<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.with(|connection| transact(connection, TransactionBehavior::Deferred, work))
    }

    /// One immediate transaction: no other process writes between its reads and its writes.
    pub fn write<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.with(|connection| transact(connection, TransactionBehavior::Immediate, work))
    }

    /// As [`Self::write`], and on disk before it returns, for what must outlast a power cut.
    pub fn write_durably<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Tx<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.with(|connection| {
            connection.pragma_update(None, "synchronous", "FULL").map_err(StoreError::from)?;
            let result = transact(connection, TransactionBehavior::Immediate, work);
            connection.pragma_update(None, "synchronous", "NORMAL").map_err(StoreError::from)?;
            result
        })
    }

    /// As [`Self::write`], but whatever `work` writes is taken back.
    pub fn rehearse<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&Tx<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate);
            work(&Tx(&*transaction.map_err(StoreError::from)?))
        })
    }

    /// Callers may be async tasks, whose neighbours must not stall behind a busy catalog.
    fn with<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        tokio::task::block_in_place(|| {
            let CatalogConnection { connection, mirror } =
                &mut *self.link.lock().unwrap_or_else(PoisonError::into_inner);
            mirror.iter_mut().try_for_each(|mirror| mirror.refresh(connection))?;
            work(connection)
        })
    }
}

fn transact<T, E: From<StoreError>>(
    connection: &mut Connection,
    behaviour: TransactionBehavior,
    work: impl FnOnce(&Tx<'_>) -> Result<T, E>,
) -> Result<T, E> {
    let transaction = connection.transaction_with_behavior(behaviour).map_err(StoreError::from)?;
    let result = work(&Tx(&transaction))?;
    transaction.commit().map_err(StoreError::from)?;
    Ok(result)
}

impl Tx<'_> {
    /// What `work` writes stands only if it succeeds. The transaction goes on either way.
    pub fn attempt<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.run("SAVEPOINT attempt", [])?;
        let result = work();
        if result.is_err() {
            self.run("ROLLBACK TO attempt", [])?;
        }
        self.run("RELEASE attempt", [])?;
        result
    }

    /// Differs from its last value once another connection has written.
    pub fn data_version(&self) -> Result<i64> {
        // Nobody else writes to a mirror, so it counts its refreshes in the application's id.
        self.value(
            "SELECT data_version + application_id FROM pragma_data_version, pragma_application_id",
            [],
        )
    }

    /// Identifies the warehouse's file as Strata last wrote or checked it.
    pub fn seal(&self) -> Result<Option<String>> {
        self.value("SELECT seal FROM kb", [])
    }

    pub fn set_seal(&self, seal: &str) -> Result<()> {
        self.run("UPDATE kb SET seal = ?", [seal]).map(drop)
    }

    /// What SQLite finds wrong with the catalog's own file.
    pub fn flaws(&self) -> Result<Vec<String>> {
        self.all("SELECT * FROM pragma_quick_check WHERE quick_check != 'ok'", [], |row| row.get(0))
    }

    /// Returns the number of rows changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        self.one(sql, params, |row| row.get(0))
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self.0.prepare_cached(sql)?.query_row(params, read)?)
    }

    fn optional<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.0.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<C> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<C>>()?)
    }
}
