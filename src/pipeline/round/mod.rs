//! One round, under the lease: match, propose, gate, mint and publish.

mod input;
mod values;

use std::sync::Arc;
use std::time::Duration;

use color_eyre::eyre::{Report, Result, bail};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use self::input::Input;
use self::values::Reworded;
use super::context::Context;
use super::mint::{self, MintError, Next, Summary, mint};
use super::{takeover, write_hold};
use crate::advisor::{AdvisorError, CostedProposal, follow_leads, keep_apart};
use crate::child::failpoint;
use crate::coord::lease::{self, Lease};
use crate::model::activity::{FaultSource, Level, Outcome, Phase};
use crate::model::gate::{self, Gated};
use crate::model::ids::RoundId;
use crate::model::matches::{Match, Verdict};
use crate::model::ontology::{Ontology, Placement};
use crate::model::proposal::{Brief, Proposal};
use crate::model::review::Item;
use crate::store::StoreError;
use crate::store::catalog::{Epoch, InputCount, RoundEnd, Tx};
use crate::store::presence::Census;
use crate::store::warehouse::Purpose;
use crate::vocabulary::{Pack, Vocabulary};

const CANCEL_POLL: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub struct Finished {
    pub end: RoundEnd,
    /// Another round was skipped meanwhile, so one trailing round is owed.
    pub rerun: bool,
}

#[derive(Debug, thiserror::Error)]
enum Stopped {
    #[error("the round was cancelled")]
    Cancelled,
    #[error("the round lost its lease")]
    LeaseLost,
}

/// The error is for a lease or catalog that cannot be reached; a round's own failure is its outcome.
pub async fn run(context: &Arc<Context>, trailing: bool) -> Result<Finished> {
    // Matching and the gate are long stretches of plain computation, so a round has its own thread.
    let (context, counted) = (Arc::clone(context), context.rounds.enter());
    tokio::task::spawn_blocking(move || {
        let _counted = counted;
        let round = || Handle::current().block_on(under_lease(&context, trailing));
        // A pack with a mistake is refused where documents are read, and must not stop modelling too.
        let packs = context.kb.config.packs().unwrap_or_default();
        match &packs.0.iter().filter_map(|text| Pack::parse(text).ok()).collect::<Vec<_>>()[..] {
            [] => round(),
            added => Vocabulary::with(added).apply(round),
        }
    })
    .await?
}

async fn under_lease(context: &Arc<Context>, trailing: bool) -> Result<Finished> {
    let (kb, advisor) = (&context.kb, context.advisors.advisor.name());
    evict_dead_holder(context)?;
    let lease = Lease::acquire(&kb.leases, kb.presence.token())?;
    let Some(lease) = lease else {
        let end = kb.catalog.write(|tx| {
            let id = tx.start_round(kb.presence.token(), &advisor, trailing)?;
            finish(tx, id, Outcome::SkippedAlreadyRunning, None)
        })?;
        return Ok(Finished { end, rerun: false });
    };
    let (id, epoch, input) = kb.catalog.write(|tx| {
        Ok((
            tx.start_round(kb.presence.token(), &advisor, trailing)?,
            tx.raise_epoch()?,
            tx.counters()?.input,
        ))
    })?;

    let cancel = context.shutdown.child_token();
    let _stop_watching = cancel.clone().drop_guard();
    tokio::spawn(watch_for_cancel(Arc::clone(context), id, cancel.clone()));
    let round = Round { context, id, epoch, lease: &lease, cancel: &cancel };
    let result = cancel
        .run_until_cancelled(round.phases())
        .await
        .unwrap_or_else(|| Err(Stopped::Cancelled.into()));

    let end = kb.catalog.write(|tx| match &result {
        Ok(outcome) => finish(tx, id, *outcome, None),
        Err(error) => record_failure(tx, id, input, error, context.shutdown.is_cancelled()),
    })?;
    // If Redis is away, the heartbeat lapses; the catalog still knows whether a round is due.
    let rerun = lease.release().unwrap_or(false);
    context.bell.ring();
    Ok(Finished { end, rerun })
}

/// A holder on this machine is known to be dead at once, without waiting for its heartbeat to lapse.
fn evict_dead_holder(context: &Context) -> Result<()> {
    let kb = &context.kb;
    if let Some(holder) = kb.leases.state()?.holder
        && let Some(process) = lease::process_of(&holder.token)
        && !Census::take(&kb.config.kb_folder())?.has(process)
    {
        kb.leases.release(&holder.token)?;
        kb.log(
            Level::Warning,
            "recovery",
            &format!("took the lease from the dead process {process}"),
        )?;
    }
    Ok(())
}

