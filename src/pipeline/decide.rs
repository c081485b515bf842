//! Stewards' decisions. Each reads, checks and mints in one catalog transaction, so two stewards
//! cannot overwrite each other, and none needs the lease or the warehouse.

use chrono::Utc;
use color_eyre::eyre::{Result, bail, eyre};
use itertools::Itertools;

use super::mint::{Next, Summary, mint};
use super::{Kb, takeover};
use crate::model::activity::Level;
use crate::model::expand;
use crate::model::family::{Families, Family};
use crate::model::ids::{FamilyId, ItemId, LoadSeq, Version};
use crate::model::matches::Match;
use crate::model::ontology::{Mapping, Ontology, Placement, RawReason};
use crate::model::part::{Selection, add_parts};
use crate::model::review::{Action, Decision, Extras, Item, Settlement};
use crate::model::succession::Ruling;
use crate::model::undo::{Around, revert};
use crate::store::catalog::Tx;

pub fn decide(kb: &Kb, action: Action, note: &str) -> Result<Decision> {
    kb.catalog.write_durably(|tx| {
        let base = tx.active()?;
        let mut families = tx.families_and_parts(&base.ontology)?;
        if let Action::Reassign { family, extras: Extras { selection: Some(chosen), .. }, .. } =
            &action
        {
            add_parts(&mut families, [&chosen.id_in(family)]);
        }
        let mut edit = Edit {
            tx,
            families: &families,
            items: tx.open_items()?,
            ontology: base.ontology.clone(),
            family: None,
            item: None,
        };
        let (action, summary) = edit.apply(action)?;
        edit.ontology.settle(&families);
        let takeover = takeover::advance(tx, &mut edit.ontology, base.watermark)?;

        let who = &kb.config.user;
        let next = Next {
            cause: "review",
            author: who,
            summary: Summary::Said(&summary),
            ontology: &edit.ontology,
            watermark: base.watermark,
            epoch: None,
        };
        let version = mint(tx, &base, &families, &next)?;
        tx.log(Level::Info, "review", &format!("{who} {summary}"))?;
        let (family, item, note) = (edit.family, edit.item, note.trim().to_owned());
        let decision = Decision {
            id: 0,
            action,
            family,
            item,
            summary,
            who: who.clone(),
            at: Utc::now(),
            note,
            version,
            undone: false,
        };
        let id = tx.log_decision(&decision)?;
        tx.remember_swaps(&takeover.swaps)?;
        Ok(Decision { id, ..decision })
    })
}

