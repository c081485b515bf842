//! Stewards' decisions. Those that are made together are read, checked and minted in one catalog
//! transaction, so two stewards cannot overwrite each other, and none needs the lease or the warehouse.

mod correct;
mod edit;
mod undo;

use chrono::Utc;
use color_eyre::eyre::{Report, Result};
use itertools::Itertools;

use self::edit::{Edit, find, proposed_for};
pub use self::undo::undo;
use super::mint::{Next, VersionSummary, mint};
use super::{Kb, takeover};
use crate::model::activity::Severity;
use crate::model::expand;
use crate::model::family::Families;
use crate::model::ids::{DecisionId, FamilyId, Version};
use crate::model::matches::Match;
use crate::model::ontology::{Mapping, Ontology, Placement};
use crate::model::part::add_parts;
use crate::model::review::{Action, Decision, Extras};
use crate::store::catalog::{Active, Tx, VersionCause};

/// One refusal does not stop the others.
#[derive(Debug)]
pub struct Decided {
    pub made: Vec<Decision>,
    pub refused: Vec<Report>,
}

/// Decisions that have been worked out, and have yet to be logged and minted.
pub(super) struct PreparedDecisions {
    pub base: Active,
    pub families: Families,
    pub ontology: Ontology,
    pub done: Vec<Done>,
    pub refused: Vec<Report>,
}

pub(super) struct Done {
    decision: Decision,
    /// It is neither a correction, whose version a round mints, nor about one.
    mints: bool,
}

/// Logs each action, and mints one version for them all. The documents of corrections are queued
/// under this process.
pub fn decide(kb: &Kb, actions: Vec<Action>, note: &str) -> Result<Decided> {
    kb.catalog.write_durably(|tx| {
        let PreparedDecisions { base, families, mut ontology, done, refused } = stage(tx, actions)?;
        let (who, mut version, mut swaps) = (&kb.config.user, base.version, Vec::new());
        let minting =
            done.iter().filter(|one| one.mints).map(|one| &one.decision.summary).collect_vec();
        if let [first, more @ ..] = &minting[..] {
            swaps = takeover::advance(tx, &mut ontology, base.watermark)?.swaps;
            let summary = match more.len() {
                0 => (*first).clone(),
                more => format!("{first}, and {more} more"),
            };
            let (summary, watermark) = (VersionSummary::Said(&summary), base.watermark);
            let next = Next {
                cause: VersionCause::Review,
                author: who,
                summary,
                ontology: &ontology,
                watermark,
                epoch: None,
            };
            version = mint(tx, &base, &families, &next)?;
        }
        let log = |Done { decision, .. }| {
            let is_correction = matches!(decision.action, Action::Correct { .. });
            let version = if is_correction { Version::default() } else { version };
            let decision =
                Decision { who: who.clone(), note: note.trim().to_owned(), version, ..decision };
            let id = tx.log_decision(&decision)?;
            tx.log(Severity::Info, "review", &format!("{who} {}", decision.summary))?;
            if let Action::Correct { document, correction } = &decision.action {
                tx.add_correction(id, document, correction, kb.presence.token())?;
            }
            Ok(Decision { id, ..decision })
        };
        let made = done.into_iter().map(log).collect::<Result<_>>()?;
        tx.remember_swaps(&swaps)?;
        Ok(Decided { made, refused })
    })
}

/// Works out each action on the model as those before it leave it, and closes the items that it settles.
pub(super) fn stage(tx: &Tx<'_>, actions: Vec<Action>) -> Result<PreparedDecisions> {
    let base = tx.active()?;
    let edits = actions.iter().any(|action| !matches!(action, Action::Correct { .. }));
    let (mut families, matches) = if edits {
        (tx.families_and_parts(&base.ontology)?, matches(tx)?)
    } else {
        Default::default()
    };
    let chosen =
        actions.iter().filter_map(Action::selection).map(|(family, chosen)| chosen.id_in(family));
    let chosen = chosen.collect_vec();
    if !chosen.is_empty() {
        add_parts(&mut families, &chosen);
    }
    let (mut ontology, mut items) = (base.ontology.clone(), tx.open_items()?);
    let (mut done, mut refused) = (Vec::new(), Vec::new());
    for action in actions {
        let (families, matches, on_copy) = (&families, &matches[..], ontology.clone());
        let mut edit = Edit {
            tx,
            families,
            matches,
            items: &items,
            ontology: on_copy,
            family: None,
            item: None,
        };
        let (action, summary) = match tx.attempt(|| edit.apply(action)) {
            Ok(applied) => applied,
            Err(refusal) => {
                refused.push(refusal);
                continue;
            }
        };
        let Edit { ontology: edited, family, item, .. } = edit;
        let settled = items.extract_if(.., |open| Some(open.id) == item).next();
        let mints = !matches!(action, Action::Correct { .. })
            && settled.is_none_or(|item| item.lapse().is_none());
        let decision = Decision {
            id: DecisionId::default(),
            action,
            family,
            item,
            summary,
            who: String::new(),
            at: Utc::now(),
            note: String::new(),
            version: base.version,
            undone: false,
        };
        ontology = edited;
        done.push(Done { decision, mints });
    }
    if edits {
        ontology.settle(&families);
    }
    Ok(PreparedDecisions { base, families, ontology, done, refused })
}

/// Where a family's columns would go in an ObjectType, if a steward changed nothing but this.
pub fn suggest(kb: &Kb, family: &FamilyId, choice: (&str, &Mapping, &Extras)) -> Result<Placement> {
    let (active, families, items, matches) = kb.catalog.read(|tx| {
        Ok((tx.active()?, tx.families_among([family])?, tx.open_items()?, matches(tx)?))
    })?;
    let suggested = proposed_for(&items, family);
    Ok(expand::reassign(&active.ontology, &matches, find(&families, family)?, choice, suggested)?)
}

fn matches(tx: &Tx<'_>) -> crate::store::Result<Vec<Match>> {
    Ok(tx.verdicts()?.into_iter().flat_map(|verdict| verdict.matches).collect())
}
