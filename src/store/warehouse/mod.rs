//! The warehouse: one DuckDB file with a table per family in the schema `raw`, and the governed
//! views in `main`. The rows of readings that are out of sight wait in the schema `held`.
//! Only the [`Gatekeeper`] opens it.

mod append;
mod cells;
mod comments;
mod copy;
mod foreign;
mod gatekeeper;
mod load;
mod publish;
mod query;
mod read_back;
mod restore;
mod scratch;
mod select;
mod set_apart;
mod snapshot;
mod sql;
mod statements;

use std::collections::BTreeSet;
use std::path::Path;

use duckdb::{Connection, params};
use itertools::Itertools;

pub use self::append::Arrival;
pub use self::foreign::foreign_holders;
pub use self::gatekeeper::{Gatekeeper, HoldStage, Purpose, SpareWarehouse, open_read_only};
pub use self::query::QueryLimits;
pub use self::read_back::ReadBack;
pub use self::scratch::Scratch;
pub use self::select::select;
pub use self::sql::{PROVENANCE, SPREAD_COLUMN, quote_if_needed, view_sql_name};
use super::{Result, StoreError};
use crate::child::failpoint;
use crate::model::ids::{IntentId, Version};

/// Each entry takes the warehouse from the format before it. The format version is their count.
const MIGRATIONS: [&str; 5] = [FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4, FORMAT_5];
const FORMAT: i64 = MIGRATIONS.len() as i64;

const FORMAT_1: &str = "
    CREATE SCHEMA raw;
    CREATE TABLE _strata (
        format BIGINT, kb_id VARCHAR, applied BIGINT, version BIGINT, watermark BIGINT, ontology VARCHAR);
    COMMENT ON TABLE _strata IS 'One row: the published version, and the last load that its views show';
    CREATE TABLE _views (name VARCHAR, digest VARCHAR);
    COMMENT ON TABLE _views IS 'The governed views that Strata maintains';
    CREATE TABLE _documents (
        _document VARCHAR, title VARCHAR, path VARCHAR, pages INTEGER, id VARCHAR, _load BIGINT);
    COMMENT ON TABLE _documents IS 'The source documents. Join on _document';
    CREATE TABLE _dictionary (
        family VARCHAR, column_name VARCHAR, header VARCHAR, role VARCHAR, meaning VARCHAR, advisor VARCHAR);
    COMMENT ON TABLE _dictionary IS 'What each column of each raw family table means';
";

const FORMAT_2: &str = "
    CREATE SCHEMA IF NOT EXISTS held;
    ALTER TABLE _views ADD COLUMN commented BOOLEAN DEFAULT true;
    CREATE SCHEMA IF NOT EXISTS apart;
    CREATE TABLE apart.cells (
        _load BIGINT, _page INTEGER, _table VARCHAR, kind VARCHAR, label VARCHAR, column_name VARCHAR, value VARCHAR);
    CREATE VIEW _set_apart AS
        SELECT _document, _page, _table, kind, label, column_name, value
        FROM apart.cells JOIN _documents USING (_load);
    COMMENT ON VIEW _set_apart IS 'A row per cell of the totals, notes and headings that are in no table''s rows';
";

const FORMAT_3: &str = "
    ALTER TABLE _documents ADD COLUMN party VARCHAR;
    ALTER TABLE _documents ADD COLUMN valid_from DATE;
    ALTER TABLE _documents ADD COLUMN valid_to DATE;
    CREATE TABLE _facts (
        _document VARCHAR, name VARCHAR, value VARCHAR, _page INTEGER, origin VARCHAR, _load BIGINT);
    COMMENT ON TABLE _facts IS 'What each document states about itself. Join on _document';
";

/// Without the digest of their ontology, the views are made again.
const FORMAT_4: &str = "UPDATE _strata SET ontology = '';";

/// It may have staged rows, and its views are unions by name.
const FORMAT_5: &str = FORMAT_4;

/// The columns that each family's table has gained, each with the first format to have it.
const LATER_COLUMNS: [(&str, i64); 3] =
    [(sql::CONTEXT[0], 3), (sql::CONTEXT[1], 3), (sql::CORRECTED, 4)];

