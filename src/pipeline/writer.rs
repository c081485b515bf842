//! The stage that gathers documents into batches, and takes a write hold for each.

use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use tokio::sync::mpsc;

use super::portions::{self};
use super::shared::Shared;
use super::staging::{self};
use super::write_hold::{Ready, RowsAre, patiently, write_with};
use super::{Kb, originals};
use crate::store::warehouse::{HoldStage, Purpose};
use crate::store::{self, StoreError};

/// Opening the file costs far more than a document's rows, so a hold waits for company. It waits
/// this many times as long as the last hold took, which keeps the warehouse mostly free.
const LINGER_FACTOR: u32 = 4;
const LINGER: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(200)..=Duration::from_secs(10);

pub async fn run(shared: &Arc<Shared>, inbox: &mut mpsc::UnboundedReceiver<Ready>) -> Result<()> {
    shared.kb.gatekeeper.prepare()?;
    let (mut changes, mut linger) = (shared.notifier.listen(), *LINGER.start());
    loop {
        let mut batch = Vec::new();
        tokio::select! {
            Some(first) = inbox.recv() => {
                let _ = tokio::time::timeout(linger, shared.reading.none()).await;
                batch.push(first);
                batch.extend(std::iter::from_fn(|| inbox.try_recv().ok()));
            }
            () = changes.wait() => if !upkeep_is_due(&shared.kb)? { continue },
        }
        let started = Instant::now();
        load(shared, &batch)?;
        linger = (started.elapsed() * LINGER_FACTOR).clamp(*LINGER.start(), *LINGER.end());
        drop(batch);
        shared.notifier.notify();
    }
}

/// While a round is due or running, its publish will do the upkeep in the same hold.
fn upkeep_is_due(kb: &Kb) -> store::Result<bool> {
    kb.catalog.read(|tx| {
        let counters = tx.counters()?;
        let publishing = tx.running_round_input()?.is_some();
        Ok(counters.has_chores()
            || !publishing
                && (tx.warehouse_is_behind()?
                    || !counters.round_is_due() && tx.has_unannotated()?))
    })
}

/// A lock never fails a document. A batch that the warehouse refuses is halved until the document
/// at fault fails alone.
fn load(shared: &Shared, batch: &[Ready]) -> Result<()> {
    let (kb, mut batches) = (&shared.kb, vec![batch]);
    while let Some(batch) = batches.pop() {
        let (stage, subject) = match batch {
            [] => (HoldStage::Reconcile, "comments, views and removals".to_owned()),
            [only] => (HoldStage::Load, only.claim.name.clone()),
            [first, rest @ ..] => {
                (HoldStage::Load, format!("{} and {} more", first.claim.name, rest.len()))
            }
        };
        let purpose = Purpose::new(stage, &subject, &shared.shutdown);
        let written = match portions::fit_one(batch.iter().flat_map(|one| &one.new.reading.tables))
        {
            true => patiently(|| write_with(kb, &purpose, batch, RowsAre::AtHand)).map(drop),
            false => staging::load(kb, &subject, batch, &shared.shutdown),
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
