//! Taking the latest decision back.

use color_eyre::eyre::{Result, bail, eyre};

use super::edit::follow_rename;
use crate::model::activity::Severity;
use crate::model::ids::{DecisionId, FamilyId, ItemId, Version};
use crate::model::review::Action;
use crate::model::succession::Ruling;
use crate::model::undo::{Around, revert};
use crate::pipeline::mint::{Next, VersionSummary, mint};
use crate::pipeline::{Kb, takeover};
use crate::store::catalog::{Tx, VersionCause};

/// Reverts the latest decision, which must be `expected` if that is given, reopens its item, and
/// brings back the readings that it let others replace. Returns what it did, and the version
/// that it minted, which for a dismissal is none. Nor is it for a correction, whose documents are queued.
pub fn undo(kb: &Kb, expected: Option<DecisionId>) -> Result<(String, Option<Version>)> {
    kb.catalog.write_durably(|tx| {
        let Some(decision) = tx.latest_decision()? else { bail!("there is no decision to undo") };
        if expected.is_some_and(|id| id != decision.id) {
            bail!("the latest decision is now another: {} {}", decision.who, decision.summary);
        }
        tx.mark_undone(decision.id)?;
        let (who, summary) = (&kb.config.user, format!("undid: {}", decision.summary));
        if let Action::Correct { .. } = decision.action {
            if let Some(name) = tx.outdated_with(decision.id)? {
                bail!("that cannot be undone: {name} has changed since, and its new edition waits for review");
            }
            tx.withdraw_correction(decision.id, kb.presence.token())?;
        }
        let is_of_lapse = decision.item.map(|item| tx.lapse_of(item)).transpose()?.flatten().is_some();
        if is_of_lapse || matches!(decision.action, Action::Dismiss { .. } | Action::Correct { .. })
        {
            decision.item.map(|item| tx.reopen_item(item)).transpose()?;
            tx.log(Severity::Info, "review", &format!("{who} {summary}"))?;
            return Ok((summary, None));
        }
        let base = tx.active()?;
        if decision.action.selection().is_some() && tx.corrections_are_under_way(base.watermark)? {
            bail!("a correction that may renumber that table is on its way; try again in a moment");
        }
        let families = tx.families_and_parts(&base.ontology)?;
        let around =
            Around { before: &tx.ontology_at(Version(decision.version.0 - 1))?, after: &tx.ontology_at(decision.version)? };
        let mut ontology = revert(&base.ontology, &families, &decision, around)
            .map_err(|cause| eyre!("that cannot be undone: {cause}"))?;

        follow_rename(tx, &tx.open_items()?, &decision.action, true)?;
        if let Err(name) = tx.unswap(decision.id)? {
            bail!("that cannot be undone: the earlier reading of {name} was lost in a rebuild");
        }
        let moot = decision.item.map(|item| reopen(tx, item)).transpose()? == Some(false);
        let is_unplaced = |family: &FamilyId| {
            !ontology.placements.contains_key(family)
                && !base.ontology.selections.contains_key(family)
        };
        if decision.family.as_ref().is_some_and(is_unplaced) {
            tx.add_input()?;
        }
        tx.remember_swaps(&takeover::advance(tx, &mut ontology, base.watermark)?.swaps)?;
        let moot =
            if moot { ", which has been replaced or removed since and stays so" } else { "" };
        let summary = summary + moot;
        let next = Next {
            cause: VersionCause::Undo,
            author: who,
            summary: VersionSummary::Said(&summary),
            ontology: &ontology,
            watermark: base.watermark,
            epoch: None,
        };
        let version = mint(tx, &base, &families, &next)?;
        tx.log(Severity::Info, "review", &format!("{who} {summary}"))?;
        Ok((summary, Some(version)))
    })
}

/// Returns false for an item about a reading that waits no longer, which stays closed.
fn reopen(tx: &Tx<'_>, item: ItemId) -> Result<bool> {
    if let Some(load) = tx.reading_of(item)? {
        if tx.waiting_readings()?.iter().all(|reading| reading.load != load) {
            return Ok(false);
        }
        tx.rule(load, Ruling::Parked)?;
    }
    Ok(tx.reopen_item(item).map(|()| true)?)
}
