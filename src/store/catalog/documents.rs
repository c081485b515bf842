//! Paths, the documents that they refer to, and who has claimed each.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rusqlite::{Row, params};

use super::Tx;
use super::codec::{Json, Millis};
use crate::model::ids::{DocumentId, FamilyId};
use crate::model::listing::{DocumentRow, Stage, TableRow};
use crate::model::table::SetApart;
use crate::store::Result;

/// A file as it was found.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub document: DocumentId,
    /// Why it could not even be opened.
    pub error: Option<String>,
}

/// The right to read and load a document. It lapses when the document is removed or queued anew.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub document: DocumentId,
    pub generation: i64,
    pub name: String,
    pub path: PathBuf,
}

pub(super) fn path_of(row: &Row<'_>) -> rusqlite::Result<PathBuf> {
    Ok(OsString::from_vec(row.get("path")?).into())
}

impl Tx<'_> {
    /// Records files, and queues under `process` those whose content is new or failed before.
    pub fn register(&self, sources: &[Source], process: &str) -> Result<()> {
        let counters = self.counters()?;
        let (idle, now) = (
            self.pending_documents()?.is_empty() && counters.input == counters.modelled,
            Millis::now(),
        );
        let mut endings: HashMap<&Path, usize> = HashMap::new();
        sources
            .iter()
            .flat_map(|source| endings_of(&source.path))
            .for_each(|end| *endings.entry(end).or_default() += 1);

        let mut changed = false;
        for source in sources {
            let (path, id) = (source.path.as_os_str().as_bytes(), &source.document);
            let stage =
                self.optional("SELECT stage FROM documents WHERE id = ?", [id], |row| row.get(0))?;
            let before: Option<DocumentId> =
                self.optional("SELECT wanted FROM paths WHERE path = ?", [path], |row| row.get(0))?;
            let queue = matches!(stage, None | Some(Stage::Failed));
            if !queue && before.as_ref() == Some(id) {
                continue;
            }
            changed = true;
            if queue {
                self.queue(id, Some(process), source.error.as_deref())?;
            }
            let name = if before.is_none() {
                self.free_name(&source.path, &endings)?
            } else {
                String::new()
            };
            self.run(
                "INSERT INTO paths (path, name, wanted, shown, added_at) VALUES (?1, ?2, ?3, ?4, ?5)
                 ON CONFLICT (path) DO UPDATE SET wanted = ?3, shown = coalesce(?4, shown), added_at = ?5",
                params![path, name, id, (stage == Some(Stage::Done)).then_some(id), now],
            )?;
            if let Some(before) = before {
                self.forget_if_unwanted(&before)?;
            }
        }
        if changed && idle {
            self.run("UPDATE kb SET wave_since = ?", [now])?;
        }
        Ok(())
    }

    pub(super) fn queue(
        &self,
        id: &DocumentId,
        process: Option<&str>,
        error: Option<&str>,
    ) -> Result<()> {
        let generation: i64 =
            self.value("UPDATE kb SET generation = generation + 1 RETURNING generation", [])?;
        let stage = if error.is_some() { Stage::Failed } else { Stage::Queued };
        let sql = "INSERT OR REPLACE INTO documents (id, stage, claim, generation, error) VALUES (?, ?, ?, ?, ?)";
        self.run(sql, params![id, stage, process, generation, error]).map(drop)
    }

    /// The shortest ending of the path that no other known or arriving path has as its name.
    fn free_name(&self, path: &Path, arriving: &HashMap<&Path, usize>) -> Result<String> {
        for ending in endings_of(path).filter(|ending| arriving.get(ending) == Some(&1)) {
            let name = ending.to_string_lossy();
            if !self.value("SELECT EXISTS (SELECT 1 FROM paths WHERE name = ?)", [&name])? {
                return Ok(name.into_owned());
            }
        }
        Ok(format!("{path:?}"))
    }

    /// A loaded document is left for the next write hold, which deletes its rows.
    fn forget_if_unwanted(&self, id: &DocumentId) -> Result<()> {
        self.run(
            "DELETE FROM documents
             WHERE id = ?1 AND stage != 'done' AND NOT EXISTS (SELECT 1 FROM paths WHERE wanted = ?1)",
            [id],
        )?;
        self.add_chore()
    }

    /// The path that has this name, or is this path.
    pub fn find_path(&self, name: &str, path: &Path) -> Result<Option<PathBuf>> {
        let sql = "SELECT path FROM paths WHERE name = ?1 OR path = ?2 ORDER BY name = ?1 DESC";
        self.optional(sql, params![name, path.as_os_str().as_bytes()], path_of)
    }

    pub fn remove_path(&self, path: &Path) -> Result<()> {
        let sql = "DELETE FROM paths WHERE path = ? RETURNING wanted";
        let wanted = self.optional(sql, [path.as_os_str().as_bytes()], |row| row.get(0))?;
        wanted.map_or(Ok(()), |wanted| self.forget_if_unwanted(&wanted))
    }

    /// Each document that is neither loaded nor failed, with the process that claims it.
    pub fn pending_documents(&self) -> Result<Vec<(DocumentId, Option<String>)>> {
        let sql = "SELECT id, claim FROM documents WHERE stage NOT IN ('done', 'failed')";
        self.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The first `limit` of a process's pending documents.
    pub fn claims(&self, process: &str, limit: usize) -> Result<Vec<Claim>> {
        let sql = "SELECT d.id, d.generation, p.name, p.path
                   FROM documents d JOIN paths p ON p.id = (SELECT min(id) FROM paths WHERE wanted = d.id)
                   WHERE d.stage NOT IN ('done', 'failed') AND d.claim = ? ORDER BY d.generation LIMIT ?";
        self.all(sql, params![process, limit], |row| {
            Ok(Claim {
                document: row.get(0)?,
                generation: row.get(1)?,
                name: row.get(2)?,
                path: path_of(row)?,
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

    pub fn advance(&self, claim: &Claim, stage: Stage, pages_done: u32, pages: u32) -> Result<()> {
        let sql = "UPDATE documents SET stage = ?, pages_done = ?, pages = ?
                   WHERE id = ? AND generation = ? AND stage NOT IN ('done', 'failed')";
        self.run(sql, params![stage, pages_done, pages, claim.document, claim.generation]).map(drop)
    }

    pub fn fail(&self, claim: &Claim, error: &str) -> Result<()> {
        let sql = "UPDATE documents SET stage = 'failed', error = ?, claim = NULL
                   WHERE id = ? AND generation = ? AND stage != 'done'";
        self.run(sql, params![error, claim.document, claim.generation]).map(drop)
    }

    /// One row per path, in the order they were added.
    pub fn documents(&self) -> Result<Vec<DocumentRow>> {
        let sql = "SELECT p.name, p.path, p.added_at, d.title, d.stage, d.pages, d.pages_done, d.tables, d.rows,
                          d.warnings, d.error,
                          p.id > (SELECT min(id) FROM paths WHERE wanted = d.id),
                          d.id IN (SELECT document FROM families WHERE profile IS NULL AND think_error IS NULL AND rows > 0),
                          coalesce(d.input > (SELECT modelled FROM kb), 0)
                   FROM paths p JOIN documents d ON d.id = p.wanted ORDER BY p.id";
        self.all(sql, [], |row| {
            let stage = match (row.get(4)?, row.get(11)?, row.get(12)?, row.get(13)?) {
                (Stage::Failed, ..) => Stage::Failed,
                (_, true, ..) => Stage::Duplicate,
                (Stage::Done, _, true, _) => Stage::Profile,
                (Stage::Done, _, _, true) => Stage::Model,
                (stage, false, false | true, false | true) => stage,
            };
            let own = |column| if stage == Stage::Duplicate { Ok(0) } else { row.get(column) };
            Ok(DocumentRow {
                name: row.get(0)?,
                path: path_of(row)?.to_string_lossy().into_owned(),
                added_at: row.get::<_, Millis>(2)?.0,
                title: row.get(3)?,
                stage,
                pages: row.get(5)?,
                pages_done: row.get(6)?,
                tables: own(7)?,
                rows: own(8)?,
                warnings: Json::get(row, 9)?,
                error: row.get(10)?,
            })
        })
    }

    /// In load order.
    pub fn tables(&self) -> Result<Vec<TableRow>> {
        self.all(&format!("{TABLES} ORDER BY d.load, t.rowid"), [], table_row)
    }

    pub fn tables_of(&self, family: &FamilyId) -> Result<Vec<TableRow>> {
        self.all(
            &format!("{TABLES} WHERE t.family = ? ORDER BY d.load, t.rowid"),
            [family],
            table_row,
        )
    }

    /// Loaded documents with no table in any of these families.
    pub fn documents_outside(&self, families: &[&FamilyId]) -> Result<Vec<String>> {
        let sql = "SELECT name FROM documents d WHERE stage = 'done' AND input <= (SELECT modelled FROM kb)
                   AND NOT EXISTS (SELECT 1 FROM tables WHERE document = d.id AND +family IN (SELECT value FROM json_each(?)))
                   ORDER BY name";
        self.all(sql, [Json(families)], |row| row.get(0))
    }
}

const TABLES: &str =
    "SELECT t.id, d.name, t.pages, t.family, t.rows, t.caption, t.set_apart, d.load
                      FROM tables t JOIN documents d ON d.id = t.document";

fn table_row(row: &Row<'_>) -> rusqlite::Result<TableRow> {
    Ok(TableRow {
        id: row.get(0)?,
        document: row.get(1)?,
        pages: Json::get(row, 2)?,
        family: row.get(3)?,
        rows: row.get(4)?,
        caption: row.get(5)?,
        set_apart: Json::<Vec<SetApart>>::get(row, 6)?.into_iter().map(|row| row.text).collect(),
        load: row.get(7)?,
    })
}

/// `c.pdf`, `b/c.pdf`, `a/b/c.pdf`.
fn endings_of(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter_map(|folder| path.strip_prefix(folder).ok())
}
