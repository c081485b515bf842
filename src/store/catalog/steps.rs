//! Steps round foreign readers: those that are asked for, and whom they have left behind.

use chrono::{DateTime, Utc};
use rusqlite::params;

use super::Tx;
use super::codec::Millis;
use crate::model::activity::LeftBehind;
use crate::store::Result;

/// More readers than any one warehouse has at a time.
const REMEMBERED: i64 = 200;

impl Tx<'_> {
    pub fn ask_for_step(&self) -> Result<()> {
        self.run("UPDATE kb SET step_asked_at = ?", [Millis::now()]).map(drop)
    }

    /// Whether one has been asked for during a wait that began at `since`.
    pub fn step_is_asked(&self, since: DateTime<Utc>) -> Result<bool> {
        let sql = "SELECT coalesce(step_asked_at BETWEEN ? AND ?, 0) FROM kb";
        self.value(sql, [Millis(since), Millis::now()])
    }

    pub fn leave_behind(&self, reader: &LeftBehind) -> Result<()> {
        let LeftBehind { pid, started, inode, version, at } = reader;
        let id: i64 = self.value(
            "INSERT OR REPLACE INTO left_behind VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
            params![pid, started, inode.cast_signed(), version, Millis(*at)],
        )?;
        self.run("DELETE FROM left_behind WHERE id <= ?", [id - REMEMBERED]).map(drop)
    }

    /// Oldest first. Many will have closed their files since.
    pub fn left_behind(&self) -> Result<Vec<LeftBehind>> {
        self.all("SELECT * FROM left_behind ORDER BY id", [], |row| {
            Ok(LeftBehind {
                pid: row.get("pid")?,
                started: row.get("started")?,
                inode: row.get::<_, i64>("inode")?.cast_unsigned(),
                version: row.get("version")?,
                at: Millis::get(row, "at")?,
            })
        })
    }
}
