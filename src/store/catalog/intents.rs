//! The crash protocol between the stores. A change to the warehouse's rows is first recorded here
//! as an intent. The warehouse commits it together with the intent's number, and only then does
//! the catalog take it on. After a crash, that number says which of the two to do.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rusqlite::params;

use super::Tx;
use super::codec::Json;
use super::counters::InputCount;
use super::set_apart::TableApart;
use crate::model::activity::Severity;
use crate::model::ids::{IntentId, LoadSeq, TableId};
use crate::model::recipe::FIRST_READER;
use crate::model::words::count;
use crate::store::Result;
use crate::store::intent::{Arranged, Dropped, Intent, Loaded, LoadedTable, Showing};

impl Loaded {
    pub fn set_apart(&self) -> impl Iterator<Item = TableApart> {
        self.tables.iter().enumerate().map(|(position, table)| TableApart {
            load: self.load,
            table: TableId::of(&self.document, position),
            rows: table.set_apart.clone(),
        })
    }
}

impl Tx<'_> {
    /// Returns the intent with its number, unless it is empty.
    pub fn intend(&self, intent: Intent) -> Result<Option<(IntentId, Intent)>> {
        if intent.is_empty() {
            return Ok(None);
        }
        let id =
            self.value("INSERT INTO intents (body) VALUES (?) RETURNING id", [Json(&intent)])?;
        Ok(Some((id, intent)))
    }

    /// Takes on the intents that the warehouse has applied, and abandons the rest.
    /// Call it inside a hold, when no other transaction can be under way.
    pub fn resolve_intents(&self, applied: IntentId) -> Result<()> {
        if self.run("DELETE FROM intents WHERE id > ?", [applied])? > 0 {
            self.add_chore()?;
        }
        let open: Vec<(IntentId, Intent)> =
            self.all("SELECT id, body FROM intents ORDER BY id", [], |row| {
                Ok((row.get(0)?, Json::get(row, 1)?))
            })?;
        open.iter().try_for_each(|(id, intent)| self.complete(*id, intent))
    }

    /// For a warehouse that is being replaced by one without the open intents. Returns the number
    /// that the new one is to bear, which the old one, having perhaps applied them, does not.
    pub fn abandon_intents(&self) -> Result<IntentId> {
        // The record stays, since the old file would still have the rows if the swap failed.
        self.staged()?
            .and_then(|staged| staged.process)
            .iter()
            .try_for_each(|of| self.abandon_staging(of))?;
        if self.run("DELETE FROM intents", [])? > 0 {
            let unused: IntentId =
                self.value("INSERT INTO intents (body) VALUES ('{}') RETURNING id", [])?;
            self.complete(unused, &Intent::default())?;
            self.add_chore()?;
        }
        Ok(self.counters()?.applied)
    }

    /// Takes on an applied intent, unless another process has done so.
    pub fn complete(&self, id: IntentId, intent: &Intent) -> Result<()> {
        if self.run("DELETE FROM intents WHERE id = ?", [id])? == 0 {
            return Ok(());
        }
        let mut only_attaches = intent.only_adds();
        for (family, document) in &intent.families {
            only_attaches &= self.merge_family(family, document)?;
        }
        let input = match intent.needs_round || !intent.loaded.is_empty() {
            true if only_attaches => self.add_tables_to_attach()?,
            true => self.add_input()?,
            false => InputCount::default(),
        };
        intent.dropped.iter().try_for_each(|dropped| self.complete_drop(dropped))?;
        intent.arranged.iter().try_for_each(|arranged| self.complete_arrangement(arranged))?;
        intent.loaded.iter().try_for_each(|loaded| self.complete_load(loaded, input))?;
        let first = intent.loaded.first().map(|loaded| loaded.load);
        if self.staged()?.is_some_and(|staged| Some(staged.first_load) == first) {
            self.end_staging()?;
        }

        let moved = intent.arranged.iter().flat_map(|one| one.hidden.iter().chain(&one.revealed));
        let shrunk: BTreeSet<_> =
            intent.dropped.iter().flat_map(|one| &one.families).chain(moved).collect();
        self.run(
            "UPDATE families SET stale = 1 WHERE id IN (SELECT value FROM json_each(?))",
            [Json(&shrunk)],
        )?;
        let tables = intent.loaded.iter().flat_map(|loaded| &loaded.tables);
        let held = tables.filter(|table| table.held).map(|table| &table.family).collect();
        shrunk.union(&held).try_for_each(|family| self.count_family(family))?;
        self.note_applied(id)?;
        self.revise()
    }

    fn complete_drop(&self, Dropped { document, load, .. }: &Dropped) -> Result<()> {
        for table in ["tables", "readings", "source_maps"] {
            self.run(&format!("DELETE FROM {table} WHERE load = ?"), [load])?;
        }
        self.run("DELETE FROM concerns WHERE document NOT IN (SELECT document FROM readings)", [])?;
        self.run("UPDATE paths SET shown = NULL WHERE shown = ?", [load])?;
        self.run("UPDATE items SET open = 0 WHERE reading = ?", [load])?;
        let sql = "UPDATE documents SET load = (SELECT max(load) FROM readings WHERE document = ?1) WHERE id = ?1 AND load = ?2";
        self.run(sql, params![document, load])?;
        let sql = "DELETE FROM documents WHERE id = ? AND load IS NULL AND stage = 'done'";
        // The same content may have been added again while its rows were going.
        if self.run(sql, [document])? > 0 && self.is_wanted(document)? {
            self.queue(document, None, None)?;
        }
        Ok(())
    }

    fn complete_arrangement(&self, arranged: &Arranged) -> Result<()> {
        let Arranged {
            load, showing: Showing { name, path, shown, tag }, hidden, revealed, ..
        } = arranged;
        let sql = "UPDATE readings SET name = ?, path = ?, shown = ?, tag = ? WHERE load = ?";
        self.run(sql, params![name, path.as_bytes(), shown, tag, load])?;
        let sql = "UPDATE tables SET held = ? WHERE load = ? AND family IN (SELECT value FROM json_each(?))";
        self.run(sql, params![true, load, Json(hidden)])?;
        self.run(sql, params![false, load, Json(revealed)]).map(drop)
    }

    fn complete_load(&self, loaded: &Loaded, input: InputCount) -> Result<()> {
        let Loaded { document, load, title, pages, showing, tables, warnings, recipe, .. } = loaded;
        let Showing { name, path, shown, tag } = showing;
        let rows: u64 = tables.iter().map(|table| table.rows).sum();
        self.run(
            "INSERT INTO readings (load, document, recipe, input, title, pages, tables, rows, warnings, shown, name, path, tag, succession, findings, facts)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                load, document, Json(recipe), input, title, pages, tables.len(), rows, Json(warnings),
                shown, name, path.as_bytes(), tag, loaded.succession.as_ref().map(Json), Json(&loaded.findings),
                Json(&loaded.facts)
            ],
        )?;
        for (position, table) in tables.iter().enumerate() {
            self.add_table(*load, &TableId::of(document, position), table)?;
            self.note_reader(&table.family, recipe.reader)?;
        }
        let superseded = self.latest_reading(document)?.is_some();
        self.note_lapses(document, *load, &loaded.lapses)?;
        self.finish_document(document, *load, *pages, recipe)?;
        if recipe.reader == FIRST_READER {
            self.run("UPDATE documents SET kept = NULL WHERE id = ?", [document])?;
            self.restate_set_apart(*load)?;
        }
        if *shown && self.predecessors(document, *load)?.is_empty() {
            self.run("UPDATE paths SET shown = ? WHERE wanted = ?", params![load, document])?;
        }
        // Its paths may have changed since the intent was recorded; upkeep then puts that right.
        if superseded || self.showing_due(document, *load)?.as_ref() != Some(showing) {
            self.add_chore()?;
        }
        self.note_load(*load)?;
        let size = [count(tables.len(), "table", "tables"), count(rows, "row", "rows")].join(", ");
        self.log(Severity::Info, "document", &format!("loaded {name}: {size}"))?;
        warnings.iter().try_for_each(|warning| {
            self.log(Severity::Warning, "document", &format!("{name}: {warning}"))
        })
    }

    fn add_table(&self, load: LoadSeq, id: &TableId, table: &LoadedTable) -> Result<()> {
        let LoadedTable { family, held, pages, rows, caption, section, digest, totals, .. } = table;
        let (pages, set_apart, summary) =
            (Json(pages), Json(&table.set_apart), Json(&table.summary));
        self.run(
            "INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                load,
                id,
                family,
                pages,
                rows,
                caption,
                section,
                set_apart,
                digest,
                held,
                totals,
                summary,
                table.topic,
                table.likeness.as_ref().map(|likeness| &likeness.0),
                table.stats.as_ref().map(Json)
            ],
        )
        .map(drop)
    }

    /// The numbers of the last intent that was taken on, and the last that was recorded. The
    /// warehouse's own number must lie between them.
    pub fn intent_range(&self) -> Result<RangeInclusive<IntentId>> {
        let sql = "SELECT applied, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'intents'), 0) FROM kb";
        self.one(sql, [], |row| Ok(row.get(0)?..=row.get(1)?))
    }

    /// Whether a write hold has anything to repair or keep up, comments aside.
    pub fn warehouse_is_behind(&self) -> Result<bool> {
        let counters = self.counters()?;
        let sql =
            "SELECT EXISTS (SELECT 1 FROM intents) OR EXISTS (SELECT 1 FROM families WHERE stale)";
        Ok(counters.has_chores() || counters.published < counters.version || self.value(sql, [])?)
    }
}

