//! What the stores need of plain files.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Differs once the file has been written to or replaced, and is None if there is none. It does
/// not open the file, which would drop this process's locks on it.
pub fn seal(file: &Path) -> Option<String> {
    let about = fs::metadata(file).ok()?;
    Some(format!("{} {} {}.{}", about.ino(), about.len(), about.mtime(), about.mtime_nsec()))
}

/// 0 if there is no such file.
pub fn size(file: &Path) -> u64 {
    fs::metadata(file).map_or(0, |about| about.len())
}

/// Returns once a file's content, or a folder's names, are on disk.
pub fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// Takes a missing file for success.
pub fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
