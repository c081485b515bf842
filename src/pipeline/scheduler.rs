//! Decides when a round runs: when the catalog has unmodelled input, a trailing round is owed, or
//! someone asks. While documents are still landing, it waits out the debounce first, and an LLM's
//! descriptions it always waits for.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use chrono::Utc;
use color_eyre::eyre::Result;

use super::context::Context;
use super::round;
use crate::coord::lease;
use crate::model::activity::{LeaseState, Outcome, elapsed};
use crate::store::presence::Census;

/// A failed or cancelled round is tried again after this long, or sooner on new input.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Several processes see the same round fall due. The one that owes it, or started its debounce,
/// gets this long to start it; if they raced, each loser would flag a needless rerun.
const HEAD_START: Duration = Duration::from_secs(1);

/// Each round models a draft afresh. With so many families that is slow, so while documents are
/// still landing it waits this long, which is short of an alert.
const LARGE_DRAFT: usize = 500;
const LARGE_DRAFT_DELAY: Duration = Duration::from_secs(90);

#[derive(Default)]
struct Scheduler {
    /// This process owes a trailing round.
    trailing: bool,
    failed_at: Option<Instant>,
    spell: Spell,
}

/// What has happened since a round fell due.
#[derive(Default)]
struct Spell {
    debounced: bool,
    /// This process started the debounce.
    leads: bool,
    /// Its own try was skipped, so the holder owes the round.
    flagged: bool,
    ready_since: Option<Instant>,
}

pub async fn run(context: &Arc<Context>) -> Result<()> {
    let (mut scheduler, mut bell) = (Scheduler::default(), context.bell.listen());
    loop {
        if !context.round_asked.swap(false, Ordering::SeqCst) && !scheduler.is_time(context)? {
            bell.wait().await;
            continue;
        }
        let finished = round::run(context, scheduler.trailing).await?;
        scheduler.trailing = finished.rerun;
        scheduler.spell = Spell {
            flagged: finished.end.outcome == Outcome::SkippedAlreadyRunning,
            ..Spell::default()
        };
    }
}

impl Scheduler {
    fn is_time(&mut self, context: &Context) -> Result<bool> {
        let kb = &context.kb;
        let (counters, running, thinking, landing, families) = kb.catalog.read(|tx| {
            let counters = tx.counters()?;
            let thinking = tx.undescribed()?.iter().any(|family| family.error.is_none());
            let landing =
                !tx.pending_documents()?.is_empty() || counters.chores > counters.chores_done;
            Ok((counters, tx.running_round_input()?, thinking, landing, tx.family_count()?))
        })?;
        let idle = !thinking && !landing;
        let failed = counters.failed_input == Some(counters.input);
        self.failed_at = failed.then(|| self.failed_at.unwrap_or_else(Instant::now));
        if self.failed_at.is_some_and(|since| since.elapsed() >= RETRY_AFTER) {
            kb.catalog.write(|tx| tx.resume())?;
            context.bell.ring();
        }
        if !self.trailing && (failed || counters.input == counters.modelled) {
            self.spell = Spell::default();
            return Ok(false);
        }

        let (lease, spell) = (kb.leases.state()?, &mut self.spell);
        if !idle && !spell.debounced {
            (spell.debounced, spell.leads) = (true, lease.debounce.is_none());
            kb.leases.debounce()?;
            return Ok(false);
        }
        let in_hand =
            (spell.flagged || running >= Some(counters.input)) && is_held(context, &lease)?;
        let is_large_draft = counters.draft && families >= LARGE_DRAFT;
        let is_early = |since| is_large_draft && elapsed(since, Utc::now()) < LARGE_DRAFT_DELAY;
        if in_hand
            || thinking && context.advisors.llm.is_some()
            || !idle && (lease.debounce.is_some() || counters.behind_since.is_some_and(is_early))
        {
            spell.ready_since = None;
            return Ok(false);
        }
        let follows = !self.trailing && (spell.flagged || !spell.leads && lease.debounce.is_some());
        Ok(!follows || spell.ready_since.get_or_insert_with(Instant::now).elapsed() >= HEAD_START)
    }
}

/// Whether the lease has a holder that a new round would not replace.
fn is_held(context: &Context, lease: &LeaseState) -> Result<bool> {
    let Some(holder) = &lease.holder else { return Ok(false) };
    Ok(match lease::process_of(&holder.token) {
        Some(process) => {
            holder.heartbeat && Census::take(&context.kb.config.kb_folder())?.has(process)
        }
        None => true,
    })
}
