//! The folder that an export goes into. Files are made aside and then moved into place, and a record
//! of their digests tells what an export wrote from what a user has made or changed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, eyre};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{create_folder, unrecorded};
use crate::child::failpoint;
use crate::store::files::if_there;

const RECORD: &str = ".strata-export.json";
/// Always the same, so that the next export clears what an interrupted one left.
const WORKSHOP: &str = ".strata-export.tmp";

/// Files that stand or fall together, such as one knowledgebase's views as CSV.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series(pub String);

/// By path within the folder.
type Manifest = BTreeMap<String, WrittenFile>;

#[derive(Debug, Default, Serialize, Deserialize)]
struct WrittenFile {
    series: Option<Series>,
    /// Both the old and the new while the file is being replaced, and so after a crash.
    digests: Vec<String>,
}

#[derive(Debug)]
struct UnnamedFile {
    name: String,
    series: Option<Series>,
    file: PathBuf,
}

/// The fields drop in order: the workshop is gone before the next export may enter.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    record: Manifest,
    staged: Vec<UnnamedFile>,
    workshop: TempDir,
    _lock: File,
}

#[derive(Debug, Default)]
pub struct FolderOutcome {
    pub written: Vec<PathBuf>,
    /// An earlier export's files that are out of date.
    pub removed: Vec<PathBuf>,
    /// Out of date too, but left, since a user has changed them.
    pub spared: Vec<PathBuf>,
    /// A user's files that stand where the export's would have gone.
    pub in_the_way: Vec<PathBuf>,
}

