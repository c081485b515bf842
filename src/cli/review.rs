//! `review`: what a steward does in the console, from a script.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use color_eyre::eyre::{Report, Result, bail, eyre};
use itertools::Itertools;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::listings::{self, local_time};
use super::output::OutputColumn::{Number, Text};
use super::output::{Output, note, table};
use super::reassign::one_table;
use super::review_args::{DecideCommand, ReviewCommand, SettleArgs};
use super::{Exit, findings, ingest};
use crate::config::Config;
use crate::model::correction::Correction;
use crate::model::ids::{DocumentId, FamilyId, ItemId, TableId};
use crate::model::names::view_name;
use crate::model::preview::Preview;
use crate::model::review::{Action, Decision, Item, Settlement};
use crate::model::shaping::ValueSource;
use crate::pipeline::decide::{Decided, decide, undo};
use crate::pipeline::{Kb, Runtime, preview};
use crate::store::StoreError;

/// Family ids are longer than this, and item numbers never get so long.
const ITEM_DIGITS: usize = 9;
/// As long as any other decision waits for the warehouse.
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

pub async fn run(config: &Config, command: ReviewCommand, out: Output) -> Result<Exit> {
    match command {
        ReviewCommand::List => list(config, out),
        ReviewCommand::Log => log(config, out),
        ReviewCommand::Decide(command) => act(Kb::open(config, false)?, command, out).await,
    }
}

async fn act(kb: Arc<Kb>, command: DecideCommand, out: Output) -> Result<Exit> {
    let one = |action| vec![Ok(action)];
    let (actions, note) = match command {
        DecideCommand::Dismiss(chosen) => return findings::dismiss(&kb, chosen, out),
        DecideCommand::Reconsider { family } => {
            kb.reconsider(&FamilyId(family))?;
            return ingest::model(&kb.config, false, out).await;
        }
        DecideCommand::Undo => return undo_latest(kb, out).await,
        DecideCommand::Accept(items) => (settlements(&kb, &items, Settlement::Accept)?, items.note),
        DecideCommand::Retire(items) => (settlements(&kb, &items, Settlement::Retire)?, items.note),
        DecideCommand::Keep(items) => (settlements(&kb, &items, Settlement::Keep)?, items.note),
        DecideCommand::Reassign(asked) => (asked.actions(&kb), asked.note),
        DecideCommand::Set(cell) => (vec![cell.action(&kb).await], cell.note),
        DecideCommand::Layout(layout) => {
            (layout.actions(&kb).await?.into_iter().map(Ok).collect(), layout.note)
        }
        DecideCommand::Page(page) => (vec![page.action(&kb)], page.note),
        DecideCommand::Fact(facts) => (facts.actions(&kb).await?, facts.note),
        DecideCommand::Rename { target, name: to, note } => match target.split_once('.') {
            Some((owner, from)) => (
                one(Action::RenameProperty {
                    object_type: owner.to_owned(),
                    from: from.to_owned(),
                    to,
                }),
                note,
            ),
            None => (one(Action::RenameType { from: target, to }), note),
        },
        DecideCommand::Merge { from, into, note } => (one(merger(from, into)?), note),
        DecideCommand::Retype { target: (object_type, property), to, note } => {
            (one(Action::Retype { object_type, property, to }), note)
        }
        DecideCommand::Fill { target: (object_type, property), from, value, note } => (
            one(Action::Fill {
                object_type,
                property,
                source: from.or(value.map(ValueSource::Constant)),
            }),
            note,
        ),
        DecideCommand::Alias { target: (object_type, property), value, alias, note } => {
            (one(Action::Alias { object_type, property, from: value, to: alias }), note)
        }
    };
    decide_all(kb, actions, &note.text, out).await
}

fn merger(from: String, into: String) -> Result<Action> {
    let Some((owner, property)) = from.split_once('.') else {
        return Ok(Action::MergeTypes { from, into });
    };
    let into = match into.split_once('.') {
        Some((other, _)) if other != owner => {
            bail!("properties of two ObjectTypes cannot be merged; merge the types")
        }
        qualified => qualified.map_or(into.as_str(), |(_, name)| name).to_owned(),
    };
    Ok(Action::MergeProperties { object_type: owner.to_owned(), from: property.to_owned(), into })
}

