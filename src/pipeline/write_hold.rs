//! One write hold: it loads a batch, if it has one, and does the [`upkeep`] too.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use itertools::Itertools;
use tokio::sync::oneshot;
use tokio::task::block_in_place;

use super::portions::TableToLoad;
use super::{Kb, originals, upkeep};
use crate::child::failpoint;
use crate::model::activity::{FaultSource, Mode};
use crate::model::family::Family;
use crate::model::ids::{DocumentId, FamilyId, IntentId, LoadSeq, TableId};
use crate::store::catalog::{Claim, NewReading, StagedLoad, Tx};
use crate::store::intent::{Intent, Loaded};
use crate::store::warehouse::{Arrival, Purpose, Warehouse};
use crate::store::{Result, StoreError};

/// Rows that are in the warehouse, ahead of their intent.
#[derive(Debug)]
pub struct StagedRows {
    pub staged: StagedLoad,
    marks: Vec<Marks>,
}

/// What a document's rows say of it, and which of its tables are held.
type Marks = (DocumentId, String, String, Vec<bool>);

impl StagedRows {
    pub fn new(staged: StagedLoad, plan: &Intent) -> Self {
        Self { staged, marks: marks(plan) }
    }

    /// Whether they are still there, and are where and as `intent` wants them.
    pub fn suits(&self, tx: &Tx<'_>, intent: &Intent) -> Result<bool> {
        Ok(tx.staged()?.as_ref() == Some(&self.staged) && self.marks == marks(intent))
    }
}

fn marks(intent: &Intent) -> Vec<Marks> {
    let of_document = |Loaded { document, showing, tables, .. }: &Loaded| {
        let held = tables.iter().map(|table| table.held).collect();
        (document.clone(), showing.name.clone(), showing.tag.clone(), held)
    };
    intent.loaded.iter().map(of_document).collect()
}

/// The pause after 30 s of waiting, which lets readers through the turnstile.
const BACK_OFF: Duration = Duration::from_millis(250);

/// A document that has been read.
#[derive(Debug)]
pub struct Ready {
    pub claim: Claim,
    pub new: NewReading,
    pub _done: oneshot::Sender<()>,
}

/// Where a batch's rows are when its intent is committed.
#[derive(Clone, Copy, Debug)]
pub enum RowsAre<'a> {
    AtHand,
    Staged(&'a StagedRows),
}

/// Tries a hold again for as long as the warehouse is locked.
pub fn patiently<T>(hold: impl Fn() -> Result<T>) -> Result<T> {
    loop {
        match hold() {
            Err(StoreError::Busy { .. }) => block_in_place(|| std::thread::sleep(BACK_OFF)),
            done => return done,
        }
    }
}

/// One write hold, for the upkeep alone.
pub fn write(kb: &Kb, purpose: &Purpose) -> Result<()> {
    write_with(kb, purpose, &[], RowsAre::AtHand).map(drop)
}

/// One write hold. Returns false, having loaded nothing, if rows that were placed no longer suit.
pub fn write_with(kb: &Kb, purpose: &Purpose, batch: &[Ready], rows: RowsAre<'_>) -> Result<bool> {
    let families = merge(batch.iter());
    if !batch.is_empty() {
        kb.kept.sync()?;
    }
    let (chores, intent, annotated) = kb.gatekeeper.hold(Mode::Write, purpose, |warehouse| {
        let chores = upkeep::publish(kb, warehouse)?;
        upkeep::unstage(kb, warehouse)?;
        upkeep::recount(kb, warehouse)?;
        let intent = append(kb, warehouse, batch, families, rows)?;
        // While documents are landing, their families will only grow again.
        if batch.is_empty() {
            upkeep::follow_rows(kb, warehouse)?;
        }
        let annotated = upkeep::annotate(kb, warehouse)?;
        warehouse.checkpoint()?;
        failpoint::reach("checkpoint", "");
        Ok((chores, intent, annotated))
    })?;
    kb.catalog.write(|tx| {
        intent.iter().try_for_each(|(id, intent)| tx.complete(*id, intent))?;
        annotated.iter().try_for_each(|family| tx.mark_annotated(family))?;
        tx.set_seal(&kb.gatekeeper.seal())?;
        tx.clear_fault(FaultSource::File)?;
        tx.clear_fault(FaultSource::Step)?;
        tx.clear_fault(FaultSource::Warehouse)
    })?;
    if let Some(chores) = chores {
        kb.catalog.write(|tx| originals::sweep(kb, tx).and_then(|()| tx.caught_up(chores)))?;
    }
    let is_unwanted = || kb.catalog.read(|tx| Ok(standing(tx, batch)?.is_empty()));
    Ok(intent.is_some() || is_unwanted()?)
}

