//! Paths. Each is only a name for a document, and follows its file when that moves.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rusqlite::{Row, params};

use super::Tx;
use super::codec::Millis;
use crate::model::activity::Severity;
use crate::model::ids::{DocumentId, LoadSeq};
use crate::model::listing::Stage;
use crate::store::Result;

/// A file as it was found.
#[derive(Clone, Debug)]
pub struct FoundFile {
    pub path: PathBuf,
    pub document: DocumentId,
    /// Why it could not even be opened.
    pub error: Option<String>,
}

struct KnownPath {
    id: i64,
    path: PathBuf,
    name: String,
    wanted: DocumentId,
    shown: Option<LoadSeq>,
}

/// How often each ending occurs among the paths that arrive together.
type Endings<'a> = HashMap<&'a Path, usize>;

pub(super) fn path_of(row: &Row<'_>) -> rusqlite::Result<PathBuf> {
    Ok(OsString::from_vec(row.get("path")?).into())
}

impl Tx<'_> {
    /// Records files, and queues under `process` those whose content is new or failed before.
    /// Returns how many moved files got another name, which their rows are to carry.
    pub fn register(
        &self,
        sources: &[FoundFile],
        process: &str,
        is_gone: impl Fn(&Path) -> bool,
    ) -> Result<usize> {
        let mut endings = Endings::new();
        for ending in sources.iter().flat_map(|source| endings_of(&source.path)) {
            *endings.entry(ending).or_default() += 1;
        }
        let mut arrival = MoveDetector {
            tx: self,
            endings,
            is_gone: &is_gone,
            folders: BTreeSet::new(),
            renamed: 0,
        };
        sources.iter().try_for_each(|source| arrival.follow_bytes(source))?;
        sources.iter().try_for_each(|source| arrival.follow_folder(source))?;
        let (idle, started, mut changed) = (self.is_idle()?, Millis::now(), false);
        for source in sources {
            if self.want(source, process, &arrival.endings)? {
                // It may have been moved over a file that was known.
                arrival.follow_bytes(source)?;
                changed = true;
            }
        }
        if changed && idle {
            self.start_wave(started)?;
        }
        Ok(arrival.renamed)
    }

    /// Has the source's path want its content. Returns whether that is news.
    fn want(&self, source: &FoundFile, process: &str, endings: &Endings<'_>) -> Result<bool> {
        let (before, id) = (self.path(&source.path)?, &source.document);
        let sql = "SELECT stage, load, EXISTS (SELECT 1 FROM paths WHERE shown = load) FROM documents WHERE id = ?";
        let found: Option<(Stage, Option<LoadSeq>, bool)> =
            self.optional(sql, [id], |row| row.try_into())?;
        let (stage, load, is_shown) = found.unwrap_or((Stage::Failed, None, false));
        if stage == Stage::Failed {
            self.queue(id, Some(process), source.error.as_deref())?;
        } else if before.as_ref().is_some_and(|before| before.wanted == *id) {
            return Ok(false);
        }
        let (name, shown) = match &before {
            Some(before) => (before.name.clone(), before.shown),
            None => (self.free_name(&source.path, endings)?, None),
        };
        // A copy of a file that waits at the gate waits with it.
        let sql =
            "SELECT (SELECT shown FROM paths WHERE wanted = ? AND shown IS NOT NULL ORDER BY id)";
        let shown = shown.or(load.filter(|_| is_shown)).or(self.value(sql, [id])?);
        self.run(
            "INSERT INTO paths (path, name, wanted, shown, added_at) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (path) DO UPDATE SET wanted = ?3, shown = ?4, added_at = ?5",
            params![source.path.as_os_str().as_bytes(), name, id, shown, Millis::now()],
        )?;
        let inherits = before.as_ref().map(|before| self.pass_corrections_on(&before.wanted, id));
        if inherits.transpose()? == Some(true) && stage != Stage::Failed {
            self.queue_correcting(std::slice::from_ref(id), Some(process))?;
        }
        // Only a round swaps a reading in, or closes the items of one that waited in vain.
        let waited =
            before.as_ref().map(|before| self.latest_reading(&before.wanted)).transpose()?;
        if [load, waited.flatten()].iter().any(|load| load.is_some() && *load != shown) {
            self.add_input()?;
        }
        before.map(|before| self.forget_if_unwanted(&before.wanted)).transpose()?;
        Ok(true)
    }

    fn path(&self, path: &Path) -> Result<Option<KnownPath>> {
        self.optional("SELECT * FROM paths WHERE path = ?", [path.as_os_str().as_bytes()], known)
    }

    /// The shortest ending of the path that no other known or arriving path has as its name.
    fn free_name(&self, path: &Path, arriving: &Endings<'_>) -> Result<String> {
        for ending in endings_of(path).filter(|ending| arriving.get(ending) == Some(&1)) {
            let name = ending.to_string_lossy();
            if !self.value("SELECT EXISTS (SELECT 1 FROM paths WHERE name = ?)", [&name])? {
                return Ok(name.into_owned());
            }
        }
        Ok(format!("{path:?}"))
    }

    /// The path that has this name, or is this path.
    pub fn find_path(&self, name: &str, path: &Path) -> Result<Option<PathBuf>> {
        let sql = "SELECT path FROM paths WHERE name = ?1 OR path = ?2 ORDER BY name = ?1 DESC";
        self.optional(sql, params![name, path.as_os_str().as_bytes()], path_of)
    }

    /// Returns the reading whose rows carried its name, if any did.
    pub fn remove_path(&self, path: &Path) -> Result<Option<LoadSeq>> {
        let Some(known) = self.path(path)? else { return Ok(None) };
        self.forget_path(known.id)?;
        self.forget_if_unwanted(&known.wanted)?;
        self.add_input()?;
        let sql = "SELECT EXISTS (SELECT 1 FROM paths WHERE shown = ? AND id < ?)";
        let is_duplicate: bool = self.value(sql, params![known.shown, known.id])?;
        Ok(known.shown.filter(|_| !is_duplicate))
    }

    fn forget_path(&self, id: i64) -> Result<()> {
        self.run("DELETE FROM swaps WHERE path = ?", [id])?;
        self.run("DELETE FROM paths WHERE id = ?", [id]).map(drop)
    }
}

