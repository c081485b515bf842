//! Copies views out to files.

use std::path::Path;

use duckdb::Connection;
use itertools::Itertools;

use super::Warehouse;
use super::sql::{identifier, literal};
use crate::model::rows::FORMULA_STARTS;
use crate::store::Result;

pub(super) const PARQUET: &str = "FORMAT parquet, COMPRESSION zstd";

impl Warehouse {
    /// The names of the published views.
    pub fn views(&self) -> Result<Vec<String>> {
        let mut statement = self.0.prepare("SELECT name FROM _views ORDER BY name")?;
        Ok(statement.query_map([], |row| row.get(0))?.collect::<duckdb::Result<_>>()?)
    }

    /// Whether a table or view has this name. An older format lacks some of Strata's own.
    pub fn has(&self, name: &str) -> Result<bool> {
        let sql = "SELECT count(*) > 0 FROM information_schema.tables
                   WHERE table_catalog = current_database() AND table_schema = 'main' AND table_name = ?";
        Ok(self.0.query_row(sql, [name], |row| row.get(0))?)
    }

    pub fn copy_to_parquet(&self, view: &str, file: &Path) -> Result<()> {
        copy(&self.0, &format!("FROM {}", identifier(view)), file, PARQUET)
    }

    pub fn copy_to_csv(&self, view: &str, file: &Path) -> Result<()> {
        to_csv(&self.0, &identifier(view), file)
    }
}

/// Text that a spreadsheet would run as a formula gets a `'` before it, in the header too.
pub(super) fn to_csv(db: &Connection, relation: &str, file: &Path) -> Result<()> {
    let mut statement = db.prepare(&format!(
        "SELECT column_name, column_type IN ('VARCHAR', 'BLOB') FROM (DESCRIBE FROM {relation})"
    ))?;
    let columns = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    // Not a list for `IN`, which DuckDB makes a join of, at several megabytes a column.
    let start = literal(&format!("^[{}]", regex::escape(&String::from_iter(FORMULA_STARTS))));
    let guarded = columns.map_ok(|(name, is_text): (String, bool)| {
        let guard = if name.starts_with(FORMULA_STARTS) { "'" } else { "" };
        let (column, header) = (identifier(&name), identifier(&format!("{guard}{name}")));
        if !is_text {
            return format!("{column} AS {header}");
        }
        let text = format!("({column}::VARCHAR)");
        let formula = format!(
            r"regexp_matches({text}, {start}) AND NOT regexp_full_match({text}, '-\d+(\.\d+)?')"
        );
        format!("CASE WHEN {formula} THEN '''' || {text} ELSE {text} END AS {header}")
    });
    let guarded: Vec<String> = guarded.collect::<duckdb::Result<_>>()?;
    copy(db, &format!("SELECT {} FROM {relation}", guarded.join(", ")), file, "FORMAT csv, HEADER")
}

pub(super) fn copy(db: &Connection, select: &str, file: &Path, options: &str) -> Result<()> {
    let file = literal(&file.to_string_lossy());
    Ok(db.execute_batch(&format!("COPY ({select}) TO {file} ({options})"))?)
}
