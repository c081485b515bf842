//! Finds the files to ingest, and reads them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use crate::extract::limits::MAX_FILE_BYTES;
use crate::extract::{EXTENSIONS, ExtractError};
use crate::model::ids::DocumentId;
use crate::store::catalog::FoundFile;

/// A watched file counts as finished once it has not changed for this long.
const SETTLE_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct FoundPaths {
    pub files: Vec<PathBuf>,
    /// Files in the folders whose endings no reader claims.
    pub passed_over: Vec<PathBuf>,
    /// Each names a path and the cause.
    pub errors: Vec<String>,
}

/// Named files are taken as they are; folders give their documents, in name order.
pub fn find(paths: &[PathBuf], warehouse: &Path) -> FoundPaths {
    let identity =
        |path: &Path| fs::metadata(path).map(|metadata| (metadata.dev(), metadata.ino())).ok();
    // Closing any descriptor of a store's file would drop this process's lock on it.
    let own_files = warehouse
        .parent()
        .and_then(|folder| fs::read_dir(folder).ok())
        .into_iter()
        .flatten()
        .flatten();
    let own_files = own_files.filter_map(|entry| identity(&entry.path())).collect_vec();
    let own_folder = warehouse.parent().and_then(identity);

    let mut found = FoundPaths::default();
    for root in paths {
        let wanted = |entry: &DirEntry| {
            let hidden = entry.file_name().to_string_lossy().starts_with(['.', '~']);
            entry.depth() == 0
                || !(hidden || entry.file_type().is_dir() && identity(entry.path()) == own_folder)
        };
        for entry in WalkDir::new(locate(root))
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(wanted)
        {
            match entry {
                Err(error) => {
                    let path = error.path().filter(|_| error.depth() > 0).unwrap_or(root);
                    found.errors.push(format!(
                        "{}: {}",
                        path.display(),
                        error.io_error().map_or_else(|| error.to_string(), plain)
                    ));
                }
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() > 0 && !has_known_ending(entry.path()) => {
                    found.passed_over.push(entry.into_path())
                }
                Ok(entry)
                    if identity(entry.path()).is_some_and(|file| own_files.contains(&file)) =>
                {
                    found.errors.push(format!(
                        "{}: it is one of the knowledgebase's own files",
                        entry.path().display()
                    ));
                }
                Ok(entry) => found.files.push(entry.into_path()),
            }
        }
    }
    found.files = found.files.into_iter().unique().collect();
    found
}

/// One spelling for a path, whether or not it still exists. A link to a file keeps its own name.
pub fn locate(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = match (absolute.is_dir(), absolute.parent(), absolute.file_name()) {
        (false, Some(folder), Some(name)) => {
            fs::canonicalize(folder).map(|folder| folder.join(name))
        }
        _ => fs::canonicalize(&absolute),
    };
    resolved.unwrap_or(absolute)
}

fn has_known_ending(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// Hashes a file. One that cannot be opened is identified by its path, and carries the cause.
pub fn identify(path: PathBuf) -> FoundFile {
    let mut hasher = blake3::Hasher::new();
    let error = open(&path)
        .and_then(|file| hasher.update_reader(file).map(drop).map_err(|cause| plain(&cause)))
        .err();
    if error.is_some() {
        hasher.reset().update(b"unreadable ").update(path.as_os_str().as_encoded_bytes());
    }
    FoundFile { path, document: DocumentId::of(&hasher.finalize()), error }
}

/// Whether a path is known to name nothing. One that cannot be looked at may still be there.
pub fn is_gone(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}

/// Appends a file's bytes. The error is the cause, without the file's name.
pub fn read_into(path: &Path, bytes: &mut Vec<u8>) -> Result<(), String> {
    open(path)?.read_to_end(bytes).map(drop).map_err(|cause| plain(&cause))
}

pub(super) fn open(path: &Path) -> Result<File, String> {
    let metadata = fs::metadata(path).map_err(|cause| plain(&cause))?;
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(ExtractError::TooLarge { what: "bytes", limit: MAX_FILE_BYTES }.to_string());
    }
    File::open(path).map_err(|cause| plain(&cause))
}

fn plain(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".to_owned(),
        io::ErrorKind::PermissionDenied => "permission to read it is denied".to_owned(),
        _ => cause.to_string(),
    }
}

/// Tells when files have finished being written. It compares looks rather than listening for
/// events, which network mounts do not deliver.
#[derive(Debug, Default)]
pub struct Watch(HashMap<PathBuf, FileSighting>);

#[derive(Debug)]
struct FileSighting {
    shape: (u64, SystemTime),
    since: Instant,
    reported: bool,
}

impl Watch {
    /// Those of `files` that are new or changed, and have now settled. Each change is given once.
    pub fn settled(&mut self, files: Vec<PathBuf>, now: Instant) -> Vec<PathBuf> {
        let mut earlier = std::mem::take(&mut self.0);
        let mut settled = Vec::new();
        for file in files {
            let Ok(shape) =
                fs::metadata(&file).and_then(|metadata| Ok((metadata.len(), metadata.modified()?)))
            else {
                continue;
            };
            let same = earlier.remove(&file).filter(|sighting| sighting.shape == shape);
            let mut sighting = same.unwrap_or(FileSighting { shape, since: now, reported: false });
            if !sighting.reported && now - sighting.since >= SETTLE_TIME {
                sighting.reported = true;
                settled.push(file.clone());
            }
            self.0.insert(file, sighting);
        }
        settled
    }

    /// Has files that were not taken in given again, once they have settled anew.
    pub fn forget(&mut self, files: &[PathBuf]) {
        for file in files {
            self.0.remove(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_taken_once_and_only_after_it_stops_growing() {
        let folder = tempfile::tempdir().unwrap();
        let (file, start, mut watch) =
            (folder.path().join("a.csv"), Instant::now(), Watch::default());
        let mut look =
            |step: u32| watch.settled(vec![file.clone()], start + SETTLE_TIME * step).len();
        fs::write(&file, "a,b").unwrap();
        assert_eq!(look(0), 0);
        fs::write(&file, "a,b\n1,2").unwrap();
        assert_eq!([look(1), look(2), look(3)], [0, 1, 0]);
    }

    #[test]
    fn the_warehouse_is_never_a_document_under_any_name() {
        let home = tempfile::tempdir().unwrap();
        let warehouse = home.path().join("kb/warehouse.duckdb");
        fs::create_dir(home.path().join("kb")).unwrap();
        for name in ["kb/warehouse.duckdb", "real.csv", "notes.txt", ".hidden.csv"] {
            fs::write(home.path().join(name), "x").unwrap();
        }
        fs::hard_link(&warehouse, home.path().join("disguised.csv")).unwrap();
        let found = find(&[home.path().to_owned()], &warehouse);
        assert_eq!(found.files, [locate(&home.path().join("real.csv"))]);
        assert_eq!((found.passed_over.len(), found.errors.len()), (1, 1));
    }
}
