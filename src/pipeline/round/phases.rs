//! What a round does: match, propose, gate, mint and publish.

use color_eyre::eyre::{Result, bail};

use super::RunningRound;
use super::input::Input;
use super::values::Reworded;
use crate::advisor::{CostedProposal, follow_leads, keep_apart};
use crate::child::failpoint;
use crate::model::activity::{FaultSource, Phase, RoundOutcome, Severity};
use crate::model::gate;
use crate::model::gate::Gated;
use crate::model::matches::{Match, Verdict};
use crate::model::ontology::{Ontology, Placement};
use crate::model::proposal::{Brief, Proposal};
use crate::model::review::Item;
use crate::pipeline::mint::{MintError, Next, VersionSummary, mint};
use crate::pipeline::shared::Shared;
use crate::pipeline::{mint, takeover, write_hold};
use crate::store::StoreError;
use crate::store::catalog::{Tx, VersionCause};
use crate::store::warehouse::{HoldStage, Purpose};

#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("the round was cancelled")]
    Cancelled,
    #[error("the round lost its lease")]
    LeaseLost,
}

impl RunningRound<'_> {
    pub async fn phases(&self) -> Result<RoundOutcome> {
        let Shared { kb, advisors, .. } = self.shared;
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
        self.shared.kb.catalog.write(|tx| tx.enter_phase(self.id, phase))?;
        failpoint::reach("phase", phase.word());
        let pause = self.shared.pace.borrow().per_phase;
        if !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
        if self.cancel.is_cancelled() {
            bail!(Stopped::Cancelled);
        }
        Ok(())
    }

    /// The whole of a round that only attaches. None if there is more to do by now.
    fn attach(&self, tx: &Tx<'_>) -> Result<Option<RoundOutcome>, MintError> {
        if !tx.only_attaches()? {
            return Ok(None);
        }
        let counters = tx.counters()?;
        let is_news = counters.last_load > tx.tip()?.watermark;
        if is_news {
            mint::attach(tx, &self.shared.advisors.advisor.name(), self.epoch)?;
        }
        tx.cover(counters.input, false)?;
        tx.clear_fault(FaultSource::Llm)?;
        Ok(Some(if is_news { RoundOutcome::Minted } else { RoundOutcome::Unchanged }))
    }

    /// `None` if there is nothing to match.
    async fn match_columns(&self, input: &Input) -> Result<Option<Vec<Verdict>>> {
        let Some((families, cached)) = input.to_match() else { return Ok(None) };
        let matching = self.shared.advisors.match_columns(&families, cached).await?;
        self.shared.kb.catalog.write(|tx| {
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
        let costed = self.shared.advisors.advisor.propose(brief).await?;
        self.shared.kb.catalog.write(|tx| tx.record_budget(self.id, &costed.budget))?;
        Ok(costed)
    }

    fn commit(
        &self,
        tx: &Tx<'_>,
        input: &Input,
        verdicts: Option<&[Verdict]>,
        (gated, reworded): (&Gated, &Reworded),
    ) -> Result<RoundOutcome, MintError> {
        let (advisors, active, novel) = (&self.shared.advisors, &input.active, input.novel());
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
                tx.log(
                    Severity::Warning,
                    "review",
                    &format!("parked “{name}”: it {}", drift.reason),
                )?;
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
                Severity::Info,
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
                (advisors.advisor.name(), VersionSummary::Counted { replaced: takeover.admitted });
            let (cause, author, summary) = match &corrections[..] {
                [] if !takeover.withdrawn.is_empty() => {
                    (VersionCause::Undo, &self.shared.kb.config.user, counted)
                }
                [] if verdicts.is_some() => (VersionCause::Propose, &advisor, counted),
                [] => (VersionCause::Attach, &advisor, counted),
                [only] => {
                    (VersionCause::Correction, &only.who, VersionSummary::Said(&only.summary))
                }
                [.., last] => (VersionCause::Correction, &last.who, counted),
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
        Ok(if news { RoundOutcome::Minted } else { RoundOutcome::Unchanged })
    }

    async fn publish(&self) -> Result<()> {
        let kb = &self.shared.kb;
        self.enter(Phase::Publish).await?;
        let purpose = Purpose::new(
            HoldStage::Publish,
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

/// Holds a proposal to what binds every advisor, and lets through what is safe of it.
fn pass_gate(input: &Input, matches: &[Match], proposal: Proposal) -> Gated {
    let novel = input.novel();
    let brief = input.brief(&novel, matches);
    let proposal = follow_leads(keep_apart(proposal, brief), brief);
    gate::apply(brief, &proposal, &Input::matches_of(&input.verdicts), |family| {
        input.is_exempt(family)
    })
}
