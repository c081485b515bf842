//! The stage that starts rounds. It looks at the catalog and the lease, and does as [`Scheduler`] decides.

mod plan;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use chrono::Utc;
use color_eyre::eyre::Result;

use self::plan::{LeaseView, NextMove, Scheduler, Situation};
use super::round;
use super::shared::Shared;
use crate::coord::lease;
use crate::model::activity::{RoundOutcome, elapsed};
use crate::store::presence::LiveProcesses;

pub async fn run(shared: &Arc<Shared>) -> Result<()> {
    let (mut plan, mut changes) = (Scheduler::default(), shared.notifier.listen());
    loop {
        let next = match shared.round_asked.swap(false, Ordering::SeqCst) {
            true => NextMove::Start,
            false => plan.decide(&look(shared, &plan)?, Instant::now()),
        };
        match next {
            NextMove::Wait => changes.wait().await,
            NextMove::Debounce => {
                shared.kb.leases.debounce()?;
                changes.wait().await;
            }
            NextMove::Resume => {
                shared.kb.catalog.write(|tx| tx.resume())?;
                shared.notifier.notify();
            }
            NextMove::Start => {
                let finished = round::run(shared, plan.owes_trailing()).await?;
                let was_skipped = finished.end.outcome == RoundOutcome::SkippedAlreadyRunning;
                plan.round_ended(was_skipped, finished.rerun);
            }
        }
    }
}

fn look(shared: &Shared, plan: &Scheduler) -> Result<Situation> {
    let mut situation = shared.kb.catalog.read(|tx| {
        let counters = tx.counters()?;
        Ok(Situation {
            running: tx.running_round_input()?,
            landing: !tx.pending_documents()?.is_empty() || counters.has_chores(),
            describing: tx.undescribed()?.iter().any(|family| family.error.is_none()),
            needs_descriptions: shared.advisors.llm.is_some(),
            families: tx.family_count()?,
            behind_for: counters.behind_since.map(|since| elapsed(since, Utc::now())),
            lease: LeaseView::default(),
            counters,
        })
    })?;
    // An idle process leaves Redis alone.
    if plan.wants_round(&situation.counters) {
        situation.lease = look_at_lease(shared)?;
    }
    Ok(situation)
}

fn look_at_lease(shared: &Shared) -> Result<LeaseView> {
    let (kb, lease) = (&shared.kb, shared.kb.leases.state()?);
    let held = match &lease.holder {
        None => false,
        Some(holder) => match lease::process_of(&holder.token) {
            Some(process) => {
                holder.heartbeat && LiveProcesses::list(&kb.config.kb_folder())?.has(process)
            }
            None => true,
        },
    };
    Ok(LeaseView { held, debouncing: lease.debounce.is_some() })
}
