//! Readings and their tables, as the warehouse has them.

use std::collections::BTreeSet;

use rusqlite::{Params, Row, params};

use super::Tx;
use super::codec::Json;
use super::documents::Claim;
use super::source_maps::Pieces;
use crate::model::context::Fact;
use crate::model::diagnostic::Diagnostic;
use crate::model::ids::{DocumentId, FamilyId, LoadSeq, TableId};
use crate::model::recipe::Recipe;
use crate::model::succession::Succession;
use crate::model::summary::ColumnSummary;
use crate::model::table::{Reading, Table};
use crate::store::Result;
use crate::store::intent::Showing;
use crate::store::spool::Spool;

/// A reading on its way into the stores.
#[derive(Debug)]
pub struct NewReading {
    pub reading: Reading,
    /// One for each table, as are the summaries.
    pub digests: Vec<String>,
    pub(super) summaries: Vec<Vec<ColumnSummary>>,
    /// How it differs from the reading of the same bytes that it is to replace.
    pub(super) succession: Option<Succession>,
    pub(super) source_map: Pieces,
    /// It has the cells of a table that is spooled.
    pub spool: Option<Spool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredReading {
    pub load: LoadSeq,
    pub document: DocumentId,
    pub recipe: Recipe,
    pub title: Option<String>,
    pub pages: u32,
    pub facts: Vec<Fact>,
    pub showing: Showing,
    /// A rebuild went on without its rows.
    pub lost: bool,
    pub tables: Vec<StoredTable>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredTable {
    pub load: LoadSeq,
    /// Without its reading's tag.
    pub id: TableId,
    pub family: FamilyId,
    pub pages: Vec<u32>,
    pub rows: u64,
    /// None for a table from format 1.
    pub digest: Option<String>,
    /// Its rows are out of sight.
    pub held: bool,
}

impl NewReading {
    /// `measures` names a table's columns of amounts.
    pub fn new(
        reading: Reading,
        source_map: Pieces,
        measures: impl Fn(&Table) -> Vec<String>,
    ) -> Self {
        let summarise = |table| ColumnSummary::of_table(table, &measures(table));
        Self {
            digests: reading.tables.iter().map(Table::digest).collect(),
            summaries: reading.tables.iter().map(summarise).collect(),
            source_map,
            succession: None,
            spool: None,
            reading,
        }
    }

    pub fn spooled_in(self, spool: Spool) -> Self {
        Self { spool: Some(spool), ..self }
    }

    pub fn succeeding(self, succession: Succession) -> Self {
        Self { succession: Some(succession), ..self }
    }

    pub(super) fn findings(&self) -> Vec<Diagnostic> {
        self.reading.diagnostics.iter().filter(|one| one.kind.is_some()).cloned().collect()
    }
}

impl StoredReading {
    pub fn families(&self) -> BTreeSet<&FamilyId> {
        self.tables.iter().map(|table| &table.family).collect()
    }

    pub fn rows(&self) -> u64 {
        self.tables.iter().map(|table| table.rows).sum()
    }

    /// None for a reading from format 1.
    pub fn digests(&self) -> Option<Vec<String>> {
        self.tables.iter().map(|table| table.digest.clone()).collect()
    }
}

impl Tx<'_> {
    /// In load order.
    pub fn readings(&self) -> Result<Vec<StoredReading>> {
        self.readings_where("1", [])
    }

    pub fn reading(&self, load: LoadSeq) -> Result<Option<StoredReading>> {
        Ok(self.readings_where("load = ?", [load])?.pop())
    }

    /// The document's reading that a path shows, if any, and then its latest if that is another.
    pub fn readings_of(&self, document: &DocumentId) -> Result<Vec<StoredReading>> {
        self.readings_where(
            "document = ?1 AND (EXISTS (SELECT 1 FROM paths WHERE shown = r.load)
                                OR load = (SELECT load FROM documents WHERE id = ?1))",
            [document],
        )
    }

    /// The reading that has this table in sight, and the table's position in it.
    pub fn find_table(&self, id: &TableId) -> Result<Option<(StoredReading, usize)>> {
        let test = "load IN (SELECT load FROM tables t JOIN readings USING (load) WHERE t.id || tag = ? AND NOT held)";
        Ok(self.readings_where(test, [id])?.pop().and_then(|reading| {
            let plain = id.0.strip_suffix(&reading.showing.tag)?;
            let position = reading.tables.iter().position(|table| table.id.0 == plain)?;
            Some((reading, position))
        }))
    }

    /// The reading that carries this name, and of several the one that is shown.
    pub fn reading_named(&self, name: &str) -> Result<Option<StoredReading>> {
        let test =
            "load = (SELECT load FROM readings WHERE name = ? ORDER BY shown DESC, load DESC)";
        Ok(self.readings_where(test, [name])?.pop())
    }

