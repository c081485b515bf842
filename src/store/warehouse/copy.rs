//! Copies governed views out to files.

use std::path::Path;

use itertools::Itertools;

use super::Warehouse;
use super::sql::{identifier, literal};
use crate::model::rows::FORMULA_STARTS;
use crate::store::Result;

impl Warehouse {
    /// The names of the published views.
    pub fn views(&self) -> Result<Vec<String>> {
        let mut statement = self.0.prepare("SELECT name FROM _views ORDER BY name")?;
        Ok(statement.query_map([], |row| row.get(0))?.collect::<duckdb::Result<_>>()?)
    }

    pub fn copy_to_parquet(&self, view: &str, file: &Path) -> Result<()> {
        self.copy(&format!("FROM {}", identifier(view)), file, "FORMAT parquet, COMPRESSION zstd")
    }

    /// Text that a spreadsheet would run as a formula gets a `'` before it.
    pub fn copy_to_csv(&self, view: &str, file: &Path) -> Result<()> {
        let view = identifier(view);
        let mut statement = self.0.prepare(&format!(
            "SELECT column_name, column_type = 'VARCHAR' FROM (DESCRIBE {view})"
        ))?;
        let columns = statement
            .query_map([], |row| Ok((identifier(&row.get::<_, String>(0)?), row.get(1)?)))?;
        let starts = FORMULA_STARTS.iter().map(|start| literal(&start.to_string())).join(", ");
        let guarded = columns.map_ok(|(column, is_text): (String, bool)| {
            if !is_text {
                return column;
            }
            let formula = format!(
                r"{column}[1] IN ({starts}) AND NOT regexp_full_match({column}, '-\d+(\.\d+)?')"
            );
            format!("CASE WHEN {formula} THEN '''' || {column} ELSE {column} END AS {column}")
        });
        let guarded: Vec<String> = guarded.collect::<duckdb::Result<_>>()?;
        self.copy(&format!("SELECT {} FROM {view}", guarded.join(", ")), file, "FORMAT csv, HEADER")
    }

    fn copy(&self, select: &str, file: &Path, options: &str) -> Result<()> {
        Ok(self.0.execute_batch(&format!(
            "COPY ({select}) TO {} ({options})",
            literal(&file.to_string_lossy())
        ))?)
    }
}
