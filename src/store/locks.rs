//! Who has a file locked, according to the kernel.
//!
//! Nothing here opens that file: closing any descriptor of it would drop this process's own locks.

use std::fs;
use std::io::Read;
use std::ops::RangeInclusive;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::model::activity::Mode;

/// The kernel's table of granted locks, at one moment. It lacks those of other containers.
#[derive(Debug, Default)]
pub struct LockTable(Vec<Lock>);

/// A line of `/proc/locks`: `3: POSIX  ADVISORY  READ 4242 fe:00:1234 0 EOF`.
#[derive(Debug, PartialEq)]
pub struct Lock {
    pub mode: Mode,
    pub pid: Option<u32>,
    pub bytes: RangeInclusive<u64>,
    /// Of the kind that DuckDB and SQLite take, which `flock` does not meet.
    is_posix: bool,
    device: String,
    inode: u64,
}

impl LockTable {
    /// The system lists a page of locks at a time, and may skip one if others go between two reads.
    /// So the first read has room for all that it will give.
    pub fn read() -> Self {
        let mut table = String::with_capacity(1 << 16);
        let _ = fs::File::open("/proc/locks").and_then(|mut file| file.read_to_string(&mut table));
        Self(table.lines().filter_map(Lock::parse).collect())
    }

    /// The locks that keep a database from `file`.
    pub fn on(&self, file: &Path) -> Vec<&Lock> {
        let Ok(about) = fs::metadata(file) else { return Vec::new() };
        let (major, minor) = (rustix::fs::major(about.dev()), rustix::fs::minor(about.dev()));
        let device = format!("{major:02x}:{minor:02x}");
        (self.0.iter().filter(|lock| lock.is_posix && lock.inode == about.ino()))
            // Overlay and btrfs mounts report one device to `stat` and another here.
            .filter(|lock| lock.device == device || lock.pid.is_some_and(|pid| has_open(pid, file)))
            .collect()
    }

    /// Whether a process has a lock on a file that may no longer have a name.
    pub fn has(&self, pid: u32, inode: u64) -> bool {
        self.0.iter().any(|lock| (lock.pid, lock.inode) == (Some(pid), inode))
    }

    /// Whether it shows this process's locks. Every Strata process has some.
    pub fn sees(&self, pid: u32) -> bool {
        self.0.iter().any(|lock| lock.pid == Some(pid))
    }
}

impl Lock {
    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [_, kind, _, mode, pid, place, first, last] = fields[..] else { return None };
        let (device, inode) = place.rsplit_once(':')?;
        Some(Self {
            mode: if mode == "READ" { Mode::Read } else { Mode::Write },
            pid: pid.parse().ok().filter(|pid| *pid > 0),
            bytes: first.parse().ok()?..=last.parse().unwrap_or(u64::MAX),
            is_posix: matches!(kind, "POSIX" | "OFDLCK"),
            device: device.to_owned(),
            inode: inode.parse().ok()?,
        })
    }
}

fn has_open(pid: u32, file: &Path) -> bool {
    let Ok(file) = fs::canonicalize(file) else { return false };
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    descriptors.filter_map(|entry| fs::read_link(entry.path()).ok()).any(|target| target == file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_granted_posix_locks_stand_in_a_databases_way() {
        let lock = Lock::parse("3: POSIX  ADVISORY  READ 42 fe:00:7 120 EOF").unwrap();
        assert_eq!((lock.mode, lock.pid, lock.inode), (Mode::Read, Some(42), 7));
        assert_eq!((lock.bytes, lock.is_posix), (120..=u64::MAX, true));
        assert_eq!(Lock::parse("3: -> POSIX  ADVISORY  WRITE 43 fe:00:7 0 EOF"), None);
        assert!(!Lock::parse("4: FLOCK  ADVISORY  WRITE 44 fe:00:7 0 EOF").unwrap().is_posix);
    }
}
