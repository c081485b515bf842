//! Every write to the warehouse. Whatever a hold is for, it does the [`upkeep`] too.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use itertools::Itertools;
use tokio::sync::{mpsc, oneshot};
use tokio::task::block_in_place;

use super::context::Context;
use super::portions::{self, Cargo};
use super::staging::{self, Placed};
use super::{Kb, originals, upkeep};
use crate::child::failpoint;
use crate::model::activity::{FaultSource, Mode};
use crate::model::family::Family;
use crate::model::ids::{DocumentId, FamilyId, LoadSeq, TableId};
use crate::store::catalog::{Claim, Intent, NewReading, Tx};
use crate::store::warehouse::{Arrival, Purpose, Warehouse};
use crate::store::{self, StoreError};

/// Opening the file costs far more than a document's rows, so a hold waits for company. It waits
/// this many times as long as the last hold took, which keeps the warehouse mostly free.
const LINGER_FACTOR: u32 = 4;
const LINGER: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(200)..=Duration::from_secs(10);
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
pub enum Rows<'a> {
    AtHand,
    Placed(&'a Placed),
}

pub async fn run(context: &Arc<Context>, inbox: &mut mpsc::UnboundedReceiver<Ready>) -> Result<()> {
    context.kb.gatekeeper.prepare()?;
    let (mut bell, mut linger) = (context.bell.listen(), *LINGER.start());
    loop {
        let mut batch = Vec::new();
        tokio::select! {
            Some(first) = inbox.recv() => {
                let _ = tokio::time::timeout(linger, context.reading.none()).await;
                batch.push(first);
                batch.extend(std::iter::from_fn(|| inbox.try_recv().ok()));
            }
            () = bell.wait() => if !upkeep_is_due(&context.kb)? { continue },
        }
        let started = Instant::now();
        load(context, &batch)?;
        linger = (started.elapsed() * LINGER_FACTOR).clamp(*LINGER.start(), *LINGER.end());
        drop(batch);
        context.bell.ring();
    }
}

/// While a round is due or running, its publish will do the upkeep in the same hold.
fn upkeep_is_due(kb: &Kb) -> store::Result<bool> {
    kb.catalog.read(|tx| {
        let counters = tx.counters()?;
        let round_to_come =
            counters.input > counters.modelled && counters.failed_input != Some(counters.input);
        let publishing = tx.running_round_input()?.is_some();
        Ok(counters.chores > counters.chores_done
            || !publishing
                && (tx.warehouse_is_behind()? || !round_to_come && tx.has_unannotated()?))
    })
}

/// A lock never fails a document. A batch that the warehouse refuses is halved until the document
/// at fault fails alone.
fn load(context: &Context, batch: &[Ready]) -> Result<()> {
    let (kb, mut batches) = (&context.kb, vec![batch]);
    while let Some(batch) = batches.pop() {
        let (stage, subject) = match batch {
            [] => ("reconcile", "comments, views and removals".to_owned()),
            [only] => ("load", only.claim.name.clone()),
            [first, rest @ ..] => ("load", format!("{} and {} more", first.claim.name, rest.len())),
        };
        let purpose = Purpose::new(stage, &subject, &context.shutdown);
        let written = match portions::fit_one(batch.iter().flat_map(|one| &one.new.reading.tables))
        {
            true => patiently(|| write_with(kb, &purpose, batch, Rows::AtHand)).map(drop),
            false => staging::load(kb, &subject, batch, &context.shutdown),
        };
        match (written, batch) {
            (Err(error @ StoreError::Rejected(_)), [Ready { claim, .. }]) => {
                kb.catalog.write(|tx| {
                    tx.fail(claim, &error.to_string(), false)?;
                    originals::release(kb, tx, &claim.document)
                })?
            }
            (Err(StoreError::Rejected(_)), [_, _, ..]) => {
                batches.extend(batch.chunks(batch.len().div_ceil(2)).rev())
            }
            (written, _) => written?,
        }
    }
    Ok(())
}

/// Tries a hold again for as long as the warehouse is locked.
pub fn patiently<T>(hold: impl Fn() -> store::Result<T>) -> store::Result<T> {
    loop {
        match hold() {
            Err(StoreError::Busy { .. }) => block_in_place(|| std::thread::sleep(BACK_OFF)),
            done => return done,
        }
    }
}

/// One write hold, for the upkeep alone.
pub fn write(kb: &Kb, purpose: &Purpose) -> store::Result<()> {
    write_with(kb, purpose, &[], Rows::AtHand).map(drop)
}

/// One write hold. Returns false, having loaded nothing, if rows that were placed no longer suit.
pub fn write_with(
    kb: &Kb,
    purpose: &Purpose,
    batch: &[Ready],
    rows: Rows<'_>,
) -> store::Result<bool> {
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
    rows: Rows<'_>,
) -> store::Result<Option<(i64, Intent)>> {
    if batch.is_empty() {
        return Ok(None);
    }
    let planned = kb.catalog.write_durably(|tx| -> store::Result<_> {
        // Inside the hold, so that loads are numbered in the order they commit.
        let first = match rows {
            Rows::AtHand => LoadSeq(tx.counters()?.last_load.0 + 1),
            Rows::Placed(placed) => placed.staged.first_load,
        };
        let (intent, readings) = plan(tx, batch, first)?;
        if matches!(rows, Rows::Placed(placed) if !placed.suits(tx, &intent)?) {
            return Ok(None);
        }
        let families =
            if readings.len() == batch.len() { families } else { merge(readings.iter().copied()) };
        let known = tx.known_among(families.iter().map(|(family, _)| &family.id))?;
        Ok(tx.intend(Intent { families, ..intent })?.map(|intent| (intent, readings, known)))
    })?;
    let Some(((id, intent), readings, known)) = planned else { return Ok(None) };
    let cargoes = cargoes(&intent, &readings).filter(|_| matches!(rows, Rows::AtHand));
    let arrivals = cargoes.map(|cargo| cargo.arrival).collect_vec();
    failpoint::reach("intent", "load");
    warehouse.load(id, &intent, &arrivals, &known)?;
    failpoint::reach("commit", "");
    drop(arrivals);
    Ok(Some((id, intent)))
}

fn standing<'b>(tx: &Tx<'_>, batch: &'b [Ready]) -> store::Result<Vec<&'b Ready>> {
    batch.iter().map(|ready| Ok(tx.holds(&ready.claim)?.then_some(ready))).flatten_ok().collect()
}

/// The intent for those of a batch whose claims still stand, without its families, and those.
pub fn plan<'b>(
    tx: &Tx<'_>,
    batch: &'b [Ready],
    first: LoadSeq,
) -> store::Result<(Intent, Vec<&'b Ready>)> {
    let standing = standing(tx, batch)?;
    let ready = standing.iter().map(|ready| (&ready.claim, &ready.new)).collect_vec();
    Ok((tx.plan_loads(&ready, first)?, standing))
}

/// Every table of the documents that `intent` loads.
pub fn cargoes<'a>(
    intent: &'a Intent,
    documents: &'a [&'a Ready],
) -> impl Iterator<Item = Cargo<'a>> {
    intent.loaded.iter().zip(documents).flat_map(|(loaded, Ready { new, .. })| {
        let tables = new.reading.tables.iter().zip(&loaded.tables).enumerate();
        tables.map(|(position, (table, entry))| {
            let id = TableId::of(&loaded.document, position);
            let arrival = Arrival::of(table, &id, loaded.load, &loaded.showing, entry.held);
            Cargo { arrival, spool: new.spool.as_ref() }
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
