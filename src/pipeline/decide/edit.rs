//! What each kind of decision does to the model and to the review queue.

use color_eyre::eyre::{Result, bail, eyre};
use itertools::Itertools;

use crate::model::edit::EditError;
use crate::model::expand;
use crate::model::family::{Families, Family};
use crate::model::ids::{FamilyId, ItemId, LoadSeq};
use crate::model::matches::Match;
use crate::model::ontology::{Ontology, Placement, RawReason};
use crate::model::review::{Action, Item, ItemSubject, Settlement};
use crate::model::selection::Selection;
use crate::model::shaping::ValueSource;
use crate::model::succession::Ruling;
use crate::model::words::word;
use crate::store::catalog::Tx;

/// One decision, made on a copy of the model.
pub struct Edit<'a> {
    pub tx: &'a Tx<'a>,
    pub families: &'a Families,
    pub matches: &'a [Match],
    pub items: &'a [Item],
    pub ontology: Ontology,
    /// What was placed, and what that settled.
    pub family: Option<FamilyId>,
    pub item: Option<ItemId>,
}

impl Edit<'_> {
    /// Returns the action with its names as they came out, which undo relies on, and a summary.
    pub fn apply(&mut self, action: Action) -> Result<(Action, String)> {
        let (action, summary) = match action {
            Action::Settle { item, verdict } => {
                let item = self.open_item(item)?;
                match item.about {
                    ItemSubject::Placement => (action, self.settle(item, verdict)?),
                    ItemSubject::Reading(reading) => {
                        (action, self.settle_reading(&item, reading, verdict)?)
                    }
                    ItemSubject::Lapse(reading, ref lapse) => {
                        return self.settle_lapse(&item, lapse, reading, verdict);
                    }
                    ItemSubject::Wordings(rewording) => {
                        self.item = Some(item.id);
                        self.tx.close_item(item.id)?;
                        return match verdict {
                            Settlement::Accept => self.apply(Action::Reword(rewording)),
                            _ => Ok((action, format!("declined to show {}", rewording.describe()))),
                        };
                    }
                }
            }
            Action::Retire { ref family, ref selection } => {
                let parts = self.ontology.parts_of(family).map(|(id, _)| id);
                let mut all = parts.chain([family]).cloned().collect_vec();
                if selection.is_some() {
                    all = self.targets(family, selection)?;
                }
                self.place_each(&all, |_, _| Ok(Placement::RawOnly(RawReason::Retired)))?;
                let summary = format!("retired {}", self.subject(family, selection)?);
                (action, summary)
            }
            Action::Reassign { ref family, ref to, ref mapping, ref extras } => {
                let present = self.present_place(family, &extras.selection)?;
                let targets = self.targets(family, &extras.selection)?;
                self.place_each(&targets, |edit, target| {
                    let suggested = proposed_for(edit.items, &target.id).or(present.as_ref());
                    let choice = (to.as_str(), mapping, extras);
                    Ok(expand::reassign(&edit.ontology, edit.matches, target, choice, suggested)?)
                })?;
                let (subject, to) =
                    (self.subject(family, &extras.selection)?, self.ontology.resolve(to)?);
                (action, format!("reassigned {subject} to {to}"))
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
            Action::Reword(ref rewording) => {
                self.ontology.reword(rewording)?;
                let summary = format!("chose to show {}", rewording.describe());
                (action, summary)
            }
            Action::MergeTypes { from, into } => {
                let (from, into) = (self.adopt_type(&from)?, self.adopt_type(&into)?);
                let moved = self.ontology.merge_types(&from, &into, self.families, self.matches)?;
                self.pin(moved);
                let summary = format!("merged {from} into {into}");
                (Action::MergeTypes { from, into }, summary)
            }
            Action::MergeProperties { object_type, from, into } => {
                let object_type = self.adopt_type(&object_type)?;
                let moved =
                    self.ontology.merge_properties(&object_type, &from, &into, self.families)?;
                self.pin(moved);
                let summary = format!("merged {object_type}.{from} into {into}");
                (Action::MergeProperties { object_type, from, into }, summary)
            }
            Action::Retype { object_type, property, to } => {
                let object_type = self.adopt_type(&object_type)?;
                self.ontology.retype(&object_type, &property, to, self.families)?;
                let summary = format!("made {object_type}.{property} {}", word(&to));
                (Action::Retype { object_type, property, to }, summary)
            }
            Action::RetireType { name } => {
                let name = self.ontology.resolve(&name)?;
                let backing = self.ontology.backing(&name).map(|(id, _)| id.clone()).collect_vec();
                if backing.is_empty() {
                    bail!(EditError::NoType(name));
                }
                let retired =
                    backing.iter().map(|id| (id.clone(), Placement::RawOnly(RawReason::Retired)));
                self.ontology.placements.extend(retired);
                self.pin(backing);
                let summary = format!("retired {name}");
                (Action::RetireType { name }, summary)
            }
            Action::Fill { object_type, property, source } => {
                let object_type = self.adopt_type(&object_type)?;
                let property = self.ontology.fill(&object_type, &property, source.clone())?;
                if let Some(ValueSource::Fact(name)) = &source {
                    let values = self.tx.fact_values(name)?;
                    values.iter().try_for_each(|(of, value)| self.check_fact(of, name, value))?;
                }
                let summary = match &source {
                    Some(source) => format!("filled {object_type}.{property} with {source}"),
                    None => format!("stopped filling {object_type}.{property}"),
                };
                (Action::Fill { object_type, property, source }, summary)
            }
            Action::Correct { document, correction } => self.correct(document, correction)?,
            Action::Dismiss { .. } => bail!("a dismissal is no change to the model"),
        };
        follow_rename(self.tx, self.items, &action, false)?;
        Ok((action, summary))
    }

    fn open_item(&self, id: ItemId) -> Result<Item> {
        if let Some(earlier) = self.tx.decision_on(id)? {
            bail!("item {id} is already settled: {} {}", earlier.who, earlier.summary);
        }
        let item = self.items.iter().find(|item| item.id == id).cloned();
        item.ok_or_else(|| eyre!("there is no open item {id}; `strata review list` shows them"))
    }

    fn settle(&mut self, item: Item, verdict: Settlement) -> Result<String> {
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
                if let Some(own) = item_about(self.items, family) {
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

    /// Where the first of the selected tables is, or is proposed to be, which may be with its topic.
    fn present_place(
        &self,
        family: &FamilyId,
        selection: &Option<Selection>,
    ) -> Result<Option<Placement>> {
        let Some(selection) = selection else { return Ok(None) };
        let table = self
            .tx
            .tables_of(&family.whole())?
            .into_iter()
            .find(|table| selection.takes(&table.at));
        let holder = table.map(|table| self.ontology.holder(&table.at));
        Ok(holder
            .and_then(|id| proposed_for(self.items, &id).or(self.ontology.placements.get(&id)))
            .cloned())
    }

    fn subject(&self, family: &FamilyId, selection: &Option<Selection>) -> Result<String> {
        let label = find(self.families, family)?.label();
        Ok(match selection {
            Some(Selection::Table(table)) => format!("table {table} of “{label}”"),
            Some(Selection::Titled(text)) => format!("the tables titled “{text}” of “{label}”"),
            None => format!("“{label}”"),
        })
    }

    /// What a reassignment places. Of a family in parts that is the tables that it has now, so
    /// that later ones of other topics stay out, and so do those that a steward has chosen before.
    fn targets(&mut self, id: &FamilyId, selection: &Option<Selection>) -> Result<Vec<FamilyId>> {
        let family = find(self.families, id)?;
        if let Some(selection) = selection {
            self.ontology.selections.insert(selection.id_in(id), selection.clone());
            return Ok(vec![selection.id_in(id)]);
        }
        let Ontology { selections, pinned, .. } = &self.ontology;
        let advised =
            selections.keys().filter(|part| part.whole() == *id && !pinned.contains(part));
        let parts = family.topic_ids().chain(advised.cloned());
        Ok(parts.chain((!family.is_parted()).then(|| id.clone())).collect())
    }

    /// A decision settles one item at most, since undo reopens one.
    fn place_each(
        &mut self,
        ids: &[FamilyId],
        placement: impl Fn(&Self, &Family) -> Result<Placement>,
    ) -> Result<()> {
        let items = ids.iter().filter_map(|id| item_about(self.items, id)).map(|item| item.id);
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
        self.item = item_about(self.items, id).map(|item| item.id);
        self.item.map(|item| self.tx.close_item(item)).transpose()?;
        Ok(family.label())
    }

    /// A steward has now placed these, and so has reviewed their close calls.
    fn pin(&mut self, families: Vec<FamilyId>) {
        self.ontology.unreviewed.retain(|id, _| !families.contains(id));
        self.ontology.pinned.extend(families);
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
pub fn follow_rename(tx: &Tx<'_>, items: &[Item], action: &Action, backwards: bool) -> Result<()> {
    let (from, to) = match action {
        Action::RenameType { from, to } | Action::RenameProperty { from, to, .. } => (from, to),
        Action::MergeTypes { from, into } | Action::MergeProperties { from, into, .. }
            if !backwards =>
        {
            (from, into)
        }
        _ => return Ok(()),
    };
    let (from, to) = if backwards { (to, from) } else { (from, to) };
    let owner = match action {
        Action::RenameProperty { object_type, .. }
        | Action::MergeProperties { object_type, .. } => Some(object_type),
        _ => None,
    };
    for item in items.iter().filter(|item| item.rewording().is_none()) {
        let mut drift = item.drift.clone();
        match owner {
            Some(owner) => drift.proposed.rename_property(owner, from, to),
            None => drift.proposed.rename_type(from, to),
        }
        tx.update_item(item.id, &drift)?;
    }
    // Settled ones follow too, so that what a steward has declined stays declined.
    for (item, mut rewording) in tx.rewordings()? {
        match owner {
            Some(owner) => rewording.rename_property(owner, from, to),
            None => rewording.rename_type(from, to),
        }
        tx.update_rewording(item, &rewording)?;
    }
    Ok(())
}

pub fn find<'a>(families: &'a Families, id: &FamilyId) -> Result<&'a Family> {
    families.get(id).ok_or_else(|| eyre!("there is no family {id}; `strata families` lists them"))
}

pub fn proposed_for<'a>(items: &'a [Item], family: &FamilyId) -> Option<&'a Placement> {
    item_about(items, family).map(|item| &item.drift.proposed)
}

/// The item that is about a family's placement.
fn item_about<'a>(items: &'a [Item], family: &FamilyId) -> Option<&'a Item> {
    items.iter().find(|item| item.drift.family == *family && item.is_of_placement())
}