async fn watch_for_cancel(context: Arc<Context>, round: RoundId, cancel: CancellationToken) {
    while cancel.run_until_cancelled(tokio::time::sleep(CANCEL_POLL)).await.is_some() {
        if context.kb.catalog.read(|tx| tx.cancel_requested(round)).unwrap_or(false) {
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
        if cancelled { Outcome::Cancelled } else { Outcome::Failed },
        Some(error.to_string()),
    )
}

fn finish(
    tx: &Tx<'_>,
    id: RoundId,
    outcome: Outcome,
    error: Option<String>,
) -> Result<RoundEnd, StoreError> {
    let version = tx.counters()?.version;
    let (level, said) = match (outcome, &error) {
        (Outcome::Minted, _) => (Level::Info, format!("minted version {version}")),
        (Outcome::SkippedAlreadyRunning, _) => {
            (Level::Warning, "skipped: one is running; rerun flagged".to_owned())
        }
        (Outcome::Failed, Some(error)) => (Level::Error, format!("failed: {error}")),
        (outcome, _) => (Level::Info, outcome.word().to_owned()),
    };
    tx.log(level, "round", &format!("round {id} {said}"))?;
    let end = RoundEnd { outcome, version, error };
    tx.end_round(id, &end).map(|()| end)
}

/// Holds a proposal to what binds every advisor, and lets through what is safe of it.
fn pass_gate(input: &Input, matches: &[Match], proposal: Proposal) -> Gated {
    let novel = input.novel();
    let brief = input.brief(&novel, matches);
    let proposal = follow_leads(keep_apart(proposal, brief), brief);
    gate::apply(brief, &proposal, &Input::matches_of(&input.verdicts), |family| {
        input.is_exempt(family)
    })
}

struct Round<'a> {
    context: &'a Context,
    id: RoundId,
    epoch: Epoch,
    lease: &'a Lease,
    cancel: &'a CancellationToken,
}

