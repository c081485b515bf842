//! How DuckDB is started, and given the file once the gatekeeper has let a hold through.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use duckdb::{Config, Connection};

use crate::model::activity::Mode;
use crate::store::warehouse::Warehouse;
use crate::store::warehouse::sql::literal;
use crate::store::{Result, StoreError};

/// Beyond this, DuckDB spills a large load to disk. Its default is most of the machine.
const MEMORY_LIMIT: &str = "2GB";
/// Strata's own statements are many, small and plain. Planning them well, or sharing them among
/// threads, takes longer than running them.
const FOR_SMALL_WORK: &str = "SET threads = 1; PRAGMA disable_optimizer;";
const FOR_LARGE_WORK: &str = "RESET threads; PRAGMA enable_optimizer;";
/// From this many rows on, the opposite holds.
const MANY_ROWS: u64 = 50_000;
/// DuckDB gives memory back only when it stops. After this much work, a new start costs about 1%.
const WORKING_LIFE: Duration = Duration::from_secs(2);

/// What such a hold has freed goes back to the system at once, or the next stage would add to it.
const HEAVY_HOLD: Duration = Duration::from_millis(600);

/// A DuckDB that outlives holds, and attaches the file for each. Starting and stopping one costs
/// as much as loading a document, and would keep the file locked meanwhile.
#[derive(Debug, Default)]
pub struct Engine(Mutex<Idle>);

#[derive(Debug, Default)]
struct Idle {
    connection: Option<Connection>,
    worked: Duration,
}

impl Engine {
    /// Starts DuckDB, unless it is running.
    pub fn start(&self, file: &Path) -> Result<()> {
        let connection = self.take(file)?;
        self.idle().connection = Some(connection);
        Ok(())
    }

    /// Dropping the result closes the file too, but stops DuckDB, which a failure may have spoilt.
    pub fn attach(&self, file: &Path, mode: Mode) -> Result<Warehouse> {
        let connection = self.take(file)?;
        if let Err(cause) = connection.execute_batch(&attaching(file, mode)) {
            self.idle().connection = Some(connection);
            return Err(cause.into());
        }
        Ok(Warehouse(connection))
    }

    pub fn detach(&self, Warehouse(connection): Warehouse, worked: Duration) -> Result<()> {
        connection.execute_batch(&format!("USE memory; DETACH warehouse; {FOR_SMALL_WORK}"))?;
        if worked >= HEAVY_HOLD {
            mimalloc::collect(true);
        }
        let mut idle = self.idle();
        let worked = idle.worked + worked;
        *idle = if worked < WORKING_LIFE {
            Idle { connection: Some(connection), worked }
        } else {
            Idle::default()
        };
        Ok(())
    }

    /// Made under another name, so that a crash cannot leave half a database.
    pub fn create(&self, file: &Path, kb_id: &str) -> Result<()> {
        let unnamed = file.with_extension("new");
        for leftover in [&unnamed, &unnamed.with_extension("new.wal")] {
            let _ = fs::remove_file(leftover);
        }
        let warehouse = self.attach(&unnamed, Mode::Write)?;
        warehouse.initialise(kb_id)?;
        warehouse.checkpoint()?;
        self.detach(warehouse, Duration::ZERO)?;
        fs::rename(&unnamed, file).map_err(StoreError::at(file))
    }

    fn take(&self, file: &Path) -> Result<Connection> {
        if let Some(connection) = self.idle().connection.take() {
            return Ok(connection);
        }
        let spill = file.with_extension("duckdb.tmp");
        let settings = settings()?.with("temp_directory", spill.to_string_lossy())?;
        let connection = Connection::open_in_memory_with_flags(settings)?;
        connection.execute_batch(FOR_SMALL_WORK)?;
        Ok(connection)
    }

    fn idle(&self) -> MutexGuard<'_, Idle> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Warehouse {
    /// Lets the rest of the hold use every core, if so many rows make that worth while.
    pub(in crate::store::warehouse) fn expect_rows(&self, rows: u64) -> Result<()> {
        if rows >= MANY_ROWS {
            self.0.execute_batch(FOR_LARGE_WORK)?;
        }
        Ok(())
    }
}

/// Opens the file read-only in a DuckDB of its own. It passes no turnstile and leaves no record:
/// outside the gatekeeper, only the storm demo's intruder may do this.
pub fn open_read_only(file: &Path) -> Result<Warehouse> {
    let connection = Connection::open_in_memory_with_flags(settings()?)?;
    connection.execute_batch(&attaching(file, Mode::Read))?;
    Ok(Warehouse(connection))
}

/// Opening by path reads the file's header before it takes the lock, and a commit may fall between
/// the two. Attaching with the type stated locks first.
fn attaching(file: &Path, mode: Mode) -> String {
    let access = if mode == Mode::Read { "READ_ONLY" } else { "READ_WRITE" };
    let path = literal(&file.to_string_lossy());
    format!("ATTACH {path} AS warehouse (TYPE duckdb, {access}); USE warehouse;")
}

/// Whether DuckDB failed on what it read from the file, and not for want of something.
pub fn is_corruption(cause: &duckdb::Error) -> bool {
    const SIGNS: [&str; 5] =
        ["not a valid duckdb", "corrupt", "checksum", "serialization error", "enough bytes"];
    // What stands in quotes is a path, or a user's text.
    let message = cause.to_string().to_lowercase();
    let own_words = message.split('"').step_by(2).collect::<String>();
    SIGNS.iter().any(|sign| own_words.contains(sign))
}

/// Stands for a warehouse that nothing has been written to yet.
pub fn open_empty(kb_id: &str) -> Result<Warehouse> {
    let empty = Warehouse(Connection::open_in_memory_with_flags(settings()?)?);
    empty.initialise(kb_id).map(|()| empty)
}

fn settings() -> duckdb::Result<Config> {
    Config::default()
        .enable_autoload_extension(false)?
        .max_memory(MEMORY_LIMIT)?
        // DuckDB 1.4 clients can open the file, and small blocks keep many small tables small.
        .with("storage_compatibility_version", "v1.4.0")?
        .with("default_block_size", "16384")?
        // Its time grows with the square of a view's branches.
        .with("disabled_optimizers", "projection_pullup")
}
