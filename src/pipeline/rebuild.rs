//! Makes the warehouse again from the catalog and the kept bytes. It works aside, so the old file
//! serves until the new one is whole, and is kept afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use color_eyre::eyre::{OptionExt, Result, bail};
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use tokio_util::sync::CancellationToken;

use super::portions::{self, TableToLoad};
use super::reader::{ReadAnswer, ReadTask, Readers};
use super::{Kb, originals, takeover, verify};
use crate::model::activity::{FaultSource, Severity};
use crate::model::family::Families;
use crate::model::ids::LoadSeq;
use crate::model::recipe::Ocr;
use crate::model::table::Table;
use crate::model::words::count;
use crate::store::catalog::{Counters, StoredReading, Tx, VersionCause};
use crate::store::spool::Spool;
use crate::store::warehouse::{Arrival, HoldStage, Purpose, SpareWarehouse};
use crate::store::{self, StoreError};

/// Readings gather up to this many rows before they are written, which bounds the memory taken.
const ROWS_PER_WRITE: u64 = 100_000;

/// A reading's tables, and the spool that has their cells if they have not.
type Tables = (Vec<Table>, Option<Spool>);

/// What became of one reading.
#[derive(Clone, Debug, PartialEq)]
pub enum ReadingFate {
    /// Its bytes gave the same rows again.
    Remade,
    /// Its rows were taken from the old file.
    Carried,
    /// Its rows are lost, and what its bytes give now is admitted in their place.
    Renewed,
    /// Its rows are lost, for this reason.
    Lost(String),
    /// It is lost, and was kept only for an undo.
    Forgone,
}

#[derive(Debug)]
pub struct Rebuilt {
    /// Each reading's name and fate, in load order.
    pub fates: Vec<(String, ReadingFate)>,
    pub old_file: Option<PathBuf>,
}

/// A [`ReadingFate::Renewed`] document is left queued. Unless it may go `without_lost` rows, it changes
/// nothing if there are any.
pub async fn rebuild(kb: &Kb, workers: usize, without_lost: bool) -> Result<Rebuilt> {
    let aside = kb.gatekeeper.aside()?.ok_or_eyre("another rebuild is under way")?;
    let readers = Readers::new(kb.config.page_timeout);
    let mut work = Rebuild { kb, aside, readers, workers, done: BTreeMap::new() };
    let purpose =
        Purpose::new(HoldStage::Rebuild, "the whole warehouse", &CancellationToken::new());
    // Others may go on writing to the old file, so it catches up until nothing has moved.
    let old_file = loop {
        let counters = work.catch_up().await?;
        let lost = work.done.values().filter_map(|(reading, fate)| match fate {
            ReadingFate::Lost(cause) => Some(format!("{}: {cause}", reading.showing.name)),
            _ => None,
        });
        let lost = lost.collect_vec();
        if !lost.is_empty() && !without_lost {
            bail!(
                "nothing was changed, since the rows of {} can be neither made again nor carried over:\n{}\n\
                 Put that right, or go on without them: `strata rebuild --without-lost`",
                count(lost.len(), "document", "documents"),
                lost.iter().map(|line| format!("  {line}")).join("\n"),
            );
        }
        if let Some(old_file) =
            kb.gatekeeper.replace_with(&work.aside, &purpose, || work.conclude(&counters))?
        {
            break old_file;
        }
    };
    work.readers.close().await;
    kb.catalog.write(|tx| {
        tx.set_seal(&kb.gatekeeper.seal())?;
        let faults =
            [FaultSource::File, FaultSource::Rows, FaultSource::View, FaultSource::Warehouse];
        faults.into_iter().try_for_each(|source| tx.clear_fault(source))?;
        tx.log(Severity::Warning, "rebuild", &format!("{} rebuilt the warehouse", kb.config.user))
    })?;
    let fates = work.done.into_values().map(|(reading, fate)| (reading.showing.name, fate));
    Ok(Rebuilt { fates: fates.collect(), old_file })
}

struct Rebuild<'k> {
    kb: &'k Kb,
    aside: SpareWarehouse,
    readers: Readers,
    workers: usize,
    /// Each reading as the catalog had it when it was dealt with.
    done: BTreeMap<LoadSeq, (StoredReading, ReadingFate)>,
}

