//! Holds, events, faults and the SQL screen's history.

use chrono::{DateTime, Utc};
use rusqlite::{Row, params};

use super::Tx;
use super::codec::{Json, Millis};
use crate::model::activity::{Event, Fault, FaultSource, Foreigner, Hold, Mode, Severity, brief};
use crate::store::Result;

/// Holds and events are each pruned to this many: days of ordinary use, or hours of a storm.
const LOG_LENGTH: i64 = 50_000;
/// A wait longer than this is logged as a warning. Waits behind Strata's own holds are shorter.
const NOTABLE_WAIT: std::time::Duration = std::time::Duration::from_secs(1);
const STATEMENTS_KEPT: i64 = 200;

impl Tx<'_> {
    /// Records a wait for the warehouse, and returns its id.
    pub fn ask_hold(
        &self,
        process: &str,
        mode: Mode,
        stage: &str,
        subject: &str,
        since: DateTime<Utc>,
    ) -> Result<i64> {
        let sql = "INSERT INTO holds (process, pid, mode, stage, subject, asked_at) VALUES (?, ?, ?, ?, ?, ?) RETURNING id";
        self.value(sql, params![process, std::process::id(), mode, stage, subject, Millis(since)])
    }

    pub fn blame(&self, hold: i64, blocker: &Foreigner) -> Result<()> {
        self.run("UPDATE holds SET blocker = ? WHERE id = ?", params![Json(blocker), hold])
            .map(drop)
    }

    pub fn open_hold(&self, hold: i64, at: DateTime<Utc>) -> Result<()> {
        self.run("UPDATE holds SET opened_at = ? WHERE id = ?", params![Millis(at), hold]).map(drop)
    }

    pub fn close_hold(&self, hold: i64, at: DateTime<Utc>) -> Result<()> {
        let hold = self.one(
            "UPDATE holds SET closed_at = ? WHERE id = ? RETURNING *",
            params![Millis(at), hold],
            read_hold,
        )?;
        let (mode, waited) = (hold.mode.word(), hold.waited(at));
        let behind =
            hold.blocker.as_ref().map(|blocker| format!(" behind {blocker}")).unwrap_or_default();
        let outcome = hold
            .held(at)
            .map_or_else(|| "did not get it".to_owned(), |held| format!("held it {}", brief(held)));
        let message = format!(
            "{} {}: waited {} to {mode}{behind}, {outcome}",
            hold.stage,
            hold.subject,
            brief(waited)
        );
        self.run("DELETE FROM holds WHERE id <= ?", [hold.id - LOG_LENGTH])?;
        self.log(
            if waited > NOTABLE_WAIT { Severity::Warning } else { Severity::Info },
            "hold",
            &message,
        )
    }

    /// Waits and holds that have not ended, oldest first, each with its process.
    pub fn open_holds(&self) -> Result<Vec<(String, Hold)>> {
        let sql = "SELECT * FROM holds WHERE closed_at IS NULL ORDER BY asked_at";
        self.all(sql, [], |row| Ok((row.get("process")?, read_hold(row)?)))
    }

    /// Newest first.
    pub fn holds_history(&self, limit: usize) -> Result<Vec<Hold>> {
        self.all("SELECT * FROM holds ORDER BY id DESC LIMIT ?", [limit], read_hold)
    }

    /// Every process with something unfinished. `None` stands for documents that nobody claims.
    pub fn busy_processes(&self) -> Result<Vec<Option<String>>> {
        let sql = "SELECT claim FROM documents WHERE stage NOT IN ('done', 'failed')
                   UNION SELECT claim FROM families WHERE profile IS NULL AND claim IS NOT NULL
                   UNION SELECT process FROM holds WHERE closed_at IS NULL
                   UNION SELECT process FROM rounds WHERE outcome IS NULL
                   UNION SELECT process FROM staged WHERE process IS NOT NULL";
        self.all(sql, [], |row| row.get(0))
    }

    /// Ends the holds and rounds of a dead process. Nobody knows when it died, so they get no length.
    pub fn bury(&self, process: &str) -> Result<()> {
        self.release_families(process)?;
        self.abandon_staging(process)?;
        self.run("UPDATE holds SET closed_at = coalesce(opened_at, asked_at) WHERE closed_at IS NULL AND process = ?", [process])?;
        let sql = "UPDATE rounds SET ended_at = started_at, outcome = 'cancelled', error = 'its process ended'
                   WHERE outcome IS NULL AND process = ?";
        self.run(sql, [process]).map(drop)
    }

    /// Makes a copy of the catalog forget the processes that were at work in the original.
    pub fn forget_processes(&self) -> Result<()> {
        self.busy_processes()?.iter().flatten().try_for_each(|process| self.bury(process))?;
        self.run("DELETE FROM keys", [])?;
        self.run("DELETE FROM left_behind", [])?;
        self.run("DELETE FROM faults WHERE source IN ('warehouse', 'worker', 'llm')", []).map(drop)
    }

    pub fn log(&self, level: Severity, kind: &str, message: &str) -> Result<()> {
        match level {
            Severity::Info => tracing::info!(kind, text = message),
            Severity::Warning => tracing::warn!(kind, text = message),
            Severity::Error => tracing::error!(kind, text = message),
        }
        let sql = "INSERT INTO events (at, pid, level, kind, message) VALUES (?, ?, ?, ?, ?) RETURNING id";
        let id: i64 =
            self.value(sql, params![Millis::now(), std::process::id(), level, kind, message])?;
        self.run("DELETE FROM events WHERE id <= ?", [id - LOG_LENGTH]).map(drop)
    }

    /// Oldest first.
    pub fn events_after(&self, id: i64, since: DateTime<Utc>) -> Result<Vec<Event>> {
        self.all(
            "SELECT * FROM events WHERE id > ? AND at >= ? ORDER BY id",
            params![id, Millis(since)],
            read_event,
        )
    }

    /// Newest first, without the holds that went smoothly.
    pub fn notable_events(&self, limit: usize) -> Result<Vec<Event>> {
        self.all(
            "SELECT * FROM events WHERE kind != 'hold' OR level != 'info' ORDER BY id DESC LIMIT ?",
            [limit],
            read_event,
        )
    }

    /// Logs the fault unless it is already known.
    pub fn raise_fault(&self, source: FaultSource, message: &str) -> Result<()> {
        let sql = "INSERT INTO faults VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET message = ?2 WHERE message != ?2";
        if self.run(sql, params![source, message, Millis::now()])? > 0 {
            self.log(Severity::Error, "fault", message)?;
        }
        Ok(())
    }

    pub fn clear_fault(&self, source: FaultSource) -> Result<()> {
        let cleared: Option<String> = self.optional(
            "DELETE FROM faults WHERE source = ? RETURNING message",
            [source],
            |row| row.get(0),
        )?;
        cleared.map_or(Ok(()), |message| {
            self.log(Severity::Info, "fault", &format!("no longer: {message}"))
        })
    }

    pub fn faults(&self) -> Result<Vec<Fault>> {
        self.all("SELECT * FROM faults", [], |row| {
            Ok(Fault {
                source: row.get("source")?,
                message: row.get("message")?,
                since: Millis::get(row, "since")?,
            })
        })
    }

    pub fn remember_statement(&self, sql: &str) -> Result<()> {
        let id: i64 =
            self.value("INSERT OR REPLACE INTO statements (sql) VALUES (?) RETURNING id", [sql])?;
        self.run("DELETE FROM statements WHERE id <= ?", [id - STATEMENTS_KEPT]).map(drop)
    }

    /// Oldest first.
    pub fn statements(&self) -> Result<Vec<String>> {
        self.all("SELECT sql FROM statements ORDER BY id", [], |row| row.get(0))
    }
}

fn read_hold(row: &Row<'_>) -> rusqlite::Result<Hold> {
    Ok(Hold {
        id: row.get("id")?,
        pid: row.get("pid")?,
        mode: row.get("mode")?,
        stage: row.get("stage")?,
        subject: row.get("subject")?,
        asked_at: Millis::get(row, "asked_at")?,
        opened_at: Millis::optional(row, "opened_at")?,
        closed_at: Millis::optional(row, "closed_at")?,
        blocker: Json::optional(row, "blocker")?,
    })
}

fn read_event(row: &Row<'_>) -> rusqlite::Result<Event> {
    Ok(Event {
        id: row.get("id")?,
        at: Millis::get(row, "at")?,
        pid: row.get("pid")?,
        level: row.get("level")?,
        kind: row.get("kind")?,
        message: row.get("message")?,
    })
}