/// The open warehouse, as the gatekeeper lends it for one hold.
#[derive(Debug)]
pub struct Warehouse(Connection);

/// What the warehouse says of itself.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub kb_id: String,
    /// The last intent that it committed.
    pub applied: IntentId,
    pub version: Version,
    /// The digest of the ontology that its views were made from.
    pub ontology: String,
}

impl Warehouse {
    fn initialise(&self, kb_id: &str) -> Result<()> {
        self.transaction(|| {
            self.0.execute_batch(&MIGRATIONS.concat())?;
            self.0.execute(
                "INSERT INTO _strata VALUES (?, ?, 0, 0, 0, '')",
                params![FORMAT, kb_id],
            )?;
            Ok(())
        })
    }

    /// A newer format is refused.
    fn format(&self, file: &Path) -> Result<i64> {
        match self.0.query_row("SELECT format FROM _strata", [], |row| row.get(0))? {
            found if found > FORMAT => {
                Err(StoreError::NewerFormat { file: file.to_owned(), found, known: FORMAT })
            }
            found => Ok(found),
        }
    }

    /// Takes the file from format `found` to the latest, in one commit.
    fn migrate(&self, found: i64) -> Result<()> {
        self.transaction(|| {
            self.0.execute_batch(
                &MIGRATIONS.iter().skip(found as usize).copied().collect::<String>(),
            )?;
            self.add_later_columns(found)?;
            self.0.execute("UPDATE _strata SET format = ?", [FORMAT])?;
            failpoint::reach("migrate", "warehouse");
            Ok(())
        })
    }

    /// Those in `raw` and in `held`.
    fn family_relations(&self) -> Result<BTreeSet<String>> {
        let mut statement = self.0.prepare(
            "SELECT schema_name || '.' || table_name FROM duckdb_tables()
             WHERE database_name = current_database() AND schema_name IN ('raw', 'held')
             AND regexp_full_match(table_name, 'f_[0-9a-f]{12}')",
        )?;
        Ok(statement.query_map([], |row| row.get(0))?.try_collect()?)
    }

    fn add_later_columns(&self, found: i64) -> Result<()> {
        let relations = self.family_relations()?;
        let lacking =
            LATER_COLUMNS.into_iter().filter(|(_, since)| *since > found).map(|(name, _)| name);
        let changes = relations.iter().cartesian_product(lacking);
        let changes = changes
            .map(|(relation, name)| format!("ALTER TABLE {relation} ADD COLUMN {name} VARCHAR;"));
        Ok(self.0.execute_batch(&changes.collect::<String>())?)
    }

    /// SQL for each of the [`LATER_COLUMNS`]. A read hold does not migrate, and so may lack some.
    fn later_columns(&self) -> Result<[&'static str; 3]> {
        let format: i64 = self.0.query_row("SELECT format FROM _strata", [], |row| row.get(0))?;
        Ok(LATER_COLUMNS.map(|(name, since)| if since <= format { name } else { "NULL" }))
    }

    pub fn stamp(&self) -> Result<Stamp> {
        Ok(self.0.query_row(
            "SELECT kb_id, applied, version, ontology FROM _strata",
            [],
            |row| {
                Ok(Stamp {
                    kb_id: row.get(0)?,
                    applied: IntentId(row.get(1)?),
                    version: Version(row.get(2)?),
                    ontology: row.get(3)?,
                })
            },
        )?)
    }

    /// Commits all of `work`, or none of it.
    fn transaction(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let transaction = self.0.unchecked_transaction()?;
        work()?;
        Ok(transaction.commit()?)
    }

    /// Closing would do this too, but without reporting a full disk.
    pub fn checkpoint(&self) -> Result<()> {
        Ok(self.0.execute_batch("CHECKPOINT")?)
    }
}

/// Whether an error is the disk's or DuckDB's own, and so no fault of the statement that met it.
fn is_general(cause: &duckdb::Error) -> bool {
    let message = cause.to_string();
    ["IO Error", "FATAL", "Failed to commit"].iter().any(|kind| message.contains(kind))
}

/// The version of the DuckDB library in use. It opens no file.
pub fn library_version() -> Result<String> {
    Ok(Connection::open_in_memory()?.version()?)
}