/// Reverts the latest decision, which must be `expected` if that is given, reopens its item, and
/// brings back the readings that it let others replace. Returns what it did, and the version
/// that it minted, which for a dismissal is none.
pub fn undo(kb: &Kb, expected: Option<i64>) -> Result<(String, Option<Version>)> {
    kb.catalog.write_durably(|tx| {
        let Some(decision) = tx.latest_decision()? else { bail!("there is no decision to undo") };
        if expected.is_some_and(|id| id != decision.id) {
            bail!("the latest decision is now another: {} {}", decision.who, decision.summary);
        }
        tx.mark_undone(decision.id)?;
        let (who, summary) = (&kb.config.user, format!("undid: {}", decision.summary));
        if decision.is_dismissal() {
            tx.log(Level::Info, "review", &format!("{who} {summary}"))?;
            return Ok((summary, None));
        }
        let base = tx.active()?;
        let families = tx.families_and_parts(&base.ontology)?;
        let at = |version| tx.version(version).map(|found| found.unwrap_or_default().ontology);
        let around =
            Around { before: &at(Version(decision.version.0 - 1))?, after: &at(decision.version)? };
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
            cause: "undo",
            author: who,
            summary: Summary::Said(&summary),
            ontology: &ontology,
            watermark: base.watermark,
            epoch: None,
        };
        let version = mint(tx, &base, &families, &next)?;
        tx.log(Level::Info, "review", &format!("{who} {summary}"))?;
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

/// Where a family's columns would go in an ObjectType, if a steward changed nothing.
pub fn suggest_mapping(kb: &Kb, family: &FamilyId, to: &str) -> Result<Mapping> {
    let (active, families, items, matches) = kb.catalog.read(|tx| {
        Ok((tx.active()?, tx.families_among([family])?, tx.open_items()?, matches(tx)?))
    })?;
    let placement = expand::reassign(
        &active.ontology,
        &matches,
        find(&families, family)?,
        (to, &Mapping::new(), &Extras::default()),
        proposed_for(&items, family),
    )?;
    Ok(placement.backing().map(|(_, mapping)| mapping.clone()).unwrap_or_default())
}

struct Edit<'a> {
    tx: &'a Tx<'a>,
    families: &'a Families,
    items: Vec<Item>,
    ontology: Ontology,
    /// What was placed, and what that settled.
    family: Option<FamilyId>,
    item: Option<ItemId>,
}

impl Edit<'_> {
    /// Returns the action with its names as they came out, which undo relies on, and a summary.
    fn apply(&mut self, action: Action) -> Result<(Action, String)> {
        let (action, summary) = match action {
            Action::Settle { item, verdict } => (action, self.settle(item, verdict)?),
            Action::Retire { ref family } => {
                let parts = self.ontology.parts_of(family).map(|(id, _)| id);
                let all = parts.chain([family]).cloned().collect_vec();
                self.place_each(&all, |_, _| Ok(Placement::RawOnly(RawReason::Retired)))?;
                let summary = format!("retired “{}”", find(self.families, family)?.label());
                (action, summary)
            }
            Action::Reassign { ref family, ref to, ref mapping, ref extras } => {
                let (targets, matches) = (self.targets(family, extras)?, matches(self.tx)?);
                self.place_each(&targets, |edit, target| {
                    let suggested = proposed_for(&edit.items, &target.id);
                    let choice = (to.as_str(), mapping, extras);
                    Ok(expand::reassign(&edit.ontology, &matches, target, choice, suggested)?)
                })?;
                let tables = match &extras.selection {
                    Some(Selection::Table(table)) => format!("table {table} of "),
                    Some(Selection::Titled(text)) => format!("the tables titled “{text}” of "),
                    None => String::new(),
                };
                let (label, to) =
                    (find(self.families, family)?.label(), self.ontology.resolve(to)?);
                (action, format!("reassigned {tables}“{label}” to {to}"))
            }
            Action::RenameType { from, to } => {
                let from = self.adopt_type(&from)?;
                let to = self.ontology.rename_type(&from, &to)?;
                let summary = format!("renamed {from} to {to}");
                (Action::RenameType { from, to }, summary)
            }
            Action::RenameProperty { object_type, from, to } => {
                let object_type = self.adopt_type(&object_type)?;
                let to = self.ontology.rename_property(&object_type, &from, &to)?;
                let summary = format!("renamed {object_type}.{from} to {to}");
                (Action::RenameProperty { object_type, from, to }, summary)
            }
            Action::Alias { object_type, property, from, to } => {
                let object_type = self.adopt_type(&object_type)?;
                self.ontology.alias(&object_type, &property, &from, &to)?;
                let summary = format!(
                    "aliased “{from}” as “{}” in {object_type}.{property}",
                    if to.is_empty() { &from } else { &to }
                );
                (Action::Alias { object_type, property, from, to }, summary)
            }
            Action::Dismiss { .. } => bail!("a dismissal is no change to the model"),
        };
        follow_rename(self.tx, &self.items, &action, false)?;
        Ok((action, summary))
    }

    fn settle(&mut self, id: ItemId, verdict: Settlement) -> Result<String> {
        let Some(item) = self.items.iter().find(|item| item.id == id).cloned() else {
            match self.tx.decision_on(id)? {
                Some(earlier) => {
                    bail!("item {id} is already settled: {} {}", earlier.who, earlier.summary)
                }
                None => bail!("there is no open item {id}; `strata review list` shows them"),
            }
        };
        if let Some(reading) = item.reading {
            return self.settle_reading(&item, reading, verdict);
        }
        let drift = item.drift;
        let current = self
            .ontology
            .placements
            .get(&drift.family)
            .filter(|placement| placement.backing().is_some());
        let placement = match (verdict, drift.proposed) {
            (Settlement::Accept, proposed) => proposed,
            (Settlement::Retire, _) => Placement::RawOnly(RawReason::Retired),
            (Settlement::Keep, _) => {
                current.cloned().unwrap_or(Placement::RawOnly(RawReason::Kept))
            }
        };
        let place = placement
            .backing()
            .map_or_else(|| "raw-only".to_owned(), |(name, _)| format!("in {name}"));
        let label = self.place(&drift.family, placement)?;
        Ok(match verdict {
            Settlement::Accept => format!("accepted “{label}” {place}"),
            Settlement::Retire => format!("retired “{label}”"),
            Settlement::Keep => format!("kept “{label}” {place}"),
        })
    }

    fn settle_reading(
        &mut self,
        item: &Item,
        reading: LoadSeq,
        verdict: Settlement,
    ) -> Result<String> {
        let (family, document) = (&item.drift.family, &item.document);
        let (ruling, summary) = match verdict {
            Settlement::Accept => {
                (Ruling::Admitted, format!("accepted the new reading of {document}"))
            }
            Settlement::Keep => (Ruling::Kept, format!("kept the earlier reading of {document}")),
            Settlement::Retire => {
                if let Some(own) = item_about(&self.items, family) {
                    bail!("item {} is about the same family; settle that first", own.id);
                }
                let label = self.place(family, Placement::RawOnly(RawReason::Retired))?;
                (Ruling::Admitted, format!("retired “{label}”"))
            }
        };
        self.item = Some(item.id);
        self.tx.close_item(item.id)?;
        self.tx.rule(reading, ruling)?;
        Ok(summary)
    }

    /// What a reassignment places. Of a family in parts that is the tables that it has now, so
    /// that later ones of other topics stay out.
    fn targets(&mut self, id: &FamilyId, extras: &Extras) -> Result<Vec<FamilyId>> {
        let family = find(self.families, id)?;
        if let Some(selection) = &extras.selection {
            self.ontology.selections.insert(selection.id_in(id), selection.clone());
            return Ok(vec![selection.id_in(id)]);
        }
        Ok(family.topic_ids().chain((!family.is_parted()).then(|| id.clone())).collect())
    }

    /// A decision settles one item at most, since undo reopens one.
    fn place_each(
        &mut self,
        ids: &[FamilyId],
        placement: impl Fn(&Self, &Family) -> Result<Placement>,
    ) -> Result<()> {
        let items = ids.iter().filter_map(|id| item_about(&self.items, id)).map(|item| item.id);
        let items = items.collect_vec();
        if let [_, _, ..] = items[..] {
            bail!(
                "items {} are about parts of this family; settle them first",
                items.iter().join(", ")
            );
        }
        for id in ids {
            self.place(id, placement(self, find(self.families, id)?)?)?;
        }
        self.item = items.first().copied();
        Ok(())
    }

    /// Places and pins a family, which settles any item about it. Returns its label.
    fn place(&mut self, id: &FamilyId, placement: Placement) -> Result<String> {
        let family = find(self.families, id)?;
        self.ontology.place(family, placement);
        self.ontology.pinned.insert(id.clone());
        self.family = Some(id.clone());
        self.item = item_about(&self.items, id).map(|item| item.id);
        self.item.map(|item| self.tx.close_item(item)).transpose()?;
        Ok(family.label())
    }

    /// Resolves an ObjectType that is about to be edited. A draft is remade every round, so there
    /// its families are pinned, to keep the edit.
    fn adopt_type(&mut self, text: &str) -> Result<String> {
        let name = self.ontology.resolve(text)?;
        if self.tx.counters()?.draft {
            let backing: Vec<FamilyId> =
                self.ontology.backing(&name).map(|(family, _)| family.clone()).collect();
            self.ontology.pinned.extend(backing);
        }
        Ok(name)
    }
}

