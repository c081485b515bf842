//! Expiring keys, which stand in for Redis on one machine.

use std::time::Duration;

use chrono::Utc;
use rusqlite::params;

use super::Tx;
use super::codec::Millis;
use crate::model::activity::elapsed;
use crate::store::Result;

impl Tx<'_> {
    /// The value and its time to live, unless it has expired.
    pub fn key(&self, key: &str) -> Result<Option<(String, Option<Duration>)>> {
        let now = Utc::now();
        let sql =
            "SELECT value, expires_at FROM keys WHERE key = ? AND coalesce(expires_at > ?, 1)";
        self.optional(sql, params![key, Millis(now)], |row| {
            Ok((
                row.get("value")?,
                Millis::optional(row, "expires_at")?.map(|end| elapsed(now, end)),
            ))
        })
    }

    pub fn set_key(&self, key: &str, value: &str, ttl: Duration) -> Result<()> {
        self.run(
            "INSERT OR REPLACE INTO keys VALUES (?, ?, ?)",
            params![key, value, Millis(Utc::now() + ttl)],
        )
        .map(drop)
    }

    /// Returns whether it was set.
    pub fn delete_key(&self, key: &str) -> Result<bool> {
        let was_set = self.key(key)?.is_some();
        self.run("DELETE FROM keys WHERE key = ?", [key]).map(|_| was_set)
    }
}