/// Loads the documents whose claims still stand. Returns the intent, for the catalog to take on
/// once the hold is over. `families` are those of the whole batch.
fn append(
    kb: &Kb,
    warehouse: &Warehouse,
    batch: &[Ready],
    families: Vec<(Family, DocumentId)>,
    rows: RowsAre<'_>,
) -> Result<Option<(IntentId, Intent)>> {
    if batch.is_empty() {
        return Ok(None);
    }
    let planned = kb.catalog.write_durably(|tx| -> Result<_> {
        // Inside the hold, so that loads are numbered in the order they commit.
        let first = match rows {
            RowsAre::AtHand => LoadSeq(tx.counters()?.last_load.0 + 1),
            RowsAre::Staged(placed) => placed.staged.first_load,
        };
        let (intent, readings) = plan(tx, batch, first)?;
        if matches!(rows, RowsAre::Staged(placed) if !placed.suits(tx, &intent)?) {
            return Ok(None);
        }
        let families =
            if readings.len() == batch.len() { families } else { merge(readings.iter().copied()) };
        let known = tx.known_among(families.iter().map(|(family, _)| &family.id))?;
        Ok(tx.intend(Intent { families, ..intent })?.map(|intent| (intent, readings, known)))
    })?;
    let Some(((id, intent), readings, known)) = planned else { return Ok(None) };
    let tables_to_load =
        tables_to_load(&intent, &readings).filter(|_| matches!(rows, RowsAre::AtHand));
    let arrivals = tables_to_load.map(|one| one.arrival).collect_vec();
    failpoint::reach("intent", "load");
    warehouse.load(id, &intent, &arrivals, &known)?;
    failpoint::reach("commit", "");
    drop(arrivals);
    Ok(Some((id, intent)))
}

fn standing<'b>(tx: &Tx<'_>, batch: &'b [Ready]) -> Result<Vec<&'b Ready>> {
    batch.iter().map(|ready| Ok(tx.holds(&ready.claim)?.then_some(ready))).flatten_ok().collect()
}

/// The intent for those of a batch whose claims still stand, without its families, and those.
pub fn plan<'b>(
    tx: &Tx<'_>,
    batch: &'b [Ready],
    first: LoadSeq,
) -> Result<(Intent, Vec<&'b Ready>)> {
    let standing = standing(tx, batch)?;
    let ready = standing.iter().map(|ready| (&ready.claim, &ready.new)).collect_vec();
    Ok((tx.plan_loads(&ready, first)?, standing))
}

/// Every table of the documents that `intent` loads.
pub fn tables_to_load<'a>(
    intent: &'a Intent,
    documents: &'a [&'a Ready],
) -> impl Iterator<Item = TableToLoad<'a>> {
    intent.loaded.iter().zip(documents).flat_map(|(loaded, Ready { new, .. })| {
        let tables = new.reading.tables.iter().zip(&loaded.tables).enumerate();
        tables.map(|(position, (table, entry))| {
            let id = TableId::of(&loaded.document, position);
            let arrival = Arrival::of(table, &id, loaded.load, &loaded.showing, entry.held);
            TableToLoad { arrival, spool: new.spool.as_ref() }
        })
    })
}

/// What a batch adds to each family, and the first of its documents to bring each.
fn merge<'a>(documents: impl Iterator<Item = &'a Ready>) -> Vec<(Family, DocumentId)> {
    let mut merged: BTreeMap<FamilyId, (Family, DocumentId)> = BTreeMap::new();
    for Ready { claim, new, .. } in documents {
        for family in Family::of_document(&claim.document, &new.reading.tables, new.reading.kind) {
            match merged.entry(family.id.clone()) {
                Entry::Occupied(sum) => sum.into_mut().0.merge(&family),
                Entry::Vacant(place) => drop(place.insert((family, claim.document.clone()))),
            }
        }
    }
    merged.into_values().collect()
}