#[cfg(test)]
mod tests {
    use crate::store::catalog::Catalog;

    /// The warehouse has committed a replacement of `a.csv`, and the process died before the catalog heard.
    const CRASHED: &str = r#"
        PRAGMA user_version = 1;
        INSERT INTO kb (id, last_load, applied) VALUES ('kb', 1, 1);
        INSERT INTO documents (id, stage, load, input, name, tables, rows) VALUES ('old', 'done', 1, 1, 'a.csv', 1, 4);
        INSERT INTO documents (id, stage) VALUES ('new', 'load');
        INSERT INTO paths VALUES (1, CAST('/a.csv' AS BLOB), 'a.csv', 'new', 'old', 0);
        INSERT INTO tables VALUES ('old-1', 'old', 'f', '[1]', 4, NULL, NULL, '[]');
        INSERT INTO intents VALUES (2, '{
            "dropped": [{"document": "old", "load": 1, "families": ["f"]}],
            "renamed": [{"document": "other", "load": 9, "families": ["f"], "name": "b.csv", "path": "/b.csv"}],
            "families": [],
            "loaded": [{"document": "new", "load": 1, "name": "a.csv", "path": "/a.csv", "title": null, "pages": 1, "warnings": [],
                        "tables": [{"family": "f", "pages": [1], "rows": 7, "caption": null, "section": null, "set_apart": []}]}]}');
    "#;

    #[test]
    fn an_intent_that_a_crash_left_under_format_1_is_completed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("catalog.sqlite");
        let schema = include_str!("migrations/1.sql");
        rusqlite::Connection::open(&file)
            .unwrap()
            .execute_batch(&format!("{schema}{CRASHED}"))
            .unwrap();
        let catalog = Catalog::open(&file).unwrap();
        catalog.write(|tx| tx.resolve_intents(crate::model::ids::IntentId(2))).unwrap();
        let (tables, waiting, unsought) = catalog
            .read(|tx| Ok((tx.tables()?, tx.waiting_readings()?, tx.unsought_originals()?)))
            .unwrap();
        let tables: Vec<_> = tables.iter().map(|table| (table.id.0.as_str(), table.rows)).collect();
        assert_eq!((tables, waiting.len(), unsought.len()), (vec![("new-1", 7)], 0, 1));
    }
}
