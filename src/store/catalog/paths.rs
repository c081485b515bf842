//! Paths. Each is only a name for a document, and follows its file when that moves.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rusqlite::{Row, params};

use super::Tx;
use super::codec::Millis;
use crate::model::activity::Level;
use crate::model::ids::{DocumentId, LoadSeq};
use crate::model::listing::Stage;
use crate::store::Result;

/// A file as it was found.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub document: DocumentId,
    /// Why it could not even be opened.
    pub error: Option<String>,
}

struct Known {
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
        sources: &[Source],
        process: &str,
        is_gone: impl Fn(&Path) -> bool,
    ) -> Result<usize> {
        let mut endings = Endings::new();
        for ending in sources.iter().flat_map(|source| endings_of(&source.path)) {
            *endings.entry(ending).or_default() += 1;
        }
        let (mut renamed, idle) = (0, self.is_idle()?);
        let mut changed = false;
        for source in sources {
            renamed += usize::from(self.follow_move(source, &endings, &is_gone)?);
            changed |= self.want(source, process, &endings)?;
        }
        if changed && idle {
            self.start_wave()?;
        }
        Ok(renamed)
    }

    /// Where the same bytes were at paths that are gone, the source takes their place.
    /// Returns whether that changes the name in any rows.
    fn follow_move(
        &self,
        source: &Source,
        endings: &Endings<'_>,
        is_gone: impl Fn(&Path) -> bool,
    ) -> Result<bool> {
        let mut own = self.path(&source.path)?;
        let document = own.as_ref().map_or(&source.document, |own| &own.wanted).clone();
        let twins: Vec<Known> =
            self.all("SELECT * FROM paths WHERE wanted = ? ORDER BY id", [&document], known)?;
        let mut renamed = false;
        for twin in twins.into_iter().filter(|twin| twin.path != source.path && is_gone(&twin.path))
        {
            match &own {
                Some(own) if own.shown != twin.shown => continue,
                Some(own) => {
                    self.forget_path(twin.id)?;
                    renamed |= twin.id < own.id && twin.shown.is_some();
                }
                None => {
                    let name = match source.path.ends_with(&twin.name) {
                        true => twin.name.clone(),
                        false => self.free_name(&source.path, endings)?,
                    };
                    renamed |= name != twin.name && twin.shown.is_some();
                    let sql = "UPDATE paths SET path = ?, name = ? WHERE id = ?";
                    self.run(sql, params![source.path.as_os_str().as_bytes(), name, twin.id])?;
                    own = self.path(&source.path)?;
                }
            }
            // A reader that was given the old path would fail the document.
            self.renew_claim(&document)?;
            self.add_chore()?;
            let message = format!("{} moved to {}", twin.path.display(), source.path.display());
            self.log(Level::Info, "document", &message)?;
        }
        Ok(renamed)
    }

    /// Has the source's path want its content. Returns whether that is news.
    fn want(&self, source: &Source, process: &str, endings: &Endings<'_>) -> Result<bool> {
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
        let shown = shown.or(load.filter(|_| is_shown));
        self.run(
            "INSERT INTO paths (path, name, wanted, shown, added_at) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (path) DO UPDATE SET wanted = ?3, shown = ?4, added_at = ?5",
            params![source.path.as_os_str().as_bytes(), name, id, shown, Millis::now()],
        )?;
        // Only a round swaps a reading in, or closes the items of one that waited in vain.
        let waited =
            before.as_ref().map(|before| self.latest_reading(&before.wanted)).transpose()?;
        if [load, waited.flatten()].iter().any(|load| load.is_some() && *load != shown) {
            self.add_input()?;
        }
        before.map(|before| self.forget_if_unwanted(&before.wanted)).transpose()?;
        Ok(true)
    }

    fn path(&self, path: &Path) -> Result<Option<Known>> {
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

fn known(row: &Row<'_>) -> rusqlite::Result<Known> {
    Ok(Known {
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
