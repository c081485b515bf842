//! The catalog: SQLite in WAL mode, so readers never wait. All access is through a [`Tx`], whose
//! methods are spread over this folder by noun.

mod activity;
mod codec;
mod documents;
mod families;
mod keys;
mod loads;
mod review;
mod rounds;
mod versions;

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, TransactionBehavior};

use self::codec::Millis;
pub use self::documents::{Claim, Source};
pub use self::families::Undescribed;
pub use self::loads::{Dropped, Intent, Loaded, Renamed};
pub use self::rounds::RoundEnd;
pub use self::versions::{Active, NewVersion};
use super::{Result, StoreError};
use crate::model::ids::{LoadSeq, Version};

/// Each entry takes the catalog from the format before it. The format version is their count.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];

/// Transactions take milliseconds, so only a stopped process makes another wait this long.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Catalog(Mutex<Connection>);

/// One transaction, which sees one moment of the catalog.
#[derive(Debug)]
pub struct Tx<'a>(&'a Connection);

/// The knowledgebase's counters and flags.
#[derive(Clone, Debug, PartialEq)]
pub struct Counters {
    pub id: String,
    pub version: Version,
    pub published: Version,
    pub draft: bool,
    pub epoch: i64,
    pub last_load: LoadSeq,
    /// A round is due while `input` is beyond `modelled`.
    pub input: i64,
    pub modelled: i64,
    pub failed_input: Option<i64>,
    pub behind_since: Option<DateTime<Utc>>,
    /// The warehouse needs upkeep while `chores` is beyond `chores_done`.
    pub chores: i64,
    pub chores_done: i64,
    pub paused: bool,
    pub wave_since: DateTime<Utc>,
    pub revision: i64,
}

impl Catalog {
    /// Creates or migrates it as needed. A newer format is refused untouched.
    pub fn open(file: &Path) -> Result<Self> {
        if let Some(folder) = file.parent() {
            std::fs::create_dir_all(folder).map_err(StoreError::at(folder))?;
        }
        Self::connect(file).map_err(|error| match error {
            StoreError::Catalog(cause) => {
                StoreError::File { file: file.to_owned(), cause: cause.to_string() }
            }
            other => other,
        })
    }

    fn connect(file: &Path) -> Result<Self> {
        let connection = Connection::open(file)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(128);
        let outdated = format_of(&connection, file)? < MIGRATIONS.len();
        enter_wal_mode(&connection)?;
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        let catalog = Self(Mutex::new(connection));
        if outdated {
            catalog.write(|tx| tx.migrate(file))?;
        }
        Ok(catalog)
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

    /// Callers may be async tasks, whose neighbours must not stall behind a busy catalog.
    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> T) -> T {
        tokio::task::block_in_place(|| {
            work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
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

fn format_of(connection: &Connection, file: &Path) -> Result<usize> {
    let found: usize = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if found > MIGRATIONS.len() {
        return Err(StoreError::NewerFormat {
            file: file.to_owned(),
            found: found as i64,
            known: MIGRATIONS.len() as i64,
        });
    }
    Ok(found)
}

/// This one statement ignores the busy time-out when two processes create the file at once.
fn enter_wal_mode(connection: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && Instant::now() < deadline =>
            {
                std::thread::sleep(Duration::from_millis(fastrand::u64(1..10)));
            }
            result => return result,
        }
    }
}

impl Tx<'_> {
    fn migrate(&self, file: &Path) -> Result<()> {
        let found = format_of(self.0, file)?;
        for migration in &MIGRATIONS[found..] {
            self.0.execute_batch(migration)?;
        }
        if found == 0 {
            self.run("INSERT INTO kb (id) VALUES (lower(hex(randomblob(8))))", [])?;
        }
        Ok(self.0.pragma_update(None, "user_version", MIGRATIONS.len())?)
    }

    pub fn counters(&self) -> Result<Counters> {
        self.one("SELECT * FROM kb", [], |row| {
            Ok(Counters {
                id: row.get("id")?,
                version: row.get("version")?,
                published: row.get("published")?,
                draft: row.get("draft")?,
                epoch: row.get("epoch")?,
                last_load: row.get("last_load")?,
                input: row.get("input")?,
                modelled: row.get("modelled")?,
                failed_input: row.get("failed_input")?,
                behind_since: Millis::optional(row, "behind_since")?,
                chores: row.get("chores")?,
                chores_done: row.get("chores_done")?,
                paused: row.get("paused")?,
                wave_since: Millis::get(row, "wave_since")?,
                revision: row.get("revision")?,
            })
        })
    }

    /// Differs from its last value once another connection has written.
    pub fn data_version(&self) -> Result<i64> {
        self.value("PRAGMA data_version", [])
    }

    pub fn set_paused(&self, paused: bool) -> Result<()> {
        self.run("UPDATE kb SET paused = ?", [paused]).map(drop)
    }

    /// Makes a round due, and returns the new input count.
    pub fn add_input(&self) -> Result<i64> {
        let sql = "UPDATE kb SET input = input + 1, behind_since = coalesce(behind_since, ?) RETURNING input";
        self.value(sql, [Millis::now()])
    }

    fn add_chore(&self) -> Result<()> {
        self.run("UPDATE kb SET chores = chores + 1", []).map(drop)
    }

    fn revise(&self) -> Result<()> {
        self.run("UPDATE kb SET revision = revision + 1", []).map(drop)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn catalogs_created_at_once_agree_on_one_id() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("catalog.sqlite");
        let open = || Catalog::open(&file).unwrap().read(|tx| tx.counters()).unwrap().id;
        let ids: Vec<String> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..8).map(|_| scope.spawn(open)).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        assert!(ids.iter().all(|id| *id == ids[0]));
    }

    #[test]
    fn a_newer_format_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("catalog.sqlite");
        Connection::open(&file).unwrap().pragma_update(None, "user_version", 99).unwrap();
        let before = std::fs::read(&file).unwrap();
        assert!(matches!(Catalog::open(&file), Err(StoreError::NewerFormat { found: 99, .. })));
        assert_eq!(std::fs::read(&file).unwrap(), before);
    }
}
