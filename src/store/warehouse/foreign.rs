//! Who else has the warehouse open, according to the kernel.
//!
//! Nothing here opens the warehouse: closing any descriptor of it would drop this process's lock.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::activity::{Foreigner, Mode};

/// How DuckDB says that another process is in the way.
pub(super) const LOCKED: &str = "Could not set lock on file";

/// Every process with a POSIX lock on the file, but for those that `is_strata` claims.
pub fn foreign_holders(file: &Path, is_strata: impl Fn(u32) -> bool) -> Vec<Foreigner> {
    let (Ok(metadata), Ok(locks)) = (fs::metadata(file), fs::read_to_string("/proc/locks")) else {
        return Vec::new();
    };
    let device = format!(
        "{:02x}:{:02x}",
        rustix::fs::major(metadata.dev()),
        rustix::fs::minor(metadata.dev())
    );
    let mut holders: Vec<Foreigner> = (locks.lines().filter_map(Lock::parse))
        .filter(|lock| lock.inode == metadata.ino() && !lock.pid.is_some_and(&is_strata))
        // Overlay and btrfs mounts report one device to `stat` and another here.
        .filter(|lock| lock.device == device || lock.pid.is_some_and(|pid| has_open(pid, file)))
        .map(|lock| foreigner(lock.pid, lock.mode))
        .collect();
    holders.dedup();
    holders
}

/// If DuckDB's error is about the file's lock, the holder as far as the error tells.
pub(super) fn from_error(message: &str, wanted: Mode) -> Option<Foreigner> {
    if !message.contains(LOCKED) {
        return None;
    }
    let pid =
        message.split_once("(PID ").and_then(|(_, rest)| rest.split(')').next()?.parse().ok());
    // DuckDB suggests read-only mode exactly when the holder is a reader.
    let reader = wanted == Mode::Write && message.contains("read-only mode");
    Some(foreigner(pid.filter(|pid| *pid > 0), if reader { Mode::Read } else { Mode::Write }))
}

fn foreigner(pid: Option<u32>, mode: Mode) -> Foreigner {
    Foreigner { pid, mode, command: pid.map(command_line).unwrap_or_default() }
}

/// A process's command line, without any password in it. Empty if it cannot be read.
pub fn command_line(pid: u32) -> String {
    let bytes = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let (program, arguments) = text.split_once('\0').unwrap_or((&text, ""));
    let program = program.rsplit('/').next().unwrap_or(program);
    redact(format!("{program} {}", arguments.replace('\0', " ")).trim())
}

fn redact(command: &str) -> String {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(://[[:word:].%-]*:|(?:password|secret|token|key)=|--[[:word:]-]*(?:password|secret|token|key) )[!-?A-~]+")
            .expect("the pattern is valid")
    });
    SECRET.replace_all(command, "${1}***").into_owned()
}

fn has_open(pid: u32, file: &Path) -> bool {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    descriptors.filter_map(|entry| fs::read_link(entry.path()).ok()).any(|target| target == file)
}

/// A line of `/proc/locks`: `3: POSIX  ADVISORY  READ 4242 fe:00:1234 0 EOF`.
#[derive(Debug, PartialEq)]
struct Lock<'a> {
    mode: Mode,
    pid: Option<u32>,
    device: &'a str,
    inode: u64,
}

impl<'a> Lock<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [_, "POSIX" | "OFDLCK", _, mode, pid, place, ..] = fields[..] else { return None };
        let (device, inode) = place.rsplit_once(':')?;
        let mode = if mode == "READ" { Mode::Read } else { Mode::Write };
        Some(Self {
            mode,
            pid: pid.parse().ok().filter(|pid| *pid > 0),
            device,
            inode: inode.parse().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_error_with_no_usable_pid_is_still_busy() {
        for message in [
            r#"IO Error: Could not set lock on file "w": Conflicting lock is held in (PID 0)"#,
            r#"IO Error: Could not set lock on file "w": Resource temporarily unavailable"#,
        ] {
            let holder = from_error(message, Mode::Write).unwrap();
            assert_eq!((holder.pid, holder.to_string().as_str()), (None, "an unknown process"));
        }
        assert_eq!(from_error("IO Error: No space left on device", Mode::Write), None);
    }

    #[test]
    fn only_granted_posix_locks_are_holders() {
        let lock = Lock { mode: Mode::Read, pid: Some(42), device: "fe:00", inode: 7 };
        assert_eq!(Lock::parse("3: POSIX  ADVISORY  READ 42 fe:00:7 0 EOF"), Some(lock));
        assert_eq!(Lock::parse("3: -> POSIX  ADVISORY  WRITE 43 fe:00:7 0 EOF"), None);
        assert_eq!(Lock::parse("4: FLOCK  ADVISORY  WRITE 44 fe:00:7 0 EOF"), None);
    }

    #[test]
    fn passwords_in_a_command_line_are_hidden() {
        let shown = redact("etl --to pg://bob:pw1@db/x --api-key pw2 PASSWORD=pw3 --fast");
        assert_eq!(shown, "etl --to pg://bob:***@db/x --api-key *** PASSWORD=*** --fast");
    }
}
