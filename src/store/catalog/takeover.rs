//! Which reading each path shows, which wait to take over, and which an undo could bring back.

use std::collections::BTreeSet;

use rusqlite::params;

use super::Tx;
use super::codec::Json;
use super::paths::AFFECTED;
use super::readings::StoredReading;
use crate::model::ids::{DecisionId, DocumentId, FamilyId, LoadSeq};
use crate::model::succession::{Contender, Ruling};
use crate::store::Result;

/// One path going from one reading to another.
#[derive(Clone, Debug)]
pub struct Swap {
    path: i64,
    from: LoadSeq,
    to: LoadSeq,
    /// The families that the new reading brings. Decisions on them have allowed the swap.
    fresh: Vec<FamilyId>,
}

impl Tx<'_> {
    /// The readings that some path wants and does not show yet, in load order.
    pub fn waiting_readings(&self) -> Result<Vec<StoredReading>> {
        let test = "load IN (SELECT d.load FROM paths p JOIN documents d ON d.id = p.wanted WHERE p.shown IS NOT d.load)";
        self.readings_where(test, [])
    }

    /// The readings that the document's reading `load` would put out of sight.
    pub fn predecessors(&self, document: &DocumentId, load: LoadSeq) -> Result<Vec<LoadSeq>> {
        let sql = format!("SELECT DISTINCT shown FROM paths WHERE {AFFECTED} AND shown != ?2");
        self.all(&sql, params![document, load], |row| row.get(0))
    }

    pub(super) fn families_in(&self, readings: &[LoadSeq]) -> Result<BTreeSet<FamilyId>> {
        let sql = "SELECT family FROM tables WHERE load IN (SELECT value FROM json_each(?))";
        self.all(sql, [Json(readings)], |row| row.get(0))
    }

    pub fn contender(&self, reading: &StoredReading) -> Result<Contender> {
        let sql = "SELECT succession FROM readings WHERE load = ?";
        Ok(Contender {
            families: reading.families().into_iter().cloned().collect(),
            before: self.families_in(&self.predecessors(&reading.document, reading.load)?)?,
            succession: self.one(sql, [reading.load], |row| Json::optional(row, 0))?,
        })
    }

    /// What has been ruled on its differences from the reading before it.
    pub fn ruling(&self, load: LoadSeq) -> Result<Option<Ruling>> {
        self.value("SELECT (SELECT ruling FROM readings WHERE load = ?)", [load])
    }

    pub fn rule(&self, load: LoadSeq, ruling: Ruling) -> Result<()> {
        self.run("UPDATE readings SET ruling = ? WHERE load = ?", params![ruling, load]).map(drop)
    }

    /// Records why a reading has not taken over.
    pub fn hold_back(&self, load: LoadSeq, reason: &str) -> Result<()> {
        self.run("UPDATE readings SET reason = ? WHERE load = ?", params![reason, load]).map(drop)
    }

    /// Adds to a reading's warnings.
    pub fn warn(&self, load: LoadSeq, warning: &str) -> Result<()> {
        let sql = "UPDATE readings SET warnings = json_insert(warnings, '$[#]', ?2)
                   WHERE load = ?1 AND ?2 NOT IN (SELECT value FROM json_each(warnings))";
        self.run(sql, params![load, warning]).map(drop)
    }

    /// Has every path that wants the reading's document, or shows another reading of it, show
    /// this one. Call it in a transaction that mints.
    pub fn admit(&self, reading: &StoredReading) -> Result<Vec<Swap>> {
        let (document, to) = (&reading.document, reading.load);
        let sql = format!("SELECT id, shown FROM paths WHERE {AFFECTED} AND shown != ?2");
        let before: Vec<(i64, LoadSeq)> =
            self.all(&sql, params![document, to], |row| row.try_into())?;
        self.run(&format!("UPDATE paths SET shown = ?2 WHERE {AFFECTED}"), params![document, to])?;
        self.run("UPDATE readings SET reason = NULL WHERE load = ?", [to])?;
        self.run("UPDATE items SET open = 0 WHERE open AND reading = ? AND lapse IS NULL", [to])?;
        self.add_chore()?;
        let swap = |(path, from)| {
            let known = self.families_in(&[from])?;
            let fresh = reading.families().into_iter().filter(|family| !known.contains(family));
            Ok(Swap { path, from, to, fresh: fresh.cloned().collect() })
        };
        before.into_iter().map(swap).collect()
    }

    /// Keeps each old reading for as long as a decision that allowed its swap could be undone.
    pub fn remember_swaps(&self, swaps: &[Swap]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO swaps SELECT id, ?1, ?2 FROM decisions WHERE NOT undone
                   AND (family IN (SELECT value FROM json_each(?3)) OR item IN (SELECT id FROM items WHERE reading = ?4 AND lapse IS NULL))";
        // A path that moves on unaided no longer leans on a decision whose family it has left.
        let outgrown = "DELETE FROM swaps WHERE path = ? AND decision NOT IN (
                            SELECT id FROM decisions WHERE family IN (SELECT family FROM tables WHERE load = ?))";
        for Swap { path, from, to, fresh } in swaps {
            if self.run(sql, params![path, from, Json(fresh), to])? == 0 {
                self.run(outgrown, params![path, to])?;
            }
        }
        Ok(())
    }

    pub(super) fn is_restorable(&self, load: LoadSeq) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM swaps WHERE load = ?)", [load])
    }

    /// Shows again what paths showed before the swaps that a decision allowed. The error names a
    /// path whose old reading is lost.
    pub fn unswap(&self, decision: DecisionId) -> Result<Result<(), String>> {
        let sql = "SELECT p.id, p.name, s.load FROM swaps s JOIN paths p ON p.id = s.path WHERE decision = ?";
        let swaps: Vec<(i64, String, LoadSeq)> = self.all(sql, [decision], |row| row.try_into())?;
        for (path, name, load) in swaps {
            let Some(reading) = self.reading(load)?.filter(|reading| !reading.lost) else {
                return Ok(Err(name));
            };
            let sql = "UPDATE paths SET shown = ?1 WHERE id = ?2 OR shown IN (SELECT load FROM readings WHERE document = ?3)";
            self.run(sql, params![load, path, reading.document])?;
            self.add_chore()?;
        }
        self.run("DELETE FROM swaps WHERE decision = ?", [decision]).map(|_| Ok(()))
    }

    /// Whether a reading that some path shows or wants has a table of the family.
    pub fn is_in_use(&self, family: &FamilyId) -> Result<bool> {
        let sql =
            "SELECT EXISTS (SELECT 1 FROM tables t JOIN readings r USING (load) WHERE family = ?1
                   AND (?2 IS NULL OR topic = ?2) AND (EXISTS (SELECT 1 FROM paths WHERE shown = t.load)
                        OR EXISTS (SELECT 1 FROM paths p JOIN documents d ON d.id = p.wanted
                                   WHERE p.wanted = r.document AND d.load = t.load)))";
        self.value(sql, params![family.whole(), family.part()])
    }

    /// Records that a reading's rows are lost, and queues its document for another.
    pub fn renew(&self, reading: &StoredReading) -> Result<()> {
        self.run("UPDATE readings SET lost = 1 WHERE load = ?", [reading.load])?;
        self.requeue([&reading.document], None)
    }

    /// Records that a reading's rows are lost, so that no path shows it. If it was its document's
    /// latest, that fails, though it holds on to any bytes that are `kept`.
    pub fn lose(&self, reading: &StoredReading, kept: bool) -> Result<()> {
        let (load, document) = (reading.load, &reading.document);
        let remedy = if kept { "`strata reread` tries it again" } else { "ingest it again" };
        self.run("UPDATE readings SET lost = 1 WHERE load = ?", [load])?;
        self.run("UPDATE paths SET shown = NULL WHERE shown = ?", [load])?;
        let sql = "UPDATE documents SET stage = 'failed', load = NULL, error = ?, kept = ? WHERE id = ? AND load = ?";
        self.run(sql, params![format!("its rows were lost; {remedy}"), kept, document, load])?;
        self.forget_if_unwanted(document)
    }
}