    pub(super) fn readings_where(
        &self,
        test: &str,
        params: impl Params,
    ) -> Result<Vec<StoredReading>> {
        let sql = format!("SELECT * FROM readings r WHERE {test} ORDER BY load");
        let mut readings: Vec<StoredReading> = self.all(&sql, params, |row| {
            Ok(StoredReading {
                load: row.get("load")?,
                document: row.get("document")?,
                recipe: Json::get(row, "recipe")?,
                title: row.get("title")?,
                pages: row.get("pages")?,
                facts: Json::get(row, "facts")?,
                showing: Showing {
                    name: row.get("name")?,
                    path: String::from_utf8_lossy(&row.get::<_, Vec<u8>>("path")?).into_owned(),
                    shown: row.get("shown")?,
                    tag: row.get("tag")?,
                },
                lost: row.get("lost")?,
                tables: Vec::new(),
            })
        })?;
        for reading in &mut readings {
            let sql = "SELECT * FROM tables WHERE load = ? ORDER BY rowid";
            reading.tables = self.all(sql, [reading.load], stored_table)?;
        }
        Ok(readings)
    }

    /// The family's tables that the warehouse should have, in sight or not, each with its
    /// document's name.
    pub fn stored_tables(&self, family: &FamilyId) -> Result<Vec<(StoredTable, String)>> {
        let sql = "SELECT t.*, r.name FROM tables t JOIN readings r USING (load) WHERE family = ? AND NOT lost";
        self.all(sql, [family], |row| Ok((stored_table(row)?, row.get("name")?)))
    }

    /// Ends a claim whose reading came out the same as the stored one, which takes on its recipe,
    /// and all that it says beside its rows.
    pub fn confirm_reading(
        &self,
        claim: &Claim,
        stored: &StoredReading,
        new: &NewReading,
    ) -> Result<()> {
        let Reading { recipe, tables, .. } = &new.reading;
        let (warnings, findings) = (Json(new.reading.warnings()), Json(new.findings()));
        let sql = "UPDATE readings SET recipe = ?, warnings = ?, findings = ? WHERE load = ?";
        if !self.holds(claim)?
            || self.run(sql, params![Json(recipe), warnings, findings, stored.load])? == 0
        {
            return Ok(());
        }
        for (old, table, digest, summary) in
            itertools::izip!(&stored.tables, tables, &new.digests, &new.summaries)
        {
            let sql = "UPDATE tables SET digest = ?, totals = ?, summary = ?, likeness = ? WHERE load = ? AND id = ?";
            self.run(
                sql,
                params![digest, table.totals, Json(summary), table.likeness.0, old.load, old.id],
            )?;
            self.replace_set_apart(old, &table.set_apart)?;
            self.note_reader(&old.family, recipe.reader)?;
        }
        self.save_source_map(stored.load, &new.source_map)?;
        self.note_lapses(&claim.document, stored.load, &new.reading.lapses)?;
        let supersedes = self.latest_reading(&claim.document)? != Some(stored.load);
        if supersedes {
            self.add_chore()?;
        }
        // Only a round gives a correction its version.
        if supersedes || claim.correcting {
            self.add_input()?;
        }
        self.finish_document(&claim.document, stored.load, stored.pages, recipe)
    }

    pub(super) fn finish_document(
        &self,
        id: &DocumentId,
        load: LoadSeq,
        pages: u32,
        recipe: &Recipe,
    ) -> Result<()> {
        let claim: Option<String> =
            self.value("SELECT (SELECT claim FROM documents WHERE id = ?)", [id])?;
        let sql = "INSERT OR REPLACE INTO documents (id, stage, load, pages, kept) VALUES (?, 'done', ?, ?, 1)";
        self.run(sql, params![id, load, pages])?;
        self.keep_up_with_corrections(id, recipe, claim.as_deref())
    }

    /// The wanted documents whose scans went unread for want of tesseract and, among `named`, those
    /// on which it failed.
    pub fn unread_scans<'a>(
        &self,
        named: impl Iterator<Item = &'a DocumentId>,
    ) -> Result<Vec<DocumentId>> {
        let sql = "SELECT d.id FROM documents d JOIN readings r USING (load)
                   WHERE d.stage = 'done' AND d.kept AND EXISTS (SELECT 1 FROM paths WHERE wanted = d.id)
                   AND (recipe ->> 'ocr' = 'absent' AND d.error IS NULL
                        OR recipe ->> 'ocr' IN ('absent', 'failed') AND d.id IN (SELECT value FROM json_each(?)))";
        self.all(sql, [Json(named.collect::<Vec<_>>())], |row| row.get(0))
    }
}

fn stored_table(row: &Row<'_>) -> rusqlite::Result<StoredTable> {
    Ok(StoredTable {
        load: row.get("load")?,
        id: row.get("id")?,
        family: row.get("family")?,
        pages: Json::get(row, "pages")?,
        rows: row.get("rows")?,
        digest: row.get("digest")?,
        held: row.get("held")?,
    })
}
