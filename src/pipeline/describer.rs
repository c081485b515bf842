//! The describe stage: novel families are read in one short hold, and described with the
//! warehouse closed. The comments follow in the next write hold.

use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use itertools::Itertools;
use tokio::task::JoinSet;

use super::concerns;
use super::jobs::{self, CALLS_PER_JOB, DescribeJob, DescribeResult, FAMILIES_PER_CALL, JobKind};
use super::shared::Shared;
use super::wire::{decode, encode};
use crate::coord::queue::{JobLane, JobProgress};
use crate::model::activity::FaultSource;
use crate::model::concern::Raised;
use crate::model::description::{Account, Described};
use crate::model::forecast;
use crate::model::ids::DocumentId;
use crate::model::snapshot::Snapshot;
use crate::model::words::count;
use crate::store::catalog::Undescribed;
use crate::store::warehouse::{HoldStage, Purpose};

/// While documents are still landing, their novel families gather for this long to share a hold.
const GATHER: Duration = Duration::from_secs(1);
/// For an LLM they share a call too, so they wait longer unless there are enough for one.
const GATHER_FOR_LLM: Duration = Duration::from_secs(20);
/// Keeps a snapshot's hold short when thousands of families arrive at once.
pub const FAMILIES_PER_HOLD: usize = 500;

/// What was made of one family.
struct DescribedFamily {
    snapshot: Snapshot,
    described: DescribeResult,
    concerns: Vec<(DocumentId, Raised)>,
}

pub async fn run(shared: &Arc<Shared>) -> Result<()> {
    let Shared { kb, notifier, .. } = &**shared;
    let (mut changes, mut jobs, mut last) =
        (notifier.listen(), JoinSet::<Result<Vec<DescribedFamily>>>::new(), Instant::now());
    // Claims of an earlier run of this loop, whose jobs ended with it.
    kb.catalog.write(|tx| tx.release_families(kb.presence.token()))?;
    let mut finished = Vec::new();
    loop {
        while let Some(ended) = jobs.try_join_next() {
            finished.extend(ended??);
        }
        if !finished.is_empty() {
            record(shared, std::mem::take(&mut finished))?;
        }
        let (free, landing) = kb.catalog.read(|tx| {
            let is_free = |family: &&Undescribed| family.claim.is_none() && family.error.is_none();
            let free = tx.undescribed()?.iter().filter(is_free).count();
            Ok((free, free > 0 && !tx.claims(kb.presence.token(), 1)?.is_empty()))
        })?;
        let is_few_for_llm = shared.advisors.llm.is_some() && free < FAMILIES_PER_CALL;
        let gather = if is_few_for_llm { GATHER_FOR_LLM } else { GATHER };
        if free > 0 && (!landing || last.elapsed() >= gather) {
            for claimed in kb
                .catalog
                .write(|tx| tx.claim_families(kb.presence.token()))?
                .chunks(FAMILIES_PER_HOLD)
            {
                let snapshots = snapshot(shared, claimed)?.into_iter();
                for some in &snapshots.chunks(FAMILIES_PER_CALL * CALLS_PER_JOB) {
                    jobs.spawn(describe(Arc::clone(shared), some.collect()));
                }
            }
            last = Instant::now();
        }
        tokio::select! {
            Some(ended) = jobs.join_next() => finished.extend(ended??),
            () = changes.wait() => {}
        }
    }
}

/// One snapshot for each family, in order.
fn snapshot(shared: &Shared, claimed: &[Undescribed]) -> Result<Vec<Snapshot>> {
    let kb = &shared.kb;
    let families =
        kb.catalog.read(|tx| tx.families_among(claimed.iter().map(|family| &family.family)))?;
    let last = kb.catalog.read(|tx| tx.counters())?.last_load;
    let purpose = Purpose::new(
        HoldStage::Snapshot,
        count(claimed.len(), "new family", "new families"),
        &shared.shutdown,
    );
    Ok(kb.gatekeeper.read_patiently(&purpose, |warehouse| {
        let in_order = claimed.iter().filter_map(|family| families.get(&family.family));
        in_order.map(|family| warehouse.snapshot(family.clone(), last)).collect()
    })?)
}

async fn describe(shared: Arc<Shared>, snapshots: Vec<Snapshot>) -> Result<Vec<DescribedFamily>> {
    let advisor = shared.advisors.advisor.name();
    let asked = DescribeJob { snapshots, fanout: shared.kb.config.fanout };
    let mut job = jobs::header(JobKind::Describe, &advisor);
    job.extend(encode(&asked));
    let answer = shared.submit(JobLane::Describe, &job, &JobProgress::default()).await?;
    let answers: Vec<DescribeResult> = answer
        .and_then(|answer| decode(&answer))
        .unwrap_or_else(|cause| vec![Err(cause); asked.snapshots.len()]);

    let mut all = Vec::new();
    for (snapshot, described) in asked.snapshots.into_iter().zip(answers) {
        let mut concerns = Vec::new();
        for concern in described.iter().flat_map(|account| &account.concerns) {
            concerns.extend(concerns::locate(&shared.kb, &snapshot.family.id, concern).await?);
        }
        all.push(DescribedFamily { snapshot, described, concerns });
    }
    Ok(all)
}

/// Many jobs end at once, and share one transaction.
fn record(shared: &Shared, all: Vec<DescribedFamily>) -> Result<()> {
    let advisor = shared.advisors.advisor.name();
    shared.kb.catalog.write(|tx| {
        for DescribedFamily { snapshot, described, concerns } in all {
            match described {
                Ok(Account { description, .. }) => {
                    let described = Described {
                        forecast: forecast::assess(&snapshot, &description),
                        description,
                        advisor: advisor.clone(),
                    };
                    tx.save_description(&snapshot.family.id, &described, &snapshot.rows)?;
                    tx.raise_concerns(&snapshot.family.id, &concerns)?;
                }
                Err(cause) => {
                    tx.fail_description(&snapshot.family.id, &cause)?;
                    tx.raise_fault(FaultSource::Llm, &cause)?;
                }
            }
        }
        Ok(())
    })?;
    shared.notifier.notify();
    Ok(())
}