impl Rebuild<'_> {
    /// Brings the new file to one moment of the catalog, and returns that moment's counters.
    async fn catch_up(&mut self) -> Result<Counters> {
        let (counters, readings, set_apart, families, published) = self.kb.catalog.read(|tx| {
            let counters = tx.counters()?;
            let published = tx.version(counters.published)?.unwrap_or_default();
            Ok((counters, tx.readings()?, tx.set_apart()?, tx.families()?, published))
        })?;
        let mut due: BTreeMap<_, _> =
            readings.into_iter().map(|reading| (reading.load, reading)).collect();
        let outdated = self.done.extract_if(.., |load, (done, _)| due.get(load) != Some(done));
        let written = outdated
            .filter(|(_, (_, fate))| matches!(fate, ReadingFate::Remade | ReadingFate::Carried));
        let written = written.map(|(_, (reading, _))| reading).collect_vec();
        self.aside
            .write(|warehouse| warehouse.align(&written, &Families::new(), counters.applied))?;
        due.retain(|load, _| !self.done.contains_key(load));

        let (mut done, mut batch, mut rows) = (Vec::new(), Vec::new(), 0);
        let mut recovered = stream::iter(due.into_values())
            .map(async |reading| (self.recover(&reading, &families).await, reading))
            .buffered(self.workers);
        while let Some((outcome, reading)) = recovered.next().await {
            let (fate, tables) = outcome?;
            rows += tables.as_ref().map_or(0, |_| reading.rows());
            batch.extend(tables.map(|tables| (reading.clone(), tables)));
            done.push((reading.load, (reading, fate)));
            if rows >= ROWS_PER_WRITE {
                self.restore(&batch)?;
                (batch, rows) = (Vec::new(), 0);
            }
        }
        drop(recovered);
        self.done.extend(done);
        self.restore(&batch)?;
        self.aside.write(|warehouse| {
            warehouse.restate_set_apart(&set_apart)?;
            warehouse.align(&[], &families, counters.applied)?;
            warehouse.publish(&published, || Ok(()))?;
            warehouse.annotate(&families.into_values().collect_vec())?;
            warehouse.annotate_views(|| Ok(published.ontology.clone()))
        })?;
        Ok(counters)
    }

    /// Adds readings to the new file, as the catalog says that they stand.
    fn restore(&self, batch: &[(StoredReading, Tables)]) -> store::Result<()> {
        let tables_to_load = batch.iter().flat_map(|(reading, (tables, spool))| {
            reading.tables.iter().zip(tables).map(|(stored, table)| TableToLoad {
                arrival: Arrival::of(
                    table,
                    &stored.id,
                    reading.load,
                    &reading.showing,
                    stored.held,
                ),
                spool: spool.as_ref(),
            })
        });
        for portion in portions::cut(tables_to_load) {
            self.aside
                .write(|warehouse| warehouse.stage(&portion.arrivals()?, &BTreeSet::new()))?;
        }
        let readings = batch.iter().map(|(reading, _)| reading).collect_vec();
        self.aside.write(|warehouse| warehouse.restore(&readings))
    }

    /// The reading's fate, and its tables if they can be had as they were.
    async fn recover(
        &self,
        reading: &StoredReading,
        families: &Families,
    ) -> Result<(ReadingFate, Option<Tables>)> {
        let is_it = |tables: &Vec<Table>| {
            let same = |(table, stored): (&Table, &store::catalog::StoredTable)| {
                verify::difference(stored, table.rows() as u64, || table.digest()).is_none()
            };
            !reading.lost
                && tables.len() == reading.tables.len()
                && tables.iter().zip(&reading.tables).all(same)
        };
        // Format 1 kept no digests, so nothing shows that its bytes give the same rows.
        let provable = reading.digests().is_some();
        let mut remade = None;
        if provable {
            match self.remake(reading).await? {
                Ok(tables) if is_it(&tables.0) => return Ok((ReadingFate::Remade, Some(tables))),
                other => remade = Some(other),
            }
        }
        if let Some(tables) = self.salvage(reading, families)?.filter(is_it) {
            return Ok((ReadingFate::Carried, Some((tables, None))));
        }
        let remade = match remade {
            Some(remade) => remade,
            None => self.remake(reading).await?,
        };
        let (current, original) = self
            .kb
            .catalog
            .read(|tx| Ok((tx.readings_of(&reading.document)?, tx.original(&reading.document)?)))?;
        let wanted = original.is_some_and(|original| original.wanted);
        let in_use =
            reading.showing.shown || wanted && current.iter().any(|one| one.load == reading.load);
        let fate = match remade {
            _ if !in_use => ReadingFate::Forgone,
            Ok(_) if wanted => ReadingFate::Renewed,
            Ok(_) => ReadingFate::Lost(
                "an older reader read it, and a later edition waits to replace it".to_owned(),
            ),
            Err(cause) => ReadingFate::Lost(cause),
        };
        Ok((fate, None))
    }

    /// What the reading's recipe makes of its bytes with this reader, or why it cannot be followed.
    async fn remake(&self, reading: &StoredReading) -> Result<Result<Tables, String>> {
        let Some(original) = self.kb.catalog.read(|tx| tx.original(&reading.document))? else {
            return Ok(Err("it has been removed".to_owned()));
        };
        let secured = originals::secure(self.kb, &original)?;
        let asked = self
            .kb
            .catalog
            .read(|tx| originals::as_before(tx, &reading.recipe, ReadTask::Tables))?;
        if secured.is_ok()
            && originals::is_long(store::files::size(&self.kb.kept.file(&reading.document)))
            && let Ok(Ok((read, spool))) =
                originals::stream(self.kb, &self.readers, &reading.document, asked.clone(), drop)
                    .await
            && reading.digests() == Some(read.tables.iter().map(Table::digest).collect())
        {
            return Ok(Ok((read.tables, Some(spool))));
        }
        let request = match secured.and_then(|()| originals::with_bytes(self.kb, &original, &asked))
        {
            Ok(request) => request,
            Err(cause) => return Ok(Err(cause)),
        };
        Ok(self.readers.ask(&request).await.and_then(|ReadAnswer { reading, .. }| {
            match reading.recipe.ocr {
                Ocr::Absent if asked.ocr => {
                    Err("it has scanned pages; install tesseract-ocr".to_owned())
                }
                _ => Ok((reading.tables, None)),
            }
        }))
    }

    /// The reading's tables from the old file, unless that cannot be read.
    fn salvage(
        &self,
        reading: &StoredReading,
        families: &Families,
    ) -> store::Result<Option<Vec<Table>>> {
        let (gatekeeper, name) = (&self.kb.gatekeeper, &reading.showing.name);
        if !gatekeeper.file().exists() {
            return Ok(None);
        }
        let purpose = Purpose::new(HoldStage::Rebuild, name, &CancellationToken::new());
        match gatekeeper.salvage(&purpose, |warehouse| warehouse.read_back(reading, families)) {
            Err(StoreError::Damaged { .. }) => Ok(None),
            Err(error) if error.is_about_a_relation() => Ok(None),
            tables => tables.map(Some),
        }
    }

    /// With the old file locked: records what was lost, unless the catalog has moved since `then`.
    fn conclude(&self, then: &Counters) -> store::Result<bool> {
        let applied = self.kb.catalog.write_durably(|tx| {
            let now = tx.counters()?;
            if (now.applied, now.published, now.revision)
                != (then.applied, then.published, then.revision)
            {
                return Ok(None);
            }
            self.record_losses(tx)?;
            tx.abandon_intents().map(Some)
        })?;
        if let Some(applied) = applied.filter(|applied| *applied != then.applied) {
            self.aside.write(|warehouse| warehouse.align(&[], &Families::new(), applied))?;
        }
        Ok(applied.is_some())
    }

    fn record_losses(&self, tx: &Tx<'_>) -> store::Result<()> {
        let mut lost = 0;
        for (reading, fate) in self.done.values() {
            let said = match fate {
                ReadingFate::Remade | ReadingFate::Carried => continue,
                ReadingFate::Renewed => {
                    "its rows were lost, and a new reading is admitted in their place"
                }
                ReadingFate::Lost(_) => "its rows were lost",
                ReadingFate::Forgone => "an earlier reading was lost, so no undo can bring it back",
            };
            match fate {
                ReadingFate::Renewed => tx.renew(reading)?,
                _ => tx.lose(reading, self.kb.kept.check(&reading.document).is_ok())?,
            }
            lost += u64::from(reading.showing.shown);
            tx.log(Severity::Warning, "rebuild", &format!("{}: {said}", reading.showing.name))?;
        }
        if lost > 0 {
            tx.add_input()?;
            let summary =
                format!("rebuilt without the old rows of {}", count(lost, "document", "documents"));
            takeover::mint_rows(tx, VersionCause::Rebuild, &self.kb.config.user, &summary)?;
        }
        Ok(())
    }
}