async fn undo_latest(kb: Arc<Kb>, out: Output) -> Result<Exit> {
    let before = kb.catalog.read(|tx| tx.counters())?;
    let (summary, minted) = undo(&kb, None)?;
    let landed = land_corrections(&kb).await;
    let version = minted.unwrap_or(kb.catalog.read(|tx| tx.counters())?.version);
    out.show(&json!({"summary": summary, "version": version}), || {
        vec![format!("Version {version}: {summary}")]
    })?;
    if minted.is_some() {
        publish(&kb)?;
        // What it brought back may be in no view yet.
        let now = kb.catalog.read(|tx| tx.counters())?;
        if now.input > before.input.max(now.modelled) && now.published >= version {
            Runtime::model(kb, std::future::pending()).await?;
        }
    }
    landed.map(|()| Exit::Done)
}

fn list(config: &Config, out: Output) -> Result<Exit> {
    let items = listings::read(config, |tx| tx.open_items())?;
    let entries = items.iter().map(|item| {
        let (object_type, mapping) = item.drift.proposed.backing().unzip();
        json!({
            "id": item.id, "family": item.drift.family, "kind": item.drift.kind, "reason": item.drift.reason,
            "document": item.document, "opened_at": item.opened_at, "object_type": object_type, "mapping": mapping,
            "shaping": item.drift.proposed.shaping().filter(|shaping| !shaping.is_none()),
            "rewording": item.rewording(),
        })
    });
    out.show(&entries.collect_vec(), || {
        let rows = items.iter().map(|item| {
            [
                item.id.to_string(),
                item.document.clone(),
                item.drift.family.to_string(),
                item.drift.kind.word().to_owned(),
                item.drift.reason.clone(),
            ]
        });
        table(
            &[Number("id"), Text("document"), Text("family"), Text("kind"), Text("reason")],
            rows,
            "Nothing is parked.",
        )
    })
}

fn log(config: &Config, out: Output) -> Result<Exit> {
    let (decisions, counters) = listings::read(config, |tx| Ok((tx.decisions()?, tx.counters()?)))?;
    out.show(&decisions, || {
        let rows = decisions.iter().rev().map(|decision| {
            let state = match decision.undone {
                true => "undone",
                false if decision.is_waiting(counters.published) => "waiting",
                false => "published",
            };
            [
                decision.version.to_string(),
                local_time(decision.at),
                decision.who.clone(),
                state.to_owned(),
                decision.summary.clone(),
                decision.note.clone(),
            ]
        });
        table(
            &[
                Number("version"),
                Text("when"),
                Text("who"),
                Text("state"),
                Text("decision"),
                Text("note"),
            ],
            rows,
            "No decision has been made.",
        )
    })
}

fn settlements(kb: &Kb, items: &SettleArgs, verdict: Settlement) -> Result<Vec<Result<Action>>> {
    let (open, ontology) = kb.catalog.read(|tx| Ok((tx.open_items()?, tx.active()?.ontology)))?;
    // Nothing is left to accept of a correction whose row has gone.
    let can_be = |item: &&Item| {
        verdict != Settlement::Accept || item.lapse().is_none_or(|lapse| lapse.renewed.is_some())
    };
    let all = open
        .iter()
        .filter(|_| items.all)
        .filter(can_be)
        .map(|item| Ok(Action::Settle { item: item.id, verdict }));
    let named = items.ids.iter().map(|id| match (id.parse(), TableId::parse(id)) {
        (Ok(number), _) if id.len() <= ITEM_DIGITS => {
            Ok(Action::Settle { item: ItemId(number), verdict })
        }
        _ if verdict == Settlement::Accept => remedy(kb, id),
        _ if verdict != Settlement::Retire => {
            Err(eyre!("{id} is not an item's number; `strata review list` shows them"))
        }
        (_, Some(table)) => one_table(kb, &table)
            .map(|(family, table)| Action::Retire { family, selection: Some(table) }),
        _ if ontology.resolve(id).is_ok_and(|name| ontology.object_types.contains_key(&name)) => {
            Ok(Action::RetireType { name: id.clone() })
        }
        _ => Ok(Action::Retire { family: FamilyId(id.clone()), selection: None }),
    });
    Ok(all.chain(named).collect())
}

