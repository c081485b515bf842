//! Fills the table behind `_set_apart`. It has the cells of every reading, and the view joins it to
//! `_documents`, so that a rename, a swap or an undo has nothing to write here.

use duckdb::params;
use itertools::Itertools;

use super::Warehouse;
use crate::model::table::SetApart;
use crate::model::words::word;
use crate::store::Result;
use crate::store::catalog::TableApart;

/// The table behind the view.
pub(super) const CELLS: &str = "apart.cells";

impl Warehouse {
    /// Puts these in place of whatever their readings had, in one commit.
    pub fn restate_set_apart(&self, tables: &[TableApart]) -> Result<()> {
        if tables.is_empty() {
            return Ok(());
        }
        let loads = tables.iter().map(|table| table.load).unique().join(", ");
        self.transaction(|| {
            self.0.execute_batch(&format!("DELETE FROM {CELLS} WHERE _load IN ({loads})"))?;
            self.append_set_apart(tables)
        })
    }

    pub(super) fn append_set_apart(&self, tables: &[TableApart]) -> Result<()> {
        let mut appender = self.0.appender_to_db("cells", "apart")?;
        for TableApart { load, table, rows } in tables {
            for row in rows {
                let (page, kind, label) = (row.page, word(&row.kind), label(row));
                let cells = row.cells.iter().map(|(column, value)| (Some(column), Some(value)));
                for (column, value) in cells.pad_using(1, |_| (None, None)) {
                    appender
                        .append_row(params![load.0, page, table.0, kind, label, column, value])?;
                }
            }
        }
        Ok(appender.flush()?)
    }
}

/// Format 1 kept a row only as its text.
fn label(row: &SetApart) -> Option<&str> {
    let label = if row.cells.is_empty() && row.label.is_empty() { &row.text } else { &row.label };
    (!label.is_empty()).then_some(label)
}
