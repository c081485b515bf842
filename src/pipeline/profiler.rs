//! Snapshot, then think: novel families are read in one short hold, and described with the
//! warehouse closed. The comments follow in the next write hold.

use std::sync::Arc;
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use itertools::Itertools;
use tokio::task::JoinSet;

use super::context::Context;
use super::jobs::{self, Described, Kind, Think};
use super::reader::{decode, encode};
use crate::coord::queue::{Lane, Progress};
use crate::model::activity::FaultSource;
use crate::model::forecast;
use crate::model::profile::{Profile, Snapshot};
use crate::model::words::count;
use crate::store::catalog::Undescribed;
use crate::store::warehouse::Purpose;

/// While documents are still landing, their novel families gather for this long to share a hold.
const GATHER: Duration = Duration::from_secs(1);
/// Keeps a snapshot's hold short when thousands of families arrive at once.
const FAMILIES_PER_HOLD: usize = 500;

/// What one job made of each of its families.
type Thought = Vec<(Snapshot, Described)>;

pub async fn run(context: &Arc<Context>) -> Result<()> {
    let Context { kb, bell, .. } = &**context;
    let (mut bell, mut thinking, mut last) =
        (bell.listen(), JoinSet::<Result<Thought>>::new(), Instant::now());
    // Claims of an earlier run of this loop, whose jobs ended with it.
    kb.catalog.write(|tx| tx.release_families(kb.presence.token()))?;
    let mut finished = Vec::new();
    loop {
        while let Some(thought) = thinking.try_join_next() {
            finished.push(thought??);
        }
        if !finished.is_empty() {
            record(context, std::mem::take(&mut finished))?;
        }
        let (free, landing) = kb.catalog.read(|tx| {
            let free = tx
                .undescribed()?
                .iter()
                .any(|family| family.claim.is_none() && family.error.is_none());
            Ok((free, free && !tx.claims(kb.presence.token(), 1)?.is_empty()))
        })?;
        if free && (!landing || last.elapsed() >= GATHER) {
            for claimed in kb
                .catalog
                .write(|tx| tx.claim_families(kb.presence.token()))?
                .chunks(FAMILIES_PER_HOLD)
            {
                let documents = claimed.iter().map(|family| &family.document);
                for (_, snapshots) in documents.zip(snapshot(context, claimed)?).into_group_map() {
                    thinking.spawn(think(Arc::clone(context), snapshots));
                }
            }
            last = Instant::now();
        }
        tokio::select! {
            Some(thought) = thinking.join_next() => finished.push(thought??),
            () = bell.wait() => {}
        }
    }
}

/// One snapshot for each family, in order.
fn snapshot(context: &Context, claimed: &[Undescribed]) -> Result<Vec<Snapshot>> {
    let kb = &context.kb;
    let families =
        kb.catalog.read(|tx| tx.families_among(claimed.iter().map(|family| &family.family)))?;
    let last = kb.catalog.read(|tx| tx.counters())?.last_load;
    let purpose = Purpose::new(
        "snapshot",
        count(claimed.len(), "novel family", "novel families"),
        &context.shutdown,
    );
    Ok(kb.gatekeeper.read_patiently(&purpose, |warehouse| {
        let in_order = claimed.iter().filter_map(|family| families.get(&family.family));
        in_order.map(|family| warehouse.snapshot(family.clone(), last)).collect()
    })?)
}

/// One document's job.
async fn think(context: Arc<Context>, snapshots: Vec<Snapshot>) -> Result<Thought> {
    let advisor = context.advisors.advisor.name();
    let think = Think { snapshots, fanout: context.kb.config.fanout };
    let mut job = jobs::header(Kind::Think, &advisor);
    job.extend(encode(&think));
    let answer = context.submit(Lane::Think, &job, &Progress::default()).await?;
    let answers: Vec<Described> = answer
        .and_then(|answer| decode(&answer))
        .unwrap_or_else(|cause| vec![Err(cause); think.snapshots.len()]);

    Ok(think.snapshots.into_iter().zip(answers).collect())
}

/// Many jobs end at once, and share one transaction.
fn record(context: &Context, thoughts: Vec<Thought>) -> Result<()> {
    let advisor = context.advisors.advisor.name();
    context.kb.catalog.write(|tx| {
        for (snapshot, described) in thoughts.into_iter().flatten() {
            match described {
                Ok(description) => {
                    let profile = Profile {
                        forecast: forecast::assess(&snapshot, &description),
                        description,
                        advisor: advisor.clone(),
                    };
                    tx.save_profile(&snapshot.family.id, &profile, &snapshot.rows)?;
                }
                Err(cause) => {
                    tx.fail_profile(&snapshot.family.id, &cause)?;
                    tx.raise_fault(FaultSource::Llm, &cause)?;
                }
            }
        }
        Ok(())
    })?;
    context.bell.ring();
    Ok(())
}
