//! One round under the lease: taking that, watching for a cancel, and recording the outcome.

mod input;
mod phases;
mod values;

use std::sync::Arc;
use std::time::Duration;

use color_eyre::eyre::{Report, Result};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use self::phases::Stopped;
use super::mint::MintError;
use super::shared::Shared;
use crate::advisor::AdvisorError;
use crate::coord::lease::{self, Lease};
use crate::model::activity::{FaultSource, RoundOutcome, Severity};
use crate::model::ids::RoundId;
use crate::store::StoreError;
use crate::store::catalog::{Epoch, InputCount, RoundEnd, Tx};
use crate::store::presence::LiveProcesses;
use crate::vocabulary::{Pack, Vocabulary};

const CANCEL_POLL: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub struct FinishedRound {
    pub end: RoundEnd,
    /// Another round was skipped meanwhile, so one trailing round is owed.
    pub rerun: bool,
}

struct RunningRound<'a> {
    shared: &'a Shared,
    id: RoundId,
    epoch: Epoch,
    lease: &'a Lease,
    cancel: &'a CancellationToken,
}

/// The error is for a lease or catalog that cannot be reached; a round's own failure is its outcome.
pub async fn run(shared: &Arc<Shared>, trailing: bool) -> Result<FinishedRound> {
    // Matching and the gate are long stretches of plain computation, so a round has its own thread.
    let (shared, counted) = (Arc::clone(shared), shared.rounds.enter());
    tokio::task::spawn_blocking(move || {
        let _counted = counted;
        let round = || Handle::current().block_on(under_lease(&shared, trailing));
        // A pack with a mistake is refused where documents are read, and must not stop modelling too.
        let packs = shared.kb.config.packs().unwrap_or_default();
        match &packs.0.iter().filter_map(|text| Pack::parse(text).ok()).collect::<Vec<_>>()[..] {
            [] => round(),
            added => Vocabulary::with(added).apply(round),
        }
    })
    .await?
}

async fn under_lease(shared: &Arc<Shared>, trailing: bool) -> Result<FinishedRound> {
    let (kb, advisor) = (&shared.kb, shared.advisors.advisor.name());
    evict_dead_holder(shared)?;
    let lease = Lease::acquire(&kb.leases, kb.presence.token())?;
    let Some(lease) = lease else {
        let end = kb.catalog.write(|tx| {
            let id = tx.start_round(kb.presence.token(), &advisor, trailing)?;
            finish(tx, id, RoundOutcome::SkippedAlreadyRunning, None)
        })?;
        return Ok(FinishedRound { end, rerun: false });
    };
    let (id, epoch, input) = kb.catalog.write(|tx| {
        Ok((
            tx.start_round(kb.presence.token(), &advisor, trailing)?,
            tx.raise_epoch()?,
            tx.counters()?.input,
        ))
    })?;

    let cancel = shared.shutdown.child_token();
    let _stop_watching = cancel.clone().drop_guard();
    tokio::spawn(watch_for_cancel(Arc::clone(shared), id, cancel.clone()));
    let round = RunningRound { shared, id, epoch, lease: &lease, cancel: &cancel };
    let result = cancel
        .run_until_cancelled(round.phases())
        .await
        .unwrap_or_else(|| Err(Stopped::Cancelled.into()));

    let end = kb.catalog.write(|tx| match &result {
        Ok(outcome) => finish(tx, id, *outcome, None),
        Err(error) => record_failure(tx, id, input, error, shared.shutdown.is_cancelled()),
    })?;
    // If Redis is away, the heartbeat lapses; the catalog still knows whether a round is due.
    let rerun = lease.release().unwrap_or(false);
    shared.notifier.notify();
    Ok(FinishedRound { end, rerun })
}

/// A holder on this machine is known to be dead at once, without waiting for its heartbeat to lapse.
fn evict_dead_holder(shared: &Shared) -> Result<()> {
    let kb = &shared.kb;
    if let Some(holder) = kb.leases.state()?.holder
        && let Some(process) = lease::process_of(&holder.token)
        && !LiveProcesses::list(&kb.config.kb_folder())?.has(process)
    {
        kb.leases.release(&holder.token)?;
        kb.log(
            Severity::Warning,
            "recovery",
            &format!("took the lease from the dead process {process}"),
        )?;
    }
    Ok(())
}

async fn watch_for_cancel(shared: Arc<Shared>, round: RoundId, cancel: CancellationToken) {
    while cancel.run_until_cancelled(tokio::time::sleep(CANCEL_POLL)).await.is_some() {
        if shared.kb.catalog.read(|tx| tx.cancel_requested(round)).unwrap_or(false) {
            cancel.cancel();
        }
    }
}

fn record_failure(
    tx: &Tx<'_>,
    id: RoundId,
    input: InputCount,
    error: &Report,
    shutting_down: bool,
) -> Result<RoundEnd, StoreError> {
    let cancelled = matches!(error.downcast_ref(), Some(Stopped::Cancelled))
        || matches!(error.downcast_ref(), Some(StoreError::Cancelled));
    // Whoever has the lease now, or the next process, takes up the input at once.
    let passes_on = shutting_down
        || matches!(error.downcast_ref(), Some(Stopped::LeaseLost))
        || matches!(error.downcast_ref(), Some(MintError::Fenced))
        || error.is::<crate::coord::CoordError>();
    if !passes_on {
        tx.give_up_on(input)?;
    }
    if error.is::<AdvisorError>() {
        tx.raise_fault(FaultSource::Llm, &error.to_string())?;
    }
    finish(
        tx,
        id,
        if cancelled { RoundOutcome::Cancelled } else { RoundOutcome::Failed },
        Some(error.to_string()),
    )
}

fn finish(
    tx: &Tx<'_>,
    id: RoundId,
    outcome: RoundOutcome,
    error: Option<String>,
) -> Result<RoundEnd, StoreError> {
    let version = tx.counters()?.version;
    let (level, said) = match (outcome, &error) {
        (RoundOutcome::Minted, _) => (Severity::Info, format!("minted version {version}")),
        (RoundOutcome::SkippedAlreadyRunning, _) => {
            (Severity::Warning, "skipped: one is running; rerun flagged".to_owned())
        }
        (RoundOutcome::Failed, Some(error)) => (Severity::Error, format!("failed: {error}")),
        (outcome, _) => (Severity::Info, outcome.word().to_owned()),
    };
    tx.log(level, "round", &format!("round {id} {said}"))?;
    let end = RoundEnd { outcome, version, error };
    tx.end_round(id, &end).map(|()| end)
}
