//! The rows that were set apart from tables. The warehouse's `_set_apart` is a copy of these.

use rusqlite::params;

use super::Tx;
use super::codec::Json;
use super::readings::StoredTable;
use crate::model::ids::{LoadSeq, TableId};
use crate::model::table::SetApart;
use crate::store::Result;

/// All that one table has set apart.
#[derive(Debug)]
pub struct TableApart {
    pub load: LoadSeq,
    pub table: TableId,
    pub rows: Vec<SetApart>,
}

impl Tx<'_> {
    /// For every table of every reading, in sight or not.
    pub fn set_apart(&self) -> Result<Vec<TableApart>> {
        self.set_apart_where("1")
    }

    /// For every table of the readings whose copy in the warehouse may be out of date.
    pub fn restated_set_apart(&self) -> Result<Vec<TableApart>> {
        self.set_apart_where(
            "load IN (SELECT load FROM readings WHERE restated > (SELECT chores_done FROM kb))",
        )
    }

    pub(super) fn replace_set_apart(&self, table: &StoredTable, rows: &[SetApart]) -> Result<()> {
        let sql =
            "UPDATE tables SET set_apart = ?1 WHERE load = ?2 AND id = ?3 AND set_apart != ?1";
        match self.run(sql, params![Json(rows), table.load, table.id])? {
            0 => Ok(()),
            _ => self.restate_set_apart(table.load),
        }
    }

    /// Makes it a chore to copy the reading's rows afresh.
    pub(super) fn restate_set_apart(&self, load: LoadSeq) -> Result<()> {
        self.add_chore()?;
        self.run("UPDATE readings SET restated = (SELECT chores FROM kb) WHERE load = ?", [load])?;
        self.revise()
    }

    fn set_apart_where(&self, test: &str) -> Result<Vec<TableApart>> {
        let sql = format!("SELECT load, id, set_apart FROM tables WHERE {test} ORDER BY rowid");
        self.all(&sql, [], |row| {
            Ok(TableApart { load: row.get(0)?, table: row.get(1)?, rows: Json::get(row, 2)? })
        })
    }
}