impl Folder {
    /// Creates it if need be, and waits for any other export into it.
    pub fn open(path: &Path) -> Result<Self> {
        create_folder(path)?;
        // Absolute, or DuckDB would read `~` and URL schemes into it.
        let path = std::path::absolute(path)?;
        let lock = File::open(&path).wrap_err_with(cannot("open", &path))?;
        // Some network file systems cannot lock a folder, and one export at a time needs no lock.
        let _ = lock.lock();
        let workshop = if_there(fs::remove_dir_all(path.join(WORKSHOP)))
            .and_then(|_| tempfile::Builder::new().prefix(WORKSHOP).rand_bytes(0).tempdir_in(&path))
            .map_err(|cause| eyre!("cannot write in {}: {}", path.display(), cause.kind()))?;
        let record = read_record(&path.join(RECORD))?;
        Ok(Self { path, record, staged: Vec::new(), workshop, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A folder for files that are needed only on the way.
    pub fn workshop(&self) -> &Path {
        self.workshop.path()
    }

    /// Where to write the file that [`Self::install`] will put under `name`.
    pub fn stage(&mut self, name: String, series: Option<&Series>) -> PathBuf {
        let file = self.workshop().join(format!("staged-{}", self.staged.len()));
        self.staged.push(UnnamedFile { name, series: series.cloned(), file: file.clone() });
        file
    }

    /// Moves the staged files into place. If they are the `whole` of a series, its others go.
    pub fn install(mut self, whole: Option<&Series>) -> Result<FolderOutcome> {
        let (staged, mut outcome) = (std::mem::take(&mut self.staged), FolderOutcome::default());
        let outdated = self.record.iter().filter(|(name, entry)| {
            whole.is_some()
                && entry.series.as_ref() == whole
                && !staged.iter().any(|new| new.name == **name)
        });
        let outdated = outdated.map(|(name, _)| name.clone()).collect_vec();

        let mut moves = Vec::new();
        for new in staged {
            let digest = digest(&new.file).wrap_err_with(cannot("read", &new.file))?;
            if self.may_replace(&new.name, &digest)? {
                moves.push((new, digest));
            } else {
                outcome.in_the_way.push(self.path.join(new.name));
            }
        }
        for (new, digest) in &moves {
            let entry = self.record.entry(new.name.clone()).or_default();
            entry.digests.push(digest.clone());
            entry.series.clone_from(&new.series);
        }
        self.write_record()?;

        for (UnnamedFile { name, series, file }, digest) in moves {
            let target = self.path.join(&name);
            create_folder(target.parent().unwrap_or(&self.path))?;
            fs::rename(file, &target).wrap_err_with(cannot("write", &target))?;
            self.record.insert(name, WrittenFile { series, digests: vec![digest] });
            outcome.written.push(target);
            failpoint::reach("export", "moved");
        }
        for name in outdated {
            let file = self.path.join(&name);
            match self.find(&name)? {
                Occupant::Nothing => {}
                Occupant::Exported => {
                    fs::remove_file(&file).wrap_err_with(cannot("remove", &file))?;
                    outcome.removed.push(file);
                }
                Occupant::Other { .. } => outcome.spared.push(file),
            }
            self.record.remove(&name);
        }
        self.write_record().map(|()| outcome)
    }

    fn may_replace(&self, name: &str, new_digest: &str) -> Result<bool> {
        let ending = Path::new(name).extension();
        let is_recorded = self.record.keys().any(|known| Path::new(known).extension() == ending);
        Ok(match self.find(name)? {
            Occupant::Nothing | Occupant::Exported => true,
            Occupant::Other { digest: None } => false,
            Occupant::Other { digest: Some(digest) } => {
                digest == new_digest || !is_recorded && unrecorded::is_export(&self.path.join(name))
            }
        })
    }

    fn find(&self, name: &str) -> Result<Occupant> {
        let file = self.path.join(name);
        let about = if_there(fs::symlink_metadata(&file)).wrap_err_with(cannot("write", &file))?;
        let Some(about) = about else { return Ok(Occupant::Nothing) };
        let digest = about.is_file().then(|| digest(&file).ok()).flatten();
        Ok(match (self.record.get(name), &digest) {
            (Some(entry), Some(digest)) if entry.digests.contains(digest) => Occupant::Exported,
            _ => Occupant::Other { digest },
        })
    }

    fn write_record(&self) -> Result<()> {
        let (draft, file) = (self.workshop().join(RECORD), self.path.join(RECORD));
        fs::write(&draft, serde_json::to_vec_pretty(&self.record)?)
            .and_then(|()| fs::rename(&draft, &file))
            .wrap_err_with(cannot("write", &file))
    }
}

/// What stands under a name.
enum Occupant {
    Nothing,
    /// A file that is as an export left it.
    Exported,
    /// A link, a folder and an unreadable file have no digest.
    Other {
        digest: Option<String>,
    },
}

/// A record can come with a folder from elsewhere, so it is believed about nothing outside.
fn read_record(file: &Path) -> Result<Manifest> {
    let Some(json) = if_there(fs::read(file)).wrap_err_with(cannot("read", file))? else {
        return Ok(Manifest::new());
    };
    let is_inside = |name: &String| {
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let record = serde_json::from_slice::<Manifest>(&json).ok();
    record.filter(|record| record.keys().all(is_inside)).ok_or_else(|| {
        eyre!("{} is damaged; delete it, or export into another folder", file.display())
    })
}

fn digest(file: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(file)?)?.finalize().to_string())
}

pub(super) fn cannot(verb: &str, path: &Path) -> impl FnOnce() -> String {
    move || format!("cannot {verb} {}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn export(path: &Path, files: &[(&str, &str)]) -> FolderOutcome {
        let (mut folder, series) = (Folder::open(path).unwrap(), Series("test".to_owned()));
        for (name, text) in files {
            fs::write(folder.stage((*name).to_owned(), Some(&series)), text).unwrap();
        }
        folder.install(Some(&series)).unwrap()
    }

    #[test]
    fn a_changed_file_is_neither_replaced_nor_removed() {
        let out = tempfile::tempdir().unwrap();
        let [a, b, c] = ["a", "b", "c"].map(|name| out.path().join(name));
        export(out.path(), &[("a", "1"), ("b", "1"), ("c", "1")]);
        fs::write(&a, "mine").and(fs::write(&b, "mine")).unwrap();
        let FolderOutcome { written, removed, spared, in_the_way } =
            export(out.path(), &[("a", "2")]);
        assert_eq!([&a, &b].map(|file| fs::read_to_string(file).unwrap()), ["mine"; 2]);
        assert_eq!([written, in_the_way, spared, removed], [vec![], vec![a], vec![b], vec![c]]);
    }

    #[test]
    fn a_link_is_neither_followed_nor_replaced() {
        let out = tempfile::tempdir().unwrap();
        let (link, real) = (out.path().join("a"), out.path().join("real"));
        export(out.path(), &[("a", "1")]);
        fs::rename(&link, &real).unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        assert_eq!(export(out.path(), &[("a", "2")]).in_the_way, [link]);
        assert_eq!(fs::read_to_string(real).unwrap(), "1");
    }

    #[test]
    fn a_record_that_points_outside_the_folder_is_refused() {
        let out = tempfile::tempdir().unwrap();
        fs::write(out.path().join(RECORD), r#"{"../a": {"series": "test", "digests": []}}"#)
            .unwrap();
        assert!(Folder::open(out.path()).unwrap_err().to_string().contains("is damaged"));
    }
}