/// Open items keep pointing at an ObjectType or property when its name changes, or changes back.
fn follow_rename(tx: &Tx<'_>, items: &[Item], action: &Action, backwards: bool) -> Result<()> {
    let (Action::RenameType { from, to } | Action::RenameProperty { from, to, .. }) = action else {
        return Ok(());
    };
    let (from, to) = if backwards { (to, from) } else { (from, to) };
    for item in items {
        let mut drift = item.drift.clone();
        match action {
            Action::RenameProperty { object_type, .. } => {
                drift.proposed.rename_property(object_type, from, to)
            }
            _ => drift.proposed.rename_type(from, to),
        }
        tx.update_item(item.id, &drift)?;
    }
    Ok(())
}

fn find<'a>(families: &'a Families, id: &FamilyId) -> Result<&'a Family> {
    families.get(id).ok_or_else(|| eyre!("there is no family {id}; `strata families` lists them"))
}

fn proposed_for<'a>(items: &'a [Item], family: &FamilyId) -> Option<&'a Placement> {
    item_about(items, family).map(|item| &item.drift.proposed)
}

/// The item that is about a family's placement.
fn item_about<'a>(items: &'a [Item], family: &FamilyId) -> Option<&'a Item> {
    items.iter().find(|item| item.drift.family == *family && item.reading.is_none())
}

fn matches(tx: &Tx<'_>) -> crate::store::Result<Vec<Match>> {
    Ok(tx.verdicts()?.into_iter().flat_map(|verdict| verdict.matches).collect())
}
