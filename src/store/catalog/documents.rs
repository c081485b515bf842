//! Documents: how far each has come, who has claimed it, and whether its bytes are kept.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rusqlite::params;

use super::Tx;
use super::codec::{Json, Millis};
use super::counters::Generation;
use super::paths::{AFFECTED, path_of};
use crate::model::activity::Severity;
use crate::model::ids::{DocumentId, FamilyId, LoadSeq};
use crate::model::listing::{DocumentProgress, DocumentRow, Stage};
use crate::store::Result;

/// The right to read and load a document. It lapses when the document is removed or queued anew.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub document: DocumentId,
    pub generation: Generation,
    pub name: String,
    pub path: PathBuf,
    /// It is read again only because its corrections have changed.
    pub correcting: bool,
}

/// A document that has been read, and where its bytes may be had.
#[derive(Clone, Debug)]
pub struct Original {
    pub document: DocumentId,
    pub name: String,
    /// Whether the knowledgebase took its bytes. None until its paths have been tried for them.
    pub kept: Option<bool>,
    pub paths: Vec<PathBuf>,
    /// Some path wants it. Otherwise it has been replaced.
    pub wanted: bool,
}

impl Tx<'_> {
    pub(super) fn is_idle(&self) -> Result<bool> {
        Ok(!self.counters()?.has_input() && self.pending_documents()?.is_empty())
    }

    /// Any reading that it has stays until another is loaded.
    pub(super) fn queue(
        &self,
        id: &DocumentId,
        process: Option<&str>,
        error: Option<&str>,
    ) -> Result<()> {
        let stage = if error.is_some() { Stage::Failed } else { Stage::Queued };
        let sql = "INSERT INTO documents (id, stage, claim, generation, error, kept) VALUES (?1, ?2, ?3, ?4, ?5, 0)
                   ON CONFLICT DO UPDATE SET stage = ?2, claim = ?3, generation = ?4, error = ?5, pages_done = 0, retry = 0";
        self.run(sql, params![id, stage, process, self.next_generation()?, error]).map(drop)
    }

    /// Has a pending document started afresh, by the process that claims it.
    pub(super) fn renew_claim(&self, id: &DocumentId) -> Result<()> {
        let sql =
            "UPDATE documents SET generation = ? WHERE id = ? AND stage NOT IN ('done', 'failed')";
        self.run(sql, params![self.next_generation()?, id]).map(drop)
    }

    /// Queues documents to be read again, as if they had just been added.
    pub fn requeue<'a>(
        &self,
        documents: impl IntoIterator<Item = &'a DocumentId>,
        process: Option<&str>,
    ) -> Result<()> {
        let mut documents = documents.into_iter().peekable();
        if documents.peek().is_some() && self.is_idle()? {
            self.start_wave(Millis::now())?;
        }
        for id in documents {
            if self
                .run("UPDATE paths SET added_at = ? WHERE wanted = ?", params![Millis::now(), id])?
                > 0
            {
                self.queue(id, process, None)?;
            }
        }
        Ok(())
    }

    /// One that has a reading is left for the next write hold, which deletes its rows.
    pub(super) fn forget_if_unwanted(&self, id: &DocumentId) -> Result<()> {
        if !self.is_wanted(id)? {
            self.run("DELETE FROM documents WHERE id = ? AND load IS NULL", [id])?;
            self.run("UPDATE documents SET stage = 'done', claim = NULL WHERE id = ?", [id])?;
        }
        self.add_chore()
    }

    pub fn is_wanted(&self, id: &DocumentId) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM paths WHERE wanted = ?)", [id])
    }

    pub fn latest_reading(&self, id: &DocumentId) -> Result<Option<LoadSeq>> {
        self.value("SELECT (SELECT load FROM documents WHERE id = ?)", [id])
    }

    /// The document that a path wants.
    pub fn document_at(&self, path: &Path) -> Result<DocumentId> {
        self.value("SELECT wanted FROM paths WHERE path = ?", [path.as_os_str().as_encoded_bytes()])
    }

    /// Each document that is neither loaded nor failed, with the process that claims it.
    pub fn pending_documents(&self) -> Result<Vec<(DocumentId, Option<String>)>> {
        let sql = "SELECT id, claim FROM documents WHERE stage NOT IN ('done', 'failed')";
        self.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The first `limit` of a process's pending documents.
    pub fn claims(&self, process: &str, limit: usize) -> Result<Vec<Claim>> {
        let sql = "SELECT d.id, d.generation, p.name, p.path, d.correcting
                   FROM documents d JOIN paths p ON p.id = (SELECT min(id) FROM paths WHERE wanted = d.id)
                   WHERE d.stage NOT IN ('done', 'failed') AND d.claim = ? ORDER BY d.generation LIMIT ?";
        self.all(sql, params![process, limit], |row| {
            Ok(Claim {
                document: row.get(0)?,
                generation: row.get(1)?,
                name: row.get(2)?,
                path: path_of(row)?,
                correcting: row.get(4)?,
            })
        })
    }

    /// Hands the claims of a dead process, or of none, to another. Returns how many documents moved.
    pub fn adopt(&self, dead: Option<&str>, heir: &str) -> Result<usize> {
        self.run(
            "UPDATE documents SET claim = ?2, stage = 'queued', pages_done = 0
             WHERE stage NOT IN ('done', 'failed') AND claim IS ?1",
            params![dead, heir],
        )
    }

    pub fn advance(&self, claim: &Claim, step: DocumentProgress) -> Result<()> {
        let DocumentProgress { stage, done, total, percent } = step;
        let sql = "UPDATE documents SET stage = ?, pages_done = ?, pages = ?, percent = ?
                   WHERE id = ? AND generation = ? AND stage NOT IN ('done', 'failed')";
        self.run(sql, params![stage, done, total, percent, claim.document, claim.generation])
            .map(drop)
    }

    /// Whether the claim still stands, and its document is still to be loaded.
    pub fn holds(&self, claim: &Claim) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM documents WHERE id = ? AND generation = ? AND stage NOT IN ('done', 'failed'))";
        self.value(sql, params![claim.document, claim.generation])
    }

    /// A document that was only being read again keeps the reading that it has.
    /// With `retry`, it is among [`Self::to_retry`].
    pub fn fail(&self, claim: &Claim, error: &str, retry: bool) -> Result<()> {
        let sql = "UPDATE documents SET stage = iif(load IS NULL, 'failed', 'done'), error = ?, retry = ?, claim = NULL, correcting = 0
                   WHERE id = ? AND generation = ? AND stage != 'done'";
        match self.run(sql, params![error, retry, claim.document, claim.generation])? {
            0 => return Ok(()),
            // Others may wait to take over with it.
            _ if claim.correcting => drop(self.add_input()?),
            _ => {}
        }
        self.log(Severity::Error, "document", &format!("{}: {error}", claim.name))
    }

    /// The documents that failed through no fault of their own, each with a path.
    pub fn to_retry(&self) -> Result<Vec<(DocumentId, PathBuf)>> {
        let sql = "SELECT d.id, p.path FROM documents d JOIN paths p ON p.wanted = d.id WHERE d.retry GROUP BY d.id";
        self.all(sql, [], |row| Ok((row.get(0)?, path_of(row)?)))
    }

    /// The documents whose bytes are to stay in the knowledgebase: all but those that failed
    /// without ever loading.
    pub fn living_documents(&self) -> Result<HashSet<DocumentId>> {
        self.all("SELECT id FROM documents WHERE stage != 'failed' OR kept", [], |row| row.get(0))
    }

    pub fn is_living(&self, id: &DocumentId) -> Result<bool> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM documents WHERE id = ? AND (stage != 'failed' OR kept))",
            [id],
        )
    }

    /// Every document that has a reading, or has lost one and kept its bytes, in the order they were loaded.
    pub fn originals(&self) -> Result<Vec<Original>> {
        self.originals_where("1", [])
    }

    pub fn original(&self, id: &DocumentId) -> Result<Option<Original>> {
        Ok(self.originals_where("d.id = ?", [id])?.pop())
    }

    /// The documents from format 1, whose paths have yet to be tried for their bytes.
    pub fn unsought_originals(&self) -> Result<Vec<Original>> {
        self.originals_where("d.kept IS NULL", [])
    }

    fn originals_where(&self, test: &str, params: impl rusqlite::Params) -> Result<Vec<Original>> {
        let sql = format!(
            "SELECT d.id, coalesce(r.name, (SELECT min(name) FROM paths WHERE wanted = d.id), ''), d.kept
             FROM documents d LEFT JOIN readings r USING (load)
             WHERE (d.load IS NOT NULL OR d.kept) AND {test} ORDER BY load"
        );
        let found: Vec<(DocumentId, String, Option<bool>)> =
            self.all(&sql, params, |row| row.try_into())?;
        let sql = format!("SELECT path FROM paths WHERE {AFFECTED}");
        let with_paths = |(document, name, kept)| {
            let (paths, wanted) =
                (self.all(&sql, [&document], path_of)?, self.is_wanted(&document)?);
            Ok(Original { document, name, kept, paths, wanted })
        };
        found.into_iter().map(with_paths).collect()
    }

    /// Bytes that were kept once are expected to be there from then on.
    pub fn note_kept(&self, id: &DocumentId, kept: bool) -> Result<()> {
        self.run(
            "UPDATE documents SET kept = max(coalesce(kept, 0), ?) WHERE id = ?",
            params![kept, id],
        )
        .map(drop)
    }

    /// One row per path, in the order they were added.
    pub fn documents(&self) -> Result<Vec<DocumentRow>> {
        let sql = "SELECT p.name, p.path, p.added_at, r.title, d.stage, d.pages, d.pages_done,
                          coalesce(r.tables, 0), coalesce(r.rows, 0), r.warnings, d.error,
                          p.id > (SELECT min(id) FROM paths WHERE wanted = d.id),
                          d.id IN (SELECT document FROM families WHERE profile IS NULL AND think_error IS NULL AND rows > 0),
                          coalesce(r.input > (SELECT modelled FROM kb), 0),
                          CASE WHEN p.shown IS d.load THEN NULL WHEN d.stage = 'failed' THEN 'this one failed' ELSE r.reason END,
                          r.recipe, d.id, d.percent
                   FROM paths p JOIN documents d ON d.id = p.wanted LEFT JOIN readings r USING (load) ORDER BY p.id";
        self.all(sql, [], |row| {
            let stage = match (row.get(4)?, row.get(11)?, row.get(12)?, row.get(13)?) {
                (Stage::Failed, ..) => Stage::Failed,
                (_, true, ..) => Stage::Duplicate,
                (Stage::Done, _, true, _) => Stage::Describe,
                (Stage::Done, _, _, true) => Stage::Model,
                (stage, false, false | true, false | true) => stage,
            };
            let own = |column| if stage == Stage::Duplicate { Ok(0) } else { row.get(column) };
            Ok(DocumentRow {
                id: row.get(16)?,
                name: row.get(0)?,
                path: path_of(row)?.to_string_lossy().into_owned(),
                added_at: row.get::<_, Millis>(2)?.0,
                title: row.get(3)?,
                stage,
                pages: row.get(5)?,
                pages_done: row.get(6)?,
                percent: row.get(17)?,
                tables: own(7)?,
                rows: own(8)?,
                warnings: Json::optional(row, 9)?.unwrap_or_default(),
                error: row.get(10)?,
                waiting: (row.get::<_, Option<String>>(14)?)
                    .map(|why| format!("its earlier reading stays in the views: {why}")),
                recipe: Json::optional(row, 15)?,
            })
        })
    }

    /// Shown documents with no table in any of these families.
    pub fn documents_outside(&self, families: &[&FamilyId]) -> Result<Vec<String>> {
        let sql = "SELECT name FROM readings r WHERE shown AND input <= (SELECT modelled FROM kb)
                   AND NOT EXISTS (SELECT 1 FROM tables WHERE load = r.load AND +family IN (SELECT value FROM json_each(?)))
                   ORDER BY name";
        self.all(sql, [Json(families)], |row| row.get(0))
    }
}
