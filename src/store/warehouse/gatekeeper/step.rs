//! Steps round foreign readers: a copy of the warehouse takes its name, and they keep the old file.
//!
//! It happens in turn at the turnstile, with no Strata process inside. Strata takes every lock on
//! the warehouse in turn too, so none of them can be on a file that has lost the name.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use itertools::Itertools;
use rustix::fs::{FlockOperation, fcntl_lock};

use super::Gatekeeper;
use crate::child::failpoint;
use crate::model::activity::{FaultSource, Foreigner, LeftBehind, Mode, Severity, brief, elapsed};
use crate::model::words::megabytes;
use crate::store::locks::LockTable;
use crate::store::{Result, files, processes};

/// Left free by a copy, for the write that follows it.
const SPARE_BYTES: u64 = 16 << 20;
/// A reader that the system does not name is taken for the last such one for this long.
const UNNAMED_MEMORY: Duration = Duration::from_secs(600);

/// Both files of a step, still locked. Closing the new one unlocks it for this whole process, so this
/// must outlast the hold, and must not outlast the process lock.
pub struct Stepped {
    /// A foreign writer that opened it just before cannot begin a log beside the new one.
    _old: File,
    /// No reader gets in before the writer that made it.
    _new: File,
}

impl Gatekeeper {
    /// Whether a writer that has waited `since` then is to step round these holders now.
    pub(super) fn is_out_of_patience(
        &self,
        holders: &[Foreigner],
        since: DateTime<Utc>,
    ) -> Result<bool> {
        if holders.is_empty() || holders.iter().any(|holder| holder.mode == Mode::Write) {
            return Ok(false);
        }
        let (is_asked, left_behind) =
            self.catalog.read(|tx| Ok((tx.step_is_asked(since)?, tx.left_behind()?)))?;
        let (locks, now) = (LockTable::read(), Utc::now());
        let is_holder = |pid| holders.iter().any(|holder| holder.pid == pid);
        // It has had its wait, and is here again or still has its old file.
        let lingers = |reader: &LeftBehind| match reader.pid {
            None => is_holder(None) && elapsed(reader.at, now) < UNNAMED_MEMORY,
            Some(pid) => {
                (is_holder(Some(pid)) || locks.has(pid, reader.inode))
                    && processes::look_up(pid).is_some_and(|found| found.started == reader.started)
            }
        };
        let has_run_out =
            |patience| elapsed(since, now) >= patience || left_behind.iter().any(lingers);
        Ok(is_asked || self.reader_patience.is_some_and(has_run_out))
    }

    /// If there is no way round, the alert is told why.
    pub(super) fn step_round(&self, readers: &[Foreigner]) -> Result<Option<Stepped>> {
        let (started, inode) = (Instant::now(), files::inode(&self.file).unwrap_or_default());
        failpoint::reach("step", "decided");
        let stepped = match self.replace_with_copy() {
            Ok(Some(stepped)) => stepped,
            Ok(None) => return Ok(None),
            Err(cause) => {
                self.clear_unfinished_step();
                let message = format!("the writer cannot step round it: {cause}");
                // On a full disk this may fail too, and the wait must go on.
                let _ = self.catalog.write(|tx| tx.raise_fault(FaultSource::Step, &message));
                return Ok(None);
            }
        };
        failpoint::reach("step", "renamed");
        self.catalog.write(|tx| {
            let (version, at) = (tx.counters()?.published, Utc::now());
            for &Foreigner { pid, .. } in readers {
                let started = pid.and_then(processes::look_up).unwrap_or_default().started;
                tx.leave_behind(&LeftBehind { pid, started, inode, version, at })?;
            }
            let (who, took) = (readers.iter().join(" and "), brief(started.elapsed()));
            let message =
                format!("stepped round {who} in {took}; the old file has version {version}");
            tx.log(Severity::Warning, "step", &message)
        })?;
        Ok(Some(stepped))
    }

    /// None if a foreign writer has the file by now. A log that a crash left suits both files.
    fn replace_with_copy(&self) -> io::Result<Option<Stepped>> {
        let mut old = File::open(&self.file)?;
        let about = old.metadata()?;
        if fcntl_lock(&old, FlockOperation::NonBlockingLockShared).is_err()
            || files::inode(&self.file) != Some(about.ino())
        {
            return Ok(None);
        }
        failpoint::reach("step", "locked");
        self.clear_unfinished_step();
        let needed = old.metadata()?.len() + SPARE_BYTES;
        if let Some(free) = files::free_space(&self.file).filter(|free| *free < needed) {
            let [needed, free] = [needed, free].map(megabytes);
            return Err(io::Error::other(format!("a copy needs {needed}, and {free} is free")));
        }
        let copy = self.unfinished_step();
        let mut new = File::options().write(true).create_new(true).mode(0o600).open(&copy)?;
        io::copy(&mut old, &mut new)?;
        failpoint::reach("step", "copied");
        files::inherit(&copy, &about)?;
        new.sync_all()?;
        failpoint::reach("step", "synced");
        fcntl_lock(&new, FlockOperation::NonBlockingLockExclusive)?;
        fs::rename(&copy, &self.file)?;
        files::sync(&self.file.with_file_name(".")).map(|()| Some(Stepped { _old: old, _new: new }))
    }

    /// Deletes the copy of a step that failed or was killed. Call it only in turn.
    pub(super) fn clear_unfinished_step(&self) {
        let _ = fs::remove_file(self.unfinished_step());
    }

    fn unfinished_step(&self) -> PathBuf {
        self.file.with_extension("step")
    }
}
