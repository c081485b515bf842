//! The only code that opens the warehouse.
//!
//! It lends the connection to a synchronous closure, so no hold can span an `await`, and records
//! every wait and hold in the catalog. [`entry`] is the way in, and [`step`] the way round a reader
//! that will not leave.

mod engine;
mod entry;
mod purpose;
mod record;
mod step;
mod turnstile;
mod whole_file;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::engine::Engine;
pub use self::engine::open_read_only;
pub use self::purpose::{HoldStage, Purpose};
use self::record::Recorder;
pub use self::whole_file::SpareWarehouse;
use super::{FORMAT, Warehouse};
use crate::model::activity::Mode;
use crate::model::words::gist;
use crate::store::catalog::{Catalog, Tx};
use crate::store::presence::Presence;
use crate::store::{Damage, Result, StoreError, files};

/// How much of DuckDB's account of a corrupt file is passed on.
const CAUSE_CHARS: usize = 200;

#[derive(Debug)]
pub struct Gatekeeper {
    file: PathBuf,
    kb_id: String,
    engine: Engine,
    catalog: Arc<Catalog>,
    recorder: Recorder,
    /// How long a writer waits behind foreign readers. With None, it steps round them only if asked.
    reader_patience: Option<Duration>,
}

impl Gatekeeper {
    pub fn new(file: &Path, catalog: Arc<Catalog>, presence: Arc<Presence>) -> Result<Self> {
        let kb_id = catalog.read(|tx| tx.counters())?.id;
        // Two spellings of one path must share a process lock and a turnstile.
        let file = fs::canonicalize(file)
            .or_else(|_| {
                let folder = fs::canonicalize(file.parent().unwrap_or(file))?;
                Ok(folder.join(file.file_name().unwrap_or_default()))
            })
            .map_err(StoreError::at(file))?;
        let recorder = Recorder::new(Arc::clone(&catalog), presence);
        Ok(Self {
            file,
            kb_id,
            engine: Engine::default(),
            catalog,
            recorder,
            reader_patience: None,
        })
    }

