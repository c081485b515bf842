//! What Strata's own holds take before they try the file.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::store::{Result, StoreError, files};

/// The files that this process has open, or is opening.
static TAKEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// One for each file and process, since DuckDB does not protect a process from itself.
pub struct ProcessLock(PathBuf);

impl ProcessLock {
    pub fn take(file: &Path) -> Option<Self> {
        let mut taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        taken.insert(file.to_owned()).then(|| Self(file.to_owned()))
    }
}

impl Drop for ProcessLock {
    fn drop(&mut self) {
        TAKEN.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
    }
}

/// Lets one process at a time try the warehouse, so that new readers cannot starve a writer.
///
/// It is two files to lock, which needs no write access. A user who may only look goes on without
/// those that are missing.
pub struct Turnstile {
    turn: Option<File>,
    /// Shared by all who have passed, for as long as they hold the warehouse.
    past: Option<File>,
}

/// Counts its owner among those who are past the turnstile.
pub struct Passed {
    _share: Option<File>,
}

impl Turnstile {
    pub fn of(warehouse: &Path, may_write: bool) -> Result<Self> {
        let open = |ending: &str| {
            let file = warehouse.with_extension(ending);
            let opened = files::if_there(File::open(&file)).and_then(|found| match found {
                None if may_write => File::create(&file).map(Some),
                found => Ok(found),
            });
            opened.map_err(StoreError::at(&file))
        };
        Ok(Self { turn: open("turnstile")?, past: open("past-turnstile")? })
    }

    /// Whether the turn is this one's now. It lasts until this passes, or is dropped.
    pub fn take_turn(&self) -> bool {
        self.turn.iter().all(|file| file.try_lock().is_ok())
    }

    /// Whether no Strata process holds the warehouse, in any container. Ask only in turn.
    pub fn nobody_is_past(&self) -> bool {
        self.past.iter().all(|file| file.try_lock().is_ok() && file.unlock().is_ok())
    }

    pub fn pass(self) -> Passed {
        // Only one whose turn it is locks it alone, so this cannot be refused.
        Passed { _share: self.past.filter(|file| file.try_lock_shared().is_ok()) }
    }
}
