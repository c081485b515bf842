//! Copies the warehouse's file, and replaces it with one that was made aside.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use chrono::Utc;
use rustix::fs::{FlockOperation, fcntl_lock};

use super::engine::Engine;
use super::{Gatekeeper, Purpose};
use crate::child::failpoint;
use crate::model::activity::Mode;
use crate::model::ids::IntentId;
use crate::store::files::{self, if_there};
use crate::store::warehouse::{Warehouse, foreign};
use crate::store::{Result, StoreError, WAREHOUSE_FILE};

/// A new warehouse that nobody else knows of. Its folder goes with it.
#[derive(Debug)]
pub struct SpareWarehouse {
    folder: PathBuf,
    engine: Engine,
    _lock: File,
}

impl SpareWarehouse {
    pub fn write<T>(&self, work: impl FnOnce(&Warehouse) -> Result<T>) -> Result<T> {
        tokio::task::block_in_place(|| {
            let (warehouse, started) =
                (self.engine.attach(&self.file(), Mode::Write)?, Instant::now());
            let value = work(&warehouse)?;
            warehouse.checkpoint()?;
            self.engine.detach(warehouse, started.elapsed()).map(|()| value)
        })
    }

    fn file(&self) -> PathBuf {
        self.folder.join(WAREHOUSE_FILE)
    }
}

impl Drop for SpareWarehouse {
    fn drop(&mut self) {
        // If this fails, the next rebuild clears it.
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Gatekeeper {
    /// Copies the file into `folder`, in a read hold that first runs `before` on the number of the
    /// last intent that it has applied.
    pub fn copy_into<T>(
        &self,
        folder: &Path,
        purpose: &Purpose,
        before: impl FnOnce(IntentId) -> Result<T>,
    ) -> Result<T> {
        self.hold(Mode::Read, purpose, |warehouse| {
            let (stamp, copy) = (warehouse.stamp()?, folder.join(WAREHOUSE_FILE));
            let value = before(stamp.applied)?;
            // Closing the file drops this process's lock on it, so it comes last.
            if_there(fs::copy(log_of(&self.file), log_of(&copy)))
                .and_then(|_| fs::copy(&self.file, &copy))
                .map_err(StoreError::at(&copy))?;
            Ok(value)
        })
    }

    /// Starts an empty warehouse beside this one. None if another process is making one.
    pub fn aside(&self) -> Result<Option<SpareWarehouse>> {
        let folder = self.file.with_file_name("rebuild");
        let lock = File::open(self.file.with_file_name(".")).map_err(StoreError::at(&folder))?;
        if lock.try_lock().is_err() {
            return Ok(None);
        }
        if_there(fs::remove_dir_all(&folder))
            .and_then(|_| fs::create_dir(&folder))
            .map_err(StoreError::at(&folder))?;
        let aside = SpareWarehouse { folder, engine: Engine::default(), _lock: lock };
        aside.engine.create(&aside.file(), &self.kb_id)?;
        Ok(Some(aside))
    }

    /// Puts `aside` in the file's place if, once nobody else can open either, `agreed` says so.
    /// Gives None if it did not, and else the name under which any old file is kept.
    pub fn replace_with(
        &self,
        aside: &SpareWarehouse,
        purpose: &Purpose,
        agreed: impl Fn() -> Result<bool>,
    ) -> Result<Option<Option<PathBuf>>> {
        // All of it happens in the opening, and so behind the turnstile: there may be no file to lock.
        let swap = || {
            let old = if_there(File::options().read(true).write(true).open(&self.file));
            let old = old.map_err(StoreError::at(&self.file))?;
            if old
                .iter()
                .any(|old| fcntl_lock(old, FlockOperation::NonBlockingLockExclusive).is_err())
            {
                return Err(StoreError::File {
                    file: self.file.clone(),
                    cause: foreign::LOCKED.to_owned(),
                });
            }
            if !agreed()? {
                return Ok(None);
            }
            let name = Utc::now().format("warehouse-until-%Y%m%d-%H%M%S%.3f.duckdb").to_string();
            let retired = self.file.with_file_name(name);
            exchange(&aside.file(), &self.file, &retired).map_err(StoreError::at(&self.file))?;
            Ok(Some(old.map(|_| retired)))
        };
        self.pass(Mode::Write, purpose, swap, Ok)
    }
}

/// At every step, `file` names a whole warehouse or what it named before.
fn exchange(new: &Path, file: &Path, retired: &Path) -> io::Result<()> {
    if let Some(old) = if_there(fs::metadata(file))? {
        files::inherit(new, &old)?;
        fs::hard_link(file, retired).or_else(|_| fs::rename(file, retired))?;
    }
    if_there(fs::rename(log_of(file), log_of(retired)))?;
    failpoint::reach("replace", "");
    fs::rename(new, file)?;
    files::sync(&file.with_file_name("."))
}

/// Where a crash leaves commits that are not in the file yet.
fn log_of(file: &Path) -> PathBuf {
    file.with_added_extension("wal")
}
