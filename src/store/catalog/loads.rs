//! The crash protocol between the stores. A change to the warehouse's rows is first recorded here
//! as an intent. The warehouse commits it together with the intent's number, and only then does
//! the catalog take it on. After a crash, that number says which of the two to do.

use std::collections::BTreeSet;

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::Tx;
use super::codec::Json;
use super::documents::{Claim, path_of};
use crate::model::activity::Level;
use crate::model::family::Family;
use crate::model::ids::{DocumentId, FamilyId, LoadSeq, TableId, Version};
use crate::model::table::{Reading, SetApart};
use crate::model::words::count;
use crate::store::Result;

/// One warehouse transaction: it drops, then renames, then loads.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Intent {
    pub dropped: Vec<Dropped>,
    pub renamed: Vec<Renamed>,
    pub loaded: Vec<Loaded>,
    /// What the loaded tables add to their families, and the first document that brings each.
    pub families: Vec<(Family, DocumentId)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Dropped {
    pub document: DocumentId,
    pub load: LoadSeq,
    pub families: Vec<FamilyId>,
}

/// A document whose first path has gone, so that its rows take the name of a duplicate.
#[derive(Debug, Serialize, Deserialize)]
pub struct Renamed {
    pub document: DocumentId,
    pub load: LoadSeq,
    pub families: Vec<FamilyId>,
    pub name: String,
    pub path: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Loaded {
    pub document: DocumentId,
    pub load: LoadSeq,
    pub name: String,
    pub path: String,
    pub title: Option<String>,
    pub pages: u32,
    warnings: Vec<String>,
    tables: Vec<LoadedTable>,
}

#[derive(Debug, Serialize, Deserialize)]
struct LoadedTable {
    family: FamilyId,
    pages: Vec<u32>,
    rows: u64,
    caption: Option<String>,
    section: Option<String>,
    set_apart: Vec<SetApart>,
}

impl Intent {
    pub fn is_empty(&self) -> bool {
        self.dropped.is_empty() && self.renamed.is_empty() && self.loaded.is_empty()
    }
}

impl Tx<'_> {
    /// Whether the claim still stands, and its document is still to be loaded.
    pub fn holds(&self, claim: &Claim) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM documents WHERE id = ? AND generation = ? AND stage NOT IN ('done', 'failed'))";
        self.value(sql, params![claim.document, claim.generation])
    }

    /// Works out the transaction that loads `ready` and removes what no path refers to.
    /// Call it inside a write hold, so that loads are numbered in the order they commit.
    pub fn plan(&self, ready: &[(&Claim, &Reading)]) -> Result<Intent> {
        let counters = self.counters()?;
        let arriving: Vec<&DocumentId> = ready.iter().map(|(claim, _)| &claim.document).collect();
        let replacing = "SELECT EXISTS (SELECT 1 FROM paths WHERE shown IS NOT NULL AND wanted IN (SELECT value FROM json_each(?)))";
        let mut intent = Intent::default();
        if counters.chores > counters.chores_done || self.value(replacing, [Json(&arriving)])? {
            self.plan_upkeep(&arriving, &mut intent)?;
        }

        let mut last_load = counters.last_load;
        let mut vacant: Vec<&Dropped> = intent.dropped.iter().collect();
        for (claim, reading) in ready {
            let sql = "SELECT name, path, shown FROM paths WHERE wanted = ? ORDER BY id LIMIT 1";
            let (name, path, replaces): (String, _, Option<DocumentId>) =
                self.one(sql, [&claim.document], |row| {
                    Ok((row.get(0)?, path_of(row)?, row.get(2)?))
                })?;
            // A replacement takes over the old number, so the views swap its rows in at once.
            let inherited =
                vacant.iter().position(|dropped| Some(&dropped.document) == replaces.as_ref());
            let load =
                inherited.map(|position| vacant.swap_remove(position).load).unwrap_or_else(|| {
                    last_load.0 += 1;
                    last_load
                });
            intent.loaded.push(Loaded::new(
                claim,
                reading,
                load,
                name,
                path.to_string_lossy().into_owned(),
            ));
        }
        Ok(intent)
    }

    fn plan_upkeep(&self, arriving: &[&DocumentId], intent: &mut Intent) -> Result<()> {
        // The owner is the first path that will show or want the document after this transaction.
        let sql = "SELECT d.id, d.load, p.name, coalesce(p.path, x'') AS path FROM documents d
                   LEFT JOIN paths p ON p.id = (
                       SELECT min(id) FROM paths
                       WHERE shown = d.id AND wanted NOT IN (SELECT value FROM json_each(?)))
                   WHERE d.stage = 'done' AND p.name IS NOT d.name";
        let changed: Vec<(DocumentId, LoadSeq, Option<String>, _)> =
            self.all(sql, [Json(arriving)], |row| {
                Ok((row.get(0)?, row.get(1)?, row.get(2)?, path_of(row)?))
            })?;
        for (document, load, name, path) in changed {
            let families = self.all(
                "SELECT DISTINCT family FROM tables WHERE document = ?",
                [&document],
                |row| row.get(0),
            )?;
            let path = path.to_string_lossy().into_owned();
            match name {
                None => intent.dropped.push(Dropped { document, load, families }),
                Some(name) => intent.renamed.push(Renamed { document, load, families, name, path }),
            }
        }
        Ok(())
    }

    /// Returns the intent's number.
    pub fn intend(&self, intent: &Intent) -> Result<i64> {
        self.value("INSERT INTO intents (body) VALUES (?) RETURNING id", [Json(intent)])
    }

    /// Takes on the intents that the warehouse has applied, and abandons the rest.
    /// Call it inside a write hold, when no other transaction can be under way.
    pub fn resolve_intents(&self, applied: i64) -> Result<()> {
        self.run("DELETE FROM intents WHERE id > ?", [applied])?;
        let open: Vec<(i64, Intent)> =
            self.all("SELECT id, body FROM intents ORDER BY id", [], |row| {
                Ok((row.get(0)?, Json::get(row, 1)?))
            })?;
        open.iter().try_for_each(|(id, intent)| self.complete(*id, intent))
    }

    /// Takes on an applied intent, unless another process has done so.
    pub fn complete(&self, id: i64, intent: &Intent) -> Result<()> {
        if self.run("DELETE FROM intents WHERE id = ?", [id])? == 0 {
            return Ok(());
        }
        let input = self.add_input()?;
        for (family, document) in &intent.families {
            self.merge_family(family, document)?;
        }
        for renamed in &intent.renamed {
            self.run(
                "UPDATE documents SET name = ? WHERE id = ?",
                params![renamed.name, renamed.document],
            )?;
        }
        intent.dropped.iter().try_for_each(|dropped| self.complete_drop(dropped))?;
        intent.loaded.iter().try_for_each(|loaded| self.complete_load(loaded, input))?;
        self.run("UPDATE kb SET applied = ?", [id])?;
        self.revise()
    }

    fn complete_drop(&self, Dropped { document, families, .. }: &Dropped) -> Result<()> {
        self.run("DELETE FROM tables WHERE document = ?", [document])?;
        self.run("DELETE FROM documents WHERE id = ?", [document])?;
        self.run("UPDATE paths SET shown = NULL WHERE shown = ?", [document])?;
        self.run(
            "UPDATE families SET stale = 1 WHERE id IN (SELECT value FROM json_each(?))",
            [Json(families)],
        )?;
        // The same content may have been added again while its rows were going.
        if self.value("SELECT EXISTS (SELECT 1 FROM paths WHERE wanted = ?)", [document])? {
            self.queue(document, None, None)?;
        }
        self.add_chore()
    }

    fn complete_load(&self, loaded: &Loaded, input: i64) -> Result<()> {
        let Loaded { document, load, name, title, pages, warnings, tables, .. } = loaded;
        let rows: u64 = tables.iter().map(|table| table.rows).sum();
        self.run(
            "INSERT OR REPLACE INTO documents (id, stage, load, input, name, title, pages, tables, rows, warnings)
             VALUES (?, 'done', ?, ?, ?, ?, ?, ?, ?, ?)",
            params![document, load, input, name, title, pages, tables.len(), rows, Json(warnings)],
        )?;
        for (position, table) in tables.iter().enumerate() {
            let LoadedTable { family, pages, rows, caption, section, set_apart } = table;
            let id = TableId::of(document, position);
            self.run(
                "INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                params![id, document, family, Json(pages), rows, caption, section, Json(set_apart)],
            )?;
        }
        // Its paths may have changed since the intent was recorded; upkeep then puts that right.
        let names: BTreeSet<(i64, String)> = self.all(
            "UPDATE paths SET shown = ?1 WHERE wanted = ?1 RETURNING id, name",
            [document],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        if names.first().is_none_or(|(_, first)| first != name) {
            self.add_chore()?;
        }
        self.run("UPDATE kb SET last_load = max(last_load, ?)", [load])?;
        let size = [count(tables.len(), "table", "tables"), count(rows, "row", "rows")].join(", ");
        self.log(Level::Info, "document", &format!("loaded {name}: {size}"))?;
        warnings.iter().try_for_each(|warning| {
            self.log(Level::Warning, "document", &format!("{name}: {warning}"))
        })
    }

    /// The numbers of the last intent that was taken on, and the last that was recorded. The
    /// warehouse's own number must lie between them.
    pub fn intent_range(&self) -> Result<std::ops::RangeInclusive<i64>> {
        let sql = "SELECT applied, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'intents'), 0) FROM kb";
        self.one(sql, [], |row| Ok(row.get(0)?..=row.get(1)?))
    }

    /// Whether a write hold has anything to repair or keep up, comments aside.
    pub fn warehouse_is_behind(&self) -> Result<bool> {
        self.value("SELECT chores > chores_done OR published < version OR EXISTS (SELECT 1 FROM intents) FROM kb", [])
    }

    /// Records what a write hold brought the warehouse up to.
    pub fn caught_up(&self, chores: i64, published: Version) -> Result<()> {
        let sql = "UPDATE kb SET chores_done = max(chores_done, ?), published = max(published, ?)";
        self.run(sql, params![chores, published]).map(drop)
    }
}

impl Loaded {
    fn new(claim: &Claim, reading: &Reading, load: LoadSeq, name: String, path: String) -> Self {
        let tables = reading.tables.iter().map(|table| LoadedTable {
            family: table.family(),
            pages: table.pages(),
            rows: table.rows() as u64,
            caption: table.caption.clone(),
            section: table.section.clone(),
            set_apart: table.set_apart.clone(),
        });
        Self {
            document: claim.document.clone(),
            load,
            name,
            path,
            title: reading.title.clone(),
            pages: reading.pages,
            warnings: reading.warnings.clone(),
            tables: tables.collect(),
        }
    }
}