    pub fn with_reader_patience(self, reader_patience: Option<Duration>) -> Self {
        Self { reader_patience, ..self }
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Does ahead of time what the first hold would otherwise wait for. It opens no file.
    pub fn prepare(&self) -> Result<()> {
        tokio::task::block_in_place(|| self.engine.start(&self.file))
    }

    /// Identifies the file as it is now, without opening it.
    pub fn seal(&self) -> String {
        files::seal(&self.file).unwrap_or_default()
    }

    /// Blocks until `work` has run, or for 30 s. The first write hold creates the file.
    pub fn hold<T>(
        &self,
        mode: Mode,
        purpose: &Purpose,
        work: impl FnOnce(&Warehouse) -> Result<T>,
    ) -> Result<T> {
        self.prepare()?;
        let open = || {
            if !self.exists()? && mode == Mode::Write {
                self.engine.create(&self.file, &self.kb_id)?;
            }
            self.engine.attach(&self.file, mode)
        };
        self.pass(mode, purpose, open, |warehouse| {
            let started = Instant::now();
            self.admit(&warehouse, mode)?;
            let value = work(&warehouse)?;
            self.engine.detach(warehouse, started.elapsed()).map(|()| value)
        })
    }

    /// A read hold for work that a lock must never fail: it waits for as long as it takes.
    pub fn read_patiently<T>(
        &self,
        purpose: &Purpose,
        work: impl Fn(&Warehouse) -> Result<T>,
    ) -> Result<T> {
        loop {
            match self.hold(Mode::Read, purpose, &work) {
                Err(StoreError::Busy { .. }) => {}
                done => return done,
            }
        }
    }

    /// A read hold for queries and exports, which get a DuckDB of their own.
    pub fn visit<T>(
        &self,
        purpose: &Purpose,
        work: impl FnOnce(&Warehouse) -> Result<T>,
    ) -> Result<T> {
        let open = || match self.exists()? {
            true => open_read_only(&self.file).map(Some),
            false => Ok(None),
        };
        self.pass(Mode::Read, purpose, open, |warehouse| match warehouse {
            Some(warehouse) => self.admit(&warehouse, Mode::Read).and_then(|()| work(&warehouse)),
            None => work(&engine::open_empty(&self.kb_id)?),
        })
    }

    /// A read hold on a file that may not belong with the catalog, for what can be saved from it.
    pub fn salvage<T>(
        &self,
        purpose: &Purpose,
        work: impl FnOnce(&Warehouse) -> Result<T>,
    ) -> Result<T> {
        self.pass(Mode::Read, purpose, || open_read_only(&self.file), |warehouse| work(&warehouse))
    }

    /// There is no file until something has been written; after that, its absence is damage.
    pub fn exists(&self) -> Result<bool> {
        let written = |tx: &Tx<'_>| tx.counters().map(|now| now.applied.0 > 0);
        // In this order, since the file is made before the catalog hears of it.
        if !self.file.exists() && self.catalog.read(written)? && !self.file.exists() {
            return Err(self.damaged(Damage::Missing));
        }
        Ok(self.file.exists())
    }

    /// Refuses a file that is not this catalog's, and brings one that is to be written up to date.
    fn admit(&self, warehouse: &Warehouse, mode: Mode) -> Result<()> {
        let format = warehouse.format(&self.file).map_err(|error| {
            if error.is_about_a_relation() { self.damaged(Damage::Mismatched) } else { error }
        })?;
        let stamp = warehouse.stamp()?;
        let (counters, intents) =
            self.catalog.read(|tx| Ok((tx.counters()?, tx.intent_range()?)))?;
        if stamp.kb_id != counters.id
            || !intents.contains(&stamp.applied)
            || stamp.version > counters.version
        {
            return Err(self.damaged(Damage::Mismatched));
        }
        if mode == Mode::Write && format < FORMAT {
            warehouse.migrate(format)?;
        }
        Ok(())
    }

    fn damaged(&self, damage: Damage) -> StoreError {
        StoreError::Damaged { file: self.file.clone(), damage }
    }

    /// `work` owns what was opened, so the file is closed before the process lock is free.
    fn pass<O, T>(
        &self,
        mode: Mode,
        purpose: &Purpose,
        open: impl Fn() -> Result<O>,
        work: impl FnOnce(O) -> Result<T>,
    ) -> Result<T> {
        tokio::task::block_in_place(|| {
            let record = self.recorder.ask(mode, purpose);
            let result = self.enter(&record, mode, purpose, open).and_then(|entry| {
                record.open(entry.opened_at);
                work(entry.opened)
            });
            result.map_err(|error| match error {
                StoreError::Warehouse(cause) if engine::is_corruption(&cause) => {
                    self.damaged(Damage::Corrupt(gist(&cause.to_string(), CAUSE_CHARS)))
                }
                other => other,
            })
        })
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use tokio_util::sync::CancellationToken;

    use super::*;

    pub fn gatekeeper(folder: &Path) -> Gatekeeper {
        let catalog = Catalog::open(&folder.join("catalog.sqlite")).unwrap();
        let presence = Presence::announce(folder, false).unwrap();
        Gatekeeper::new(&folder.join("warehouse.duckdb"), catalog.into(), presence.into()).unwrap()
    }

    pub fn purpose() -> Purpose {
        Purpose::new(HoldStage::Load, "", &CancellationToken::new())
    }

    #[test]
    fn eight_writers_never_overlap_even_through_a_symlink() {
        let home = tempfile::tempdir().unwrap();
        let (real, link) = (home.path().join("real"), home.path().join("link"));
        let first = gatekeeper(&real);
        std::os::unix::fs::symlink(&real, &link).unwrap();
        let inside = AtomicBool::new(false);
        let write = |warehouse: &Warehouse| {
            assert!(!inside.swap(true, Ordering::SeqCst), "two holds overlap");
            warehouse
                .0
                .execute_batch("CREATE TABLE IF NOT EXISTS t (n INT); INSERT INTO t VALUES (1)")?;
            inside.store(false, Ordering::SeqCst);
            Ok(())
        };
        std::thread::scope(|scope| {
            for folder in [&real; 7].into_iter().chain([&link]) {
                scope.spawn(|| gatekeeper(folder).hold(Mode::Write, &purpose(), write).unwrap());
            }
        });
        let count = |warehouse: &Warehouse| {
            Ok(warehouse.0.query_row("SELECT count(*) FROM t", [], |row| row.get::<_, i64>(0))?)
        };
        assert_eq!(first.hold(Mode::Read, &purpose(), count).unwrap(), 8);
    }

    #[test]
    fn a_newer_format_is_refused_untouched() {
        let home = tempfile::tempdir().unwrap();
        let gatekeeper = gatekeeper(home.path());
        let upgrade = |warehouse: &Warehouse| {
            Ok(warehouse.0.execute_batch("UPDATE _strata SET format = 99")?)
        };
        gatekeeper.hold(Mode::Write, &purpose(), upgrade).unwrap();
        let before = fs::read(gatekeeper.file()).unwrap();
        let refused = gatekeeper.hold(Mode::Write, &purpose(), upgrade);
        assert!(matches!(refused, Err(StoreError::NewerFormat { found: 99, .. })));
        assert!(fs::read(gatekeeper.file()).unwrap() == before);
    }
}