impl Round<'_> {
    async fn phases(&self) -> Result<Outcome> {
        let Context { kb, advisors, .. } = self.context;
        let mut advised: Option<(Ontology, CostedProposal)> = None;
        let outcome = loop {
            self.enter(Phase::Match).await?;
            if kb.catalog.read(|tx| tx.only_attaches())? {
                self.enter(Phase::Mint).await?;
                if let Some(outcome) = kb.catalog.write_durably(|tx| self.attach(tx))? {
                    break outcome;
                }
            }
            let mut input = kb.catalog.read(|tx| Input::read(tx, advisors))?;
            if let Some(cause) = &input.describe_error {
                bail!("{cause}");
            }
            let verdicts = self.match_columns(&input).await?;
            let matches = Input::matches_of(verdicts.as_deref().unwrap_or_default());

            self.enter(Phase::Propose).await?;
            // After a steward's mint, the advice stands if it still covers the same ground.
            let costed = match advised.take() {
                Some((then, costed)) if input.suits(&then, &costed.proposal) => costed,
                _ => self.propose(&input, &matches).await?,
            };

            self.enter(Phase::Gate).await?;
            input.add_parts(&costed.proposal);
            let mut gated = pass_gate(&input, &matches, costed.proposal.clone());
            let reworded = self.reword(&input, &mut gated.ontology, &costed.budget).await?;

            self.enter(Phase::Mint).await?;
            match kb.catalog.write_durably(|tx| {
                self.commit(tx, &input, verdicts.as_deref(), (&gated, &reworded))
            }) {
                Err(MintError::Conflict) => advised = Some((input.base.clone(), costed)),
                outcome => break outcome?,
            }
        };
        failpoint::reach("mint", "");
        self.publish().await?;
        Ok(outcome)
    }

    async fn enter(&self, phase: Phase) -> Result<()> {
        // Publishing needs no lease, and what is minted must not be reported as failed.
        if phase != Phase::Publish && !self.lease.renew()? {
            bail!(Stopped::LeaseLost);
        }
        self.context.kb.catalog.write(|tx| tx.enter_phase(self.id, phase))?;
        failpoint::reach("phase", phase.word());
        let pause = self.context.pace.borrow().per_phase;
        if !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
        if self.cancel.is_cancelled() {
            bail!(Stopped::Cancelled);
        }
        Ok(())
    }

    /// The whole of a round that only attaches. None if there is more to do by now.
    fn attach(&self, tx: &Tx<'_>) -> Result<Option<Outcome>, MintError> {
        if !tx.only_attaches()? {
            return Ok(None);
        }
        let counters = tx.counters()?;
        let is_news = counters.last_load > tx.tip()?.watermark;
        if is_news {
            mint::attach(tx, &self.context.advisors.advisor.name(), self.epoch)?;
        }
        tx.cover(counters.input, false)?;
        tx.clear_fault(FaultSource::Llm)?;
        Ok(Some(if is_news { Outcome::Minted } else { Outcome::Unchanged }))
    }

    /// `None` if there is nothing to match.
    async fn match_columns(&self, input: &Input) -> Result<Option<Vec<Verdict>>> {
        let Some((families, cached)) = input.to_match() else { return Ok(None) };
        let matching = self.context.advisors.match_columns(&families, cached).await?;
        self.context.kb.catalog.write(|tx| {
            // The advisor answers again, and a slow one's mint may be a long way off.
            if matching.tally.calls > 0 {
                tx.clear_fault(FaultSource::Llm)?;
            }
            tx.record_matching(self.id, matching.tally)
        })?;
        Ok(Some(matching.verdicts))
    }

    async fn propose(&self, input: &Input, matches: &[Match]) -> Result<CostedProposal> {
        let novel = &input.novel();
        if novel.is_empty() {
            return Ok(CostedProposal::default());
        }
        let ontology = input.blank.as_ref().unwrap_or(&input.base);
        let brief = Brief { ontology, ..input.brief(novel, matches) };
        let costed = self.context.advisors.advisor.propose(brief).await?;
        self.context.kb.catalog.write(|tx| tx.record_budget(self.id, &costed.budget))?;
        Ok(costed)
    }

    fn commit(
        &self,
        tx: &Tx<'_>,
        input: &Input,
        verdicts: Option<&[Verdict]>,
        (gated, reworded): (&Gated, &Reworded),
    ) -> Result<Outcome, MintError> {
        let (advisors, active, novel) = (&self.context.advisors, &input.active, input.novel());
        mint::check(tx, active.version, Some(self.epoch))?;
        let mut news = input.counters.last_load > active.watermark;
        for drift in &gated.parked {
            if tx.park(drift)? {
                news = true;
                let name = input
                    .families
                    .get(&drift.family)
                    .map(|family| family.label())
                    .unwrap_or_default();
                tx.log(Level::Warning, "review", &format!("parked “{name}”: it {}", drift.reason))?;
            }
        }
        // An item about a family that has been modelled afresh gives way to what has come of that.
        for Item { id, drift, .. } in tx.open_items()?.into_iter().filter(Item::is_of_placement) {
            let is_parked = gated.ontology.placements.get(&drift.family)
                == Some(&Placement::Parked)
                || gated.parked.iter().any(|other| other.family == drift.family);
            if input.is_novel(&drift.family) && !is_parked {
                tx.close_item(id)?;
            }
        }
        news |= reworded.record(tx)?;
        for heir in &input.heirs {
            tx.log(
                Level::Info,
                "round",
                &format!("family {} takes the place of {}", heir.family, heir.of),
            )?;
        }
        let mut ontology = gated.ontology.clone();
        let takeover = takeover::advance(tx, &mut ontology, input.counters.last_load)?;
        tx.remember_swaps(&takeover.swaps)?;
        news |= ontology != active.ontology || takeover.admitted > 0;
        let under_way = tx.corrections_are_under_way(input.counters.last_load)?;
        let corrections = if under_way { Vec::new() } else { tx.unversioned_corrections()? };
        let mut version = active.version;
        if news {
            let (advisor, counted) =
                (advisors.advisor.name(), Summary::Counted { replaced: takeover.admitted });
            let (cause, author, summary) = match &corrections[..] {
                [] if !takeover.withdrawn.is_empty() => {
                    ("undo", &self.context.kb.config.user, counted)
                }
                [] => (if verdicts.is_some() { "synthesis" } else { "attach" }, &advisor, counted),
                [only] => ("correction", &only.who, Summary::Said(&only.summary)),
                [.., last] => ("correction", &last.who, counted),
            };
            let (watermark, epoch) = (input.counters.last_load, Some(self.epoch));
            let next = Next { cause, author, summary, ontology: &ontology, watermark, epoch };
            version = mint(tx, active, &input.families, &next)?;
        }
        corrections.iter().try_for_each(|decision| tx.set_version(decision.id, version))?;
        if let Some(verdicts) = verdicts {
            tx.replace_verdicts(&advisors.matcher, verdicts)?;
        }
        novel.iter().try_for_each(|family| tx.considered(family))?;

        let nothing_pending =
            tx.pending_documents()?.is_empty() && tx.counters()?.input == input.counters.input;
        let ends_draft = nothing_pending && input.families.values().any(|family| family.rows > 0);
        match input.is_partial {
            true => tx.cover(input.counters.modelled, false)?,
            false => tx.cover(input.counters.input, ends_draft)?,
        }
        tx.clear_fault(FaultSource::Llm)?;
        Ok(if news { Outcome::Minted } else { Outcome::Unchanged })
    }

    async fn publish(&self) -> Result<()> {
        let kb = &self.context.kb;
        self.enter(Phase::Publish).await?;
        let purpose = Purpose::new(
            "publish",
            format!("version {}", kb.catalog.read(|tx| tx.counters())?.version),
            self.cancel,
        );
        while kb.catalog.read(|tx| Ok(tx.warehouse_is_behind()? || tx.has_unannotated()?))? {
            match write_hold::write(kb, &purpose) {
                Err(StoreError::Busy { .. }) => {}
                written => return Ok(written?),
            }
        }
        Ok(())
    }
}
