//! `review`: what a steward does in the console, from a script.

use std::sync::Arc;

use color_eyre::eyre::{Result, eyre};
use itertools::Itertools;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::args::{Items, ReviewCommand};
use super::listings::{self, local_time};
use super::output::Column::{Number, Text};
use super::output::{Output, note, table};
use super::{Exit, findings, ingest};
use crate::config::Config;
use crate::model::ids::{FamilyId, ItemId};
use crate::model::review::{Action, Settlement};
use crate::pipeline::decide::{decide, undo};
use crate::pipeline::{Kb, Runtime};
use crate::store::StoreError;

/// Family ids are longer than this, and item numbers never get so long.
const ITEM_DIGITS: usize = 9;

pub async fn run(config: &Config, command: ReviewCommand, out: Output) -> Result<Exit> {
    let open = || Kb::open(config, false);
    let (action, note) = match command {
        ReviewCommand::List => return list(config, out),
        ReviewCommand::Log => return log(config, out),
        ReviewCommand::Accept(items) => return settle(&*open()?, &items, Settlement::Accept, out),
        ReviewCommand::Retire(items) => return settle(&*open()?, &items, Settlement::Retire, out),
        ReviewCommand::Keep(items) => return settle(&*open()?, &items, Settlement::Keep, out),
        ReviewCommand::Dismiss(chosen) => return findings::dismiss(&*open()?, chosen, out),
        ReviewCommand::Reconsider { family } => {
            open()?.reconsider(&FamilyId(family))?;
            return ingest::model(config, out).await;
        }
        ReviewCommand::Undo => return undo_latest(open()?, out).await,
        ReviewCommand::Reassign(asked) => {
            let kb = open()?;
            return decide_each(&kb, [asked.action(&kb)], &asked.note.text, out);
        }
        ReviewCommand::Rename { target, name: to, note } => match target.split_once('.') {
            Some((owner, from)) => (
                Action::RenameProperty { object_type: owner.to_owned(), from: from.to_owned(), to },
                note,
            ),
            None => (Action::RenameType { from: target, to }, note),
        },
        ReviewCommand::Alias { target: (object_type, property), value, alias, note } => {
            (Action::Alias { object_type, property, from: value, to: alias }, note)
        }
    };
    decide_each(&*open()?, [Ok(action)], &note.text, out)
}

async fn undo_latest(kb: Arc<Kb>, out: Output) -> Result<Exit> {
    let before = kb.catalog.read(|tx| tx.counters())?;
    let (summary, minted) = undo(&kb, None)?;
    let version = minted.unwrap_or(before.version);
    out.show(&json!({"summary": summary, "version": version}), || {
        vec![format!("Version {version}: {summary}")]
    })?;
    if minted.is_some() {
        publish(&kb)?;
        // What it brought back may be in no view yet.
        let now = kb.catalog.read(|tx| tx.counters())?;
        if now.input > before.input.max(now.modelled) && now.published >= version {
            Runtime::model(kb).await?;
        }
    }
    Ok(Exit::Done)
}

fn list(config: &Config, out: Output) -> Result<Exit> {
    let items = listings::read(config, |tx| tx.open_items())?;
    let entries = items.iter().map(|item| {
        let (object_type, mapping) = item.drift.proposed.backing().unzip();
        json!({
            "id": item.id, "family": item.drift.family, "kind": item.drift.kind, "reason": item.drift.reason,
            "document": item.document, "opened_at": item.opened_at, "object_type": object_type, "mapping": mapping,
            "shaping": item.drift.proposed.shaping().filter(|shaping| !shaping.is_none()),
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

fn settle(kb: &Kb, items: &Items, verdict: Settlement, out: Output) -> Result<Exit> {
    let open = if items.all { kb.catalog.read(|tx| tx.open_items())? } else { Vec::new() };
    let named = items.ids.iter().map(|id| match id.parse() {
        Ok(number) if id.len() <= ITEM_DIGITS => {
            Ok(Action::Settle { item: ItemId(number), verdict })
        }
        _ if verdict == Settlement::Retire => Ok(Action::Retire { family: FamilyId(id.clone()) }),
        _ => Err(eyre!("{id} is not an item's number; `strata review list` shows them")),
    });
    decide_each(
        kb,
        open.iter().map(|item| Ok(Action::Settle { item: item.id, verdict })).chain(named),
        &items.note.text,
        out,
    )
}

/// One refusal does not stop the others.
fn decide_each(
    kb: &Kb,
    actions: impl IntoIterator<Item = Result<Action>>,
    why: &str,
    out: Output,
) -> Result<Exit> {
    let (made, refused): (Vec<_>, Vec<_>) =
        actions.into_iter().map(|action| decide(kb, action?, why)).partition_result();
    refused.iter().for_each(|refusal| note(&refusal.to_string()));
    out.show(&made, || {
        made.iter()
            .map(|decision| format!("Version {}: {}", decision.version, decision.summary))
            .collect()
    })?;
    if !made.is_empty() {
        publish(kb)?;
    }
    Ok(Exit::failed_if(!refused.is_empty()))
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
