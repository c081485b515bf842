//! Every write to the warehouse. Whatever a hold is for, it also repairs what a crash left, takes
//! out removed documents, applies new comments and publishes the active version.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use tokio::sync::{mpsc, oneshot};

use super::Kb;
use super::context::Context;
use crate::child::failpoint;
use crate::model::activity::{FaultSource, Level, Mode};
use crate::model::family::Family;
use crate::model::ids::{DocumentId, FamilyId, Version};
use crate::model::table::Reading;
use crate::store::catalog::{Claim, Intent};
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
    pub reading: Reading,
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
        load(context, &mut batch).await?;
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

/// A lock never fails a document, and a document that the warehouse refuses fails alone.
async fn load(context: &Context, batch: &mut Vec<Ready>) -> Result<()> {
    let purpose = match batch.as_slice() {
        [] => Purpose::new("reconcile", "comments, views and removals", &context.shutdown),
        [only] => Purpose::new("load", &only.claim.name, &context.shutdown),
        [first, rest @ ..] => Purpose::new(
            "load",
            format!("{} and {} more", first.claim.name, rest.len()),
            &context.shutdown,
        ),
    };
    loop {
        match write(&context.kb, &purpose, batch) {
            Err(StoreError::Busy { .. }) => tokio::time::sleep(BACK_OFF).await,
            Err(error @ StoreError::Rejected { position, .. }) => {
                let Ready { claim, .. } = batch.remove(position);
                context.kb.catalog.write(|tx| {
                    tx.fail(&claim, &error.to_string())?;
                    tx.log(Level::Error, "document", &format!("{}: {error}", claim.name))
                })?;
            }
            result => return Ok(result?),
        }
    }
}

/// One write hold.
pub fn write(kb: &Kb, purpose: &Purpose, batch: &[Ready]) -> store::Result<()> {
    let contributions: Vec<Vec<Family>> = batch
        .iter()
        .map(|ready| Family::of_document(&ready.reading.tables, ready.reading.kind))
        .collect();
    let written = kb
        .gatekeeper
        .hold(Mode::Write, purpose, |warehouse| in_hold(kb, warehouse, batch, &contributions))?;
    kb.catalog.write(|tx| {
        written.intent.iter().try_for_each(|(id, intent)| tx.complete(*id, intent))?;
        written.annotated.iter().try_for_each(|family| tx.mark_annotated(family))?;
        tx.caught_up(written.chores, written.published)?;
        tx.clear_fault(FaultSource::Warehouse)
    })
}

/// What the catalog is told once the hold is over.
struct Written {
    intent: Option<(i64, Intent)>,
    annotated: Vec<FamilyId>,
    chores: i64,
    published: Version,
}

fn in_hold(
    kb: &Kb,
    warehouse: &Warehouse,
    batch: &[Ready],
    contributions: &[Vec<Family>],
) -> store::Result<Written> {
    let stamp = warehouse.stamp()?;
    let (counters, stale) = kb.catalog.write(|tx| {
        if stamp.kb_id != tx.counters()?.id || !tx.intent_range()?.contains(&stamp.applied) {
            return Err(StoreError::Mismatched(kb.gatekeeper.file().to_owned()));
        }
        tx.resolve_intents(stamp.applied)?;
        Ok((tx.counters()?, tx.stale_families()?))
    })?;
    for mut family in stale {
        let sample_rows = warehouse.recount(&mut family)?;
        kb.catalog.write(|tx| tx.refresh_family(family, &sample_rows))?;
    }

    let (standing, intent) = kb.catalog.write_durably(|tx| -> store::Result<_> {
        let mut standing = Vec::new();
        for (position, ready) in batch.iter().enumerate() {
            standing.extend(tx.holds(&ready.claim)?.then_some(position));
        }
        let ready: Vec<_> = standing
            .iter()
            .map(|&position| (&batch[position].claim, &batch[position].reading))
            .collect();
        let families = merge(
            standing
                .iter()
                .map(|&position| (&batch[position].claim.document, &contributions[position])),
        );
        let intent = Intent { families, ..tx.plan(&ready)? };
        let id = if intent.is_empty() { None } else { Some(tx.intend(&intent)?) };
        Ok((standing, id.map(|id| (id, intent))))
    })?;
    failpoint::reach("intent", "");

    if let Some((id, intent)) = &intent {
        let readings: Vec<&Reading> =
            standing.iter().map(|&position| &batch[position].reading).collect();
        let brought = intent.families.iter().map(|(family, _)| &family.id);
        let known = kb.catalog.read(|tx| tx.known_among(brought))?;
        warehouse.apply(*id, intent, &readings, &known).map_err(|error| match error {
            StoreError::Rejected { position, cause } => {
                StoreError::Rejected { position: standing[position], cause }
            }
            other => other,
        })?;
        failpoint::reach("commit", "");
    }

    let (unannotated, active) = kb.catalog.read(|tx| {
        let outdated = tx.counters()?.version != stamp.version.min(counters.published)
            || stamp.ontology.is_empty() && stamp.version.0 > 0;
        Ok((tx.unannotated()?, if outdated { Some(tx.active()?) } else { None }))
    })?;
    let mut uncommented = warehouse.annotate(&unannotated)?;
    if let Some(active) = &active {
        let troubles = warehouse.publish(active, || Ok(()))?;
        failpoint::reach("publish", "");
        kb.catalog.write(|tx| match troubles.is_empty() {
            true => tx.clear_fault(FaultSource::View),
            false => tx.raise_fault(FaultSource::View, &troubles.join("; ")),
        })?;
        uncommented = warehouse.annotate_views(&active.ontology)?.or(uncommented);
    }
    if let Some(cause) = uncommented {
        let message = format!("some comments were left out: {cause}");
        kb.catalog.write(|tx| tx.log(Level::Warning, "comments", &message))?;
    }
    warehouse.checkpoint()?;
    failpoint::reach("checkpoint", "");

    Ok(Written {
        intent,
        annotated: unannotated.into_iter().map(|family| family.id).collect(),
        chores: counters.chores,
        published: active.map_or(stamp.version, |active| active.version),
    })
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
