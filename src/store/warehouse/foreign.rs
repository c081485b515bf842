//! Other programs that have the warehouse open.

use std::path::Path;

use itertools::Itertools;

use crate::model::activity::{Foreigner, Mode};
use crate::store::locks::LockTable;
use crate::store::processes;

/// How DuckDB says that another process is in the way.
pub(super) const LOCKED: &str = "Could not set lock on file";

/// Every process with a lock on the file, but for those that `is_strata` claims.
pub fn foreign_holders(
    locks: &LockTable,
    file: &Path,
    is_strata: impl Fn(u32) -> bool,
) -> Vec<Foreigner> {
    let foreign = locks.on(file).into_iter().filter(|lock| !lock.pid.is_some_and(&is_strata));
    foreign.map(|lock| foreigner(lock.pid, lock.mode)).dedup().collect()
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
    let command = pid.and_then(processes::look_up).map(|process| process.command);
    Foreigner { pid, mode, command: command.unwrap_or_default() }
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
}
