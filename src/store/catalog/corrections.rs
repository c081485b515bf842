//! Stewards' corrections: which hold for which document, which are on their way into the views, and
//! the items about those that could not be applied.

use std::collections::BTreeSet;

use rusqlite::{Params, params};

use super::Tx;
use super::codec::{Json, Millis};
use crate::model::activity::Severity;
use crate::model::correction::{Correction, Lapse, Likeness, Offered};
use crate::model::drift::{Drift, DriftKind};
use crate::model::ids::{DecisionId, DocumentId, FamilyId, ItemId, LoadSeq, Version};
use crate::model::ontology::Placement;
use crate::model::recipe::Recipe;
use crate::model::review::Decision;
use crate::store::Result;

/// Whether a steward has settled the item `i`.
const SETTLED: &str = "EXISTS (SELECT 1 FROM decisions WHERE item = i.id AND NOT undone)";

impl Tx<'_> {
    /// Those that a reader of the document is to be given, in the order in which they were made.
    pub fn corrections_for(&self, document: &DocumentId) -> Result<Vec<Offered>> {
        let test =
            "NOT undone AND id IN (SELECT decision FROM corrections WHERE document IN (?, ''))";
        self.corrections_where(test, [document])
    }

    /// Those that a reading was made with, undone since or not.
    pub fn corrections_in(&self, recipe: &Recipe) -> Result<Vec<Offered>> {
        self.corrections_where("id IN (SELECT value FROM json_each(?))", [Json(&recipe.offered)])
    }

    fn corrections_where(&self, test: &str, params: impl Params) -> Result<Vec<Offered>> {
        let sql = format!(
            "SELECT id, action -> '$.correct.correction' FROM decisions WHERE {test} ORDER BY id"
        );
        self.all(&sql, params, |row| {
            Ok(Offered { id: row.get(0)?, correction: Json::get(row, 1)? })
        })
    }

    /// Puts a logged correction in force, and queues under `process` the documents that it may change.
    pub fn add_correction(
        &self,
        id: DecisionId,
        document: &DocumentId,
        correction: &Correction,
        process: &str,
    ) -> Result<()> {
        let own = if correction.like().is_some() { "" } else { &document.0 };
        self.run("INSERT INTO corrections VALUES (?, ?)", params![own, id])?;
        let mut due = vec![document.clone()];
        if let Some(likeness) = correction.like() {
            due.extend(self.others_with(likeness, document)?);
        }
        self.queue_correcting(&due, Some(process))
    }

    /// The other documents that have a table of this likeness. Tables that were stored with none
    /// count if they are of the same family as one that has it.
    pub fn others_with(
        &self,
        likeness: &Likeness,
        document: &DocumentId,
    ) -> Result<Vec<DocumentId>> {
        let sql = "SELECT DISTINCT d.id FROM tables t JOIN documents d USING (load)
                   WHERE d.id != ?2 AND EXISTS (SELECT 1 FROM paths WHERE wanted = d.id)
                   AND (likeness = ?1 OR (likeness IS NULL AND family IN (
                       SELECT family FROM tables JOIN readings USING (load)
                       WHERE likeness = ?1 OR (likeness IS NULL AND document = ?2))))";
        self.all(sql, params![likeness.0, document], |row| row.get(0))
    }

    /// The document and the lapse that an item is about, if it is about one.
    pub fn lapse_of(&self, item: ItemId) -> Result<Option<(DocumentId, Lapse)>> {
        let sql = "SELECT document, lapse FROM items WHERE id = ? AND lapse NOT NULL";
        self.optional(sql, [item], |row| Ok((row.get(0)?, Json::get(row, 1)?)))
    }

    /// A file that shows this correction and cannot be read again, since a later edition waits.
    pub fn outdated_with(&self, id: DecisionId) -> Result<Option<String>> {
        let sql = "SELECT paths.name FROM paths JOIN readings r ON r.load = paths.shown
                   WHERE r.document NOT IN (SELECT wanted FROM paths)
                   AND ? IN (SELECT value FROM json_each(r.recipe, '$.corrections'))";
        self.optional(sql, [id], |row| row.get(0))
    }

    /// Queues under `process` the documents that an undone correction was made for or applied to.
    pub fn withdraw_correction(&self, id: DecisionId, process: &str) -> Result<()> {
        let sql = "SELECT document FROM corrections WHERE decision = ?1 UNION
                   SELECT document FROM readings WHERE ?1 IN (SELECT value FROM json_each(recipe, '$.corrections'))";
        let due: Vec<DocumentId> = self.all(sql, [id], |row| row.get(0))?;
        self.queue_correcting(&due, Some(process))
    }

    pub(super) fn queue_correcting(
        &self,
        documents: &[DocumentId],
        process: Option<&str>,
    ) -> Result<()> {
        self.requeue(documents, process)?;
        let sql = "UPDATE documents SET correcting = 1 WHERE stage = 'queued' AND id IN (SELECT value FROM json_each(?))";
        self.run(sql, [Json(documents)]).map(drop)
    }

    /// Queues a document again whose corrections changed while it was being read.
    pub(super) fn keep_up_with_corrections(
        &self,
        document: &DocumentId,
        recipe: &Recipe,
        process: Option<&str>,
    ) -> Result<()> {
        match self.corrections_for(document)?.iter().map(|offered| &offered.id).eq(&recipe.offered)
        {
            true => Ok(()),
            false => self.queue_correcting(std::slice::from_ref(document), process),
        }
    }

    /// A new edition takes on the corrections of the one before, but for those that had lapsed and
    /// are settled, and those that name only a page's number. Returns whether any is new to it.
    pub(super) fn pass_corrections_on(&self, from: &DocumentId, to: &DocumentId) -> Result<bool> {
        let sql = format!(
            "INSERT OR IGNORE INTO corrections SELECT ?2, decision FROM corrections JOIN decisions ON id = decision
             WHERE document = ?1 AND action -> '$.correct.correction.read_page' IS NULL
             AND decision NOT IN (SELECT lapse ->> 'id' FROM items i WHERE i.document = ?1 AND {SETTLED})"
        );
        Ok(self.run(&sql, [from, to])? > 0)
    }

    /// Whether some document has yet to be read for a correction, or to be loaded by `watermark`.
    pub fn corrections_are_under_way(&self, watermark: LoadSeq) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM documents WHERE correcting AND stage NOT IN ('done', 'failed'))
                   OR EXISTS (SELECT 1 FROM readings WHERE load > ? AND succession ->> 'corrects')";
        self.value(sql, [watermark])
    }

    /// The corrections that no version has yet, oldest first.
    pub fn unversioned_corrections(&self) -> Result<Vec<Decision>> {
        self.decisions_where(
            "version = 0 AND NOT undone AND id IN (SELECT decision FROM corrections) ORDER BY id",
        )
    }

    /// The versions that these corrections minted, latest first. Those are left out that a decision
    /// in force shares, or after which a file came whose rows may need what they brought.
    pub fn versions_of_only(&self, corrections: &BTreeSet<DecisionId>) -> Result<Vec<Version>> {
        let sql = "SELECT DISTINCT version FROM decisions JOIN versions v USING (version)
                   WHERE id IN (SELECT value FROM json_each(?)) AND cause = 'correction'
                   AND version NOT IN (SELECT version FROM decisions WHERE NOT undone)
                   AND NOT EXISTS (SELECT 1 FROM readings WHERE load > v.watermark AND succession ->> 'corrects' IS NOT 1)
                   ORDER BY 1 DESC";
        self.all(sql, [Json(corrections)], |row| row.get(0))
    }

    pub fn set_version(&self, decision: DecisionId, version: Version) -> Result<()> {
        self.run("UPDATE decisions SET version = ? WHERE id = ?", params![version, decision])?;
        self.revise()
    }

    /// Has the document's items about lapses be those of its latest reading.
    pub(super) fn note_lapses(
        &self,
        document: &DocumentId,
        load: LoadSeq,
        lapses: &[Lapse],
    ) -> Result<()> {
        self.run("UPDATE items SET open = 0 WHERE open AND document = ?", [document])?;
        for lapse in lapses {
            let sql = "SELECT (SELECT family FROM tables WHERE load = ?1
                               ORDER BY ?2 IN (SELECT value FROM json_each(pages)) DESC, rowid),
                              (SELECT summary FROM decisions WHERE id = ?3),
                              (SELECT id FROM items WHERE document = ?4 AND lapse ->> 'id' = ?3)";
            let (family, summary, known): (Option<FamilyId>, String, Option<ItemId>) =
                self.one(sql, params![load, lapse.page, lapse.id, document], |row| row.try_into())?;
            let drift = Drift {
                family: family.unwrap_or_default(),
                kind: DriftKind::Lapsed,
                reason: format!(
                    "a steward {summary}, but {}, so that is not applied",
                    lapse.reason
                ),
                proposed: Placement::Parked,
            };
            let sql = format!(
                "INSERT INTO items AS i (id, family, opened_at, drift, reading, document, lapse) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                 ON CONFLICT (id) DO UPDATE SET family = ?2, drift = ?4, reading = ?5, lapse = ?7, open = NOT {SETTLED}"
            );
            self.run(
                &sql,
                params![
                    known,
                    drift.family,
                    Millis::now(),
                    Json(&drift),
                    load,
                    document,
                    Json(lapse)
                ],
            )?;
            if known.is_none() {
                self.log(Severity::Warning, "review", &drift.reason)?;
            }
        }
        self.revise()
    }
}
