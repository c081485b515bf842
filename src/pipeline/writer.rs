//! Every write to the warehouse. Whatever a hold is for, it does the [`upkeep`] too.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use tokio::sync::{mpsc, oneshot};

use super::context::Context;
use super::{Kb, originals, upkeep};
use crate::child::failpoint;
use crate::model::activity::{FaultSource, Mode};
use crate::model::family::Family;
use crate::model::ids::{DocumentId, FamilyId};
use crate::store::catalog::{Claim, Intent, NewReading};
use crate::store::warehouse::{Purpose, Warehouse};
use crate::store::{self, StoreError};

/// Opening the file costs far more than a document's rows, so a hold waits for company. It waits
/// this many times as long as the last hold took, which keeps the warehouse mostly free.
const LINGER_FACTOR: u32 = 4;
const LINGER: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(200)..=Duration::from_secs(2);
/// The pause after 30 s of waiting, which lets readers through the turnstile.
const BACK_OFF: Duration = Duration::from_millis(250);

/// A document that has been read.
#[derive(Debug)]
pub struct Ready {
    pub claim: Claim,
    pub new: NewReading,
    pub _done: oneshot::Sender<()>,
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
        load(context, &batch).await?;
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
async fn load(context: &Context, batch: &[Ready]) -> Result<()> {
    let (kb, mut batches) = (&context.kb, vec![batch]);
    while let Some(batch) = batches.pop() {
        let (stage, subject) = match batch {
            [] => ("reconcile", "comments, views and removals".to_owned()),
            [only] => ("load", only.claim.name.clone()),
            [first, rest @ ..] => ("load", format!("{} and {} more", first.claim.name, rest.len())),
        };
        let purpose = Purpose::new(stage, subject, &context.shutdown);
        let written = loop {
            match write(kb, &purpose, batch) {
                Err(StoreError::Busy { .. }) => tokio::time::sleep(BACK_OFF).await,
                written => break written,
            }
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

/// One write hold.
pub fn write(kb: &Kb, purpose: &Purpose, batch: &[Ready]) -> store::Result<()> {
    let contributions: Vec<Vec<Family>> = batch
        .iter()
        .map(|Ready { claim, new, .. }| {
            Family::of_document(&claim.document, &new.reading.tables, new.reading.kind)
        })
        .collect();
    if !batch.is_empty() {
        kb.kept.sync()?;
    }
    let (chores, intent, annotated) = kb.gatekeeper.hold(Mode::Write, purpose, |warehouse| {
        let chores = upkeep::publish(kb, warehouse)?;
        upkeep::recount(kb, warehouse)?;
        let intent = append(kb, warehouse, batch, &contributions)?;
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
    chores.map_or(Ok(()), |chores| {
        kb.catalog.write(|tx| originals::sweep(kb, tx).and_then(|()| tx.caught_up(chores)))
    })
}

/// Loads the documents whose claims still stand. Returns the intent, for the catalog to take on
/// once the hold is over.
fn append(
    kb: &Kb,
    warehouse: &Warehouse,
    batch: &[Ready],
    contributions: &[Vec<Family>],
) -> store::Result<Option<(i64, Intent)>> {
    if batch.is_empty() {
        return Ok(None);
    }
    let (readings, known, intent) = kb.catalog.write_durably(|tx| -> store::Result<_> {
        let (mut ready, mut brought) = (Vec::new(), Vec::new());
        for (Ready { claim, new, .. }, families) in batch.iter().zip(contributions) {
            if tx.holds(claim)? {
                ready.push((claim, new));
                brought.push((&claim.document, families));
            }
        }
        let intent = Intent { families: merge(brought.into_iter()), ..tx.plan_loads(&ready)? };
        let known = tx.known_among(intent.families.iter().map(|(family, _)| &family.id))?;
        let readings: Vec<_> = ready.iter().map(|(_, new)| &new.reading).collect();
        Ok((readings, known, tx.intend(intent)?))
    })?;
    if let Some((id, intent)) = &intent {
        failpoint::reach("intent", "load");
        warehouse.load(*id, intent, &readings, &known)?;
        failpoint::reach("commit", "");
    }
    Ok(intent)
}

/// What a batch adds to each family, and the first of its documents to bring each.
fn merge<'a>(
    documents: impl Iterator<Item = (&'a DocumentId, &'a Vec<Family>)>,
) -> Vec<(Family, DocumentId)> {
    let mut merged: BTreeMap<&FamilyId, (Family, DocumentId)> = BTreeMap::new();
    for (document, families) in documents {
        for family in families {
            merged
                .entry(&family.id)
                .and_modify(|(sum, _)| sum.merge(family))
                .or_insert_with(|| (family.clone(), document.clone()));
        }
    }
    merged.into_values().collect()
}