/// The correction that a finding comes with.
fn remedy(kb: &Kb, id: &str) -> Result<Action> {
    match kb.catalog.read(|tx| tx.findings())?.into_iter().find(|finding| finding.id.0 == id) {
        Some(finding) => {
            finding.remedy.ok_or_else(|| eyre!("finding {id} comes with no correction to accept"))
        }
        None => bail!(
            "{id} is not an item's number or an open finding; `strata review list` and `strata findings` show them"
        ),
    }
}

/// One refusal does not stop the others. A correction is tried on its document first, after those before it.
async fn decide_all(
    kb: Arc<Kb>,
    actions: Vec<Result<Action>>,
    why: &str,
    out: Output,
) -> Result<Exit> {
    let (mut sound, mut refusals) = (Vec::new(), Vec::new());
    let mut passed: HashMap<DocumentId, Vec<Correction>> = HashMap::new();
    for action in actions {
        let mut tried = Ok(Preview::default());
        if let Some((document, correction)) =
            action.as_ref().ok().and_then(|of| preview::to_try(&kb, of))
        {
            let all = passed.entry(document.clone()).or_default();
            all.push(correction);
            tried = preview::of_corrections(&kb, &document, all).await;
            all.truncate(all.len() - usize::from(tried.is_err()));
        }
        match tried.and_then(|preview| Ok((action?, preview))) {
            Ok((action, preview)) => {
                preview.warnings.iter().for_each(|warning| note(warning));
                sound.push(action);
            }
            Err(refusal) => refusals.push(refusal),
        }
    }
    let before = kb.catalog.read(|tx| tx.active())?.ontology;
    let Decided { made, refused } = decide(&kb, sound, why)?;
    refusals
        .iter()
        .chain(&refused)
        .map(Report::to_string)
        .unique()
        .for_each(|refusal| note(&refusal));
    let landed = land_corrections(&kb).await;
    let (mut logged, after) = kb.catalog.read(|tx| Ok((tx.decisions()?, tx.active()?.ontology)))?;
    logged.retain(|entry| made.iter().any(|own| own.id == entry.id));
    logged.reverse();
    out.show(&logged, || {
        let line = |Decision { version, summary, .. }: &Decision| match version.0 {
            0 => format!("Waiting: {summary}"),
            _ => format!("Version {version}: {summary}"),
        };
        logged.iter().map(line).collect()
    })?;
    for name in before.object_types.keys().filter(|name| !after.object_types.contains_key(*name)) {
        note(&format!("there is no view {} any more", view_name(name)));
    }
    if made.iter().any(|decision| decision.version.0 > 0) {
        publish(&kb)?;
    }
    landed.map(|()| Exit::failed_if(!refusals.is_empty() || !refused.is_empty()))
}

/// Runs the pipeline for the documents that this process has queued, unless another program keeps
/// the warehouse for as long as a decision waits.
async fn land_corrections(kb: &Arc<Kb>) -> Result<()> {
    if !kb.has_claims()? {
        return Ok(());
    }
    let given_up = async {
        loop {
            tokio::time::sleep(LOCK_PATIENCE).await;
            if !kb.foreign_holders()?.is_empty() {
                break;
            }
        }
        note(
            "the correction is kept, and waits for the next ingest or console: another program has the warehouse",
        );
        Ok(())
    };
    ingest::run_through(Arc::clone(kb), HashSet::new(), given_up).await
}

/// The decision is safe in the catalog whether or not the warehouse can be had.
fn publish(kb: &Kb) -> Result<Exit> {
    match kb.publish(&CancellationToken::new()) {
        Err(busy @ StoreError::Busy { .. }) => note(&format!(
            "the decision is kept, and waits for the next write to publish it: {busy}"
        )),
        published => published?,
    }
    ingest::tell_of_views(kb)?;
    Ok(Exit::Done)
}
