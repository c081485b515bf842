//! What the stores need of plain files.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, chown};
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

/// None if there is no such file.
pub fn inode(file: &Path) -> Option<u64> {
    fs::metadata(file).ok().map(|about| about.ino())
}

/// The bytes that can still be written to the disk of `path`, which need not exist yet.
pub fn free_space(path: &Path) -> Option<u64> {
    let disk = path.ancestors().find_map(|folder| rustix::fs::statvfs(folder).ok())?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Gives `new` the mode of the file that it is to replace, and as much of its ownership as this
/// user may: only root can give a file away, and only root's would shut the owner out.
pub fn inherit(new: &Path, old: &Metadata) -> io::Result<()> {
    let _ =
        chown(new, Some(old.uid()), Some(old.gid())).or_else(|_| chown(new, None, Some(old.gid())));
    fs::set_permissions(new, old.permissions())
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