/// Tells which of the files that arrive together are known ones that have moved.
struct MoveDetector<'a> {
    tx: &'a Tx<'a>,
    endings: Endings<'a>,
    is_gone: &'a dyn Fn(&Path) -> bool,
    /// Each folder that a file has left, and the one that it is in now.
    folders: BTreeSet<(PathBuf, PathBuf)>,
    /// How many moves change what the rows say of their document, beyond its path.
    renamed: usize,
}

impl MoveDetector<'_> {
    /// Where the same bytes were at paths that are gone, the source takes their place.
    fn follow_bytes(&mut self, source: &FoundFile) -> Result<()> {
        let document =
            self.tx.path(&source.path)?.map_or_else(|| source.document.clone(), |own| own.wanted);
        let twins: Vec<KnownPath> =
            self.tx.all("SELECT * FROM paths WHERE wanted = ? ORDER BY id", [document], known)?;
        let is_gone = self.is_gone;
        for twin in twins.iter().filter(|twin| twin.path != source.path && is_gone(&twin.path)) {
            let above = twin.path.ancestors().zip(source.path.ancestors());
            if let Some((from, to)) =
                above.skip(1).find(|(from, to)| from.file_name() != to.file_name())
            {
                self.folders.insert((from.to_owned(), to.to_owned()));
            }
            self.take_over(twin, source)?;
        }
        Ok(())
    }

    /// A file that was changed on the way has moved with the others of its folder.
    fn follow_folder(&mut self, source: &FoundFile) -> Result<()> {
        let within =
            |(from, to): &(PathBuf, PathBuf)| Some(from.join(source.path.strip_prefix(to).ok()?));
        let before: Vec<PathBuf> = self.folders.iter().filter_map(within).collect();
        for path in before {
            if let (None, Some(old)) = (self.tx.path(&source.path)?, self.tx.path(&path)?)
                && (self.is_gone)(&path)
            {
                self.take_over(&old, source)?;
            }
        }
        Ok(())
    }

    fn take_over(&mut self, old: &KnownPath, source: &FoundFile) -> Result<()> {
        let tx = self.tx;
        let renames = match tx.path(&source.path)? {
            Some(own) => {
                tx.run(
                    "UPDATE paths SET shown = coalesce(shown, ?) WHERE id = ?",
                    params![old.shown, own.id],
                )?;
                tx.run("UPDATE OR IGNORE swaps SET path = ? WHERE path = ?", [own.id, old.id])?;
                tx.forget_path(old.id)?;
                old.id < own.id || old.shown != own.shown
            }
            None => {
                let keeps_name = source.path.ends_with(&old.name);
                let name = if keeps_name {
                    old.name.clone()
                } else {
                    tx.free_name(&source.path, &self.endings)?
                };
                let sql = "UPDATE paths SET path = ?, name = ? WHERE id = ?";
                tx.run(sql, params![source.path.as_os_str().as_bytes(), name, old.id])?;
                !keeps_name
            }
        };
        self.renamed += usize::from(renames && old.shown.is_some());
        // A reader that was given the old path would fail the document.
        tx.renew_claim(&old.wanted)?;
        tx.add_chore()?;
        tx.log(
            Severity::Info,
            "document",
            &format!("{} moved to {}", old.path.display(), source.path.display()),
        )
    }
}

fn known(row: &Row<'_>) -> rusqlite::Result<KnownPath> {
    Ok(KnownPath {
        id: row.get("id")?,
        path: path_of(row)?,
        name: row.get("name")?,
        wanted: row.get("wanted")?,
        shown: row.get("shown")?,
    })
}

/// `c.pdf`, `b/c.pdf`, `a/b/c.pdf`.
fn endings_of(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter_map(|folder| path.strip_prefix(folder).ok())
}

/// The paths that want document `?1`, or show a reading of it.
pub const AFFECTED: &str =
    "(wanted = ?1 OR shown IN (SELECT load FROM readings WHERE document = ?1))";

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::catalog::Catalog;

    #[test]
    fn files_that_arrive_together_are_all_in_the_wave_that_they_start() {
        let folder = tempfile::tempdir().unwrap();
        let catalog = Catalog::open(&folder.path().join("catalog.sqlite")).unwrap();
        let source = |n: u32| FoundFile {
            path: format!("/in/{n}.csv").into(),
            document: DocumentId(n.to_string()),
            error: None,
        };
        let sources: Vec<FoundFile> = (0..300).map(source).collect();
        let before = Millis::now().0;
        catalog.write(|tx| tx.register(&sources, "me", |_| false)).unwrap();
        let (documents, counters) =
            catalog.read(|tx| Ok((tx.documents()?, tx.counters()?))).unwrap();
        assert!(counters.wave_since.timestamp_millis() >= before.timestamp_millis());
        assert_eq!(documents.iter().filter(|row| row.added_at >= counters.wave_since).count(), 300);
    }
}
