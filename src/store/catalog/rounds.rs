//! Rounds, running and past.

use rusqlite::params;

use super::Tx;
use super::codec::{Json, Millis};
use super::counters::InputCount;
use crate::model::activity::{Phase, Round, RoundOutcome};
use crate::model::budget::BudgetReport;
use crate::model::ids::{RoundId, Version};
use crate::model::matches::MatchTally;
use crate::store::Result;

#[derive(Clone, Debug)]
pub struct RoundEnd {
    pub outcome: RoundOutcome,
    /// The active version afterwards.
    pub version: Version,
    pub error: Option<String>,
}

impl Tx<'_> {
    pub fn start_round(&self, process: &str, advisor: &str, trailing: bool) -> Result<RoundId> {
        let sql = "INSERT INTO rounds (process, pid, advisor, trailing, started_at, phase, input)
                   SELECT ?, ?, ?, ?, ?, ?, input FROM kb RETURNING id";
        self.value(
            sql,
            params![process, std::process::id(), advisor, trailing, Millis::now(), Phase::Match],
        )
    }

    pub fn enter_phase(&self, round: RoundId, phase: Phase) -> Result<()> {
        self.run("UPDATE rounds SET phase = ? WHERE id = ?", params![phase, round]).map(drop)
    }

    pub fn record_matching(&self, round: RoundId, tally: MatchTally) -> Result<()> {
        self.run("UPDATE rounds SET matching = ? WHERE id = ?", params![Json(tally), round])
            .map(drop)
    }

    pub fn record_budget(&self, round: RoundId, budget: &BudgetReport) -> Result<()> {
        self.run("UPDATE rounds SET budget = ? WHERE id = ?", params![Json(budget), round])
            .map(drop)
    }

    pub fn end_round(&self, round: RoundId, end: &RoundEnd) -> Result<()> {
        let sql =
            "UPDATE rounds SET ended_at = ?, outcome = ?, version = ?, error = ? WHERE id = ?";
        self.run(sql, params![Millis::now(), end.outcome, end.version, end.error, round]).map(drop)
    }

    /// Returns whether a round is running.
    pub fn request_cancel(&self) -> Result<bool> {
        Ok(self.run("UPDATE rounds SET cancel = 1 WHERE outcome IS NULL", [])? > 0)
    }

    pub fn cancel_requested(&self, round: RoundId) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM rounds WHERE id = ? AND cancel)", [round])
    }

    pub fn last_round_error(&self) -> Result<String> {
        self.value("SELECT coalesce((SELECT error FROM rounds WHERE error IS NOT NULL ORDER BY id DESC), '')", [])
    }

    /// The input that the running round will cover, if one is running.
    pub fn running_round_input(&self) -> Result<Option<InputCount>> {
        self.value("SELECT max(input) FROM rounds WHERE outcome IS NULL", [])
    }

    /// Newest first.
    pub fn rounds(&self, limit: usize) -> Result<Vec<Round>> {
        // The last round that had a budget stays in view, however many attach after it.
        let sql = "SELECT * FROM rounds WHERE id > (SELECT max(id) FROM rounds) - ?
                   OR id = (SELECT max(id) FROM rounds WHERE budget IS NOT NULL) ORDER BY id DESC";
        self.all(sql, [limit], |row| {
            Ok(Round {
                id: row.get("id")?,
                pid: row.get("pid")?,
                advisor: row.get("advisor")?,
                trailing: row.get("trailing")?,
                started_at: Millis::get(row, "started_at")?,
                ended_at: Millis::optional(row, "ended_at")?,
                phase: row.get("phase")?,
                outcome: row.get("outcome")?,
                version: row.get("version")?,
                error: row.get("error")?,
                matching: Json::optional(row, "matching")?,
                budget: Json::optional(row, "budget")?,
            })
        })
    }
}
