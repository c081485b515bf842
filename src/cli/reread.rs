//! `reread`: puts stored documents through this reader.

use color_eyre::eyre::{Result, eyre};
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::Exit;
use super::ingest::{follow_ups, run_through};
use super::output::{Output, note};
use crate::config::Config;
use crate::model::ids::LoadSeq;
use crate::model::listing::DocumentRow;
use crate::model::words::count;
use crate::pipeline::{Kb, originals};
use crate::store::catalog::Original;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
enum RereadOutcome {
    Unchanged,
    Replaced,
    Waiting,
    Failed,
}

#[derive(Serialize)]
struct Reread {
    name: String,
    outcome: RereadOutcome,
    reason: Option<String>,
}

pub async fn reread(config: &Config, names: &[String], out: Output) -> Result<Exit> {
    let kb = Kb::open(config, true)?;
    kb.check_coordination()?;
    let (mut results, mut queued) = (Vec::new(), Vec::<(Original, Option<LoadSeq>)>::new());
    for original in chosen(&kb, names)? {
        match originals::secure(&kb, &original)? {
            Ok(()) => {
                let before = kb.catalog.read(|tx| tx.latest_reading(&original.document))?;
                queued.push((original, before));
            }
            Err(cause) => results.push(Reread {
                name: original.name,
                outcome: RereadOutcome::Failed,
                reason: Some(cause),
            }),
        }
    }
    let documents = queued.iter().map(|(original, _)| original.document.clone()).collect();
    run_through(kb.clone(), documents, std::future::pending()).await?;

    let (version, parked, findings) = kb.catalog.read(|tx| {
        let documents = tx.documents()?.into_iter().into_group_map_by(|row| row.name.clone());
        for (Original { document, name, .. }, before) in queued {
            let row: Option<&DocumentRow> = documents.get(&name).and_then(|rows| rows.first());
            let (error, waiting) =
                row.map(|row| (row.error.clone(), row.waiting.clone())).unwrap_or_default();
            let (outcome, reason) = match (error, waiting) {
                (Some(error), _) => (RereadOutcome::Failed, Some(error)),
                (_, Some(waiting)) => (RereadOutcome::Waiting, Some(waiting)),
                _ if tx.latest_reading(&document)? == before => (RereadOutcome::Unchanged, None),
                _ => (RereadOutcome::Replaced, None),
            };
            results.push(Reread { name, outcome, reason });
        }
        Ok((tx.counters()?.version, tx.open_items()?.len(), tx.findings()?.len()))
    })?;
    for Reread { name, reason, .. } in &results {
        reason.iter().for_each(|reason| note(&format!("{name}: {reason}")));
    }
    let value =
        json!({"version": version, "parked": parked, "findings": findings, "documents": results});
    out.show(&value, || {
        let tallies = results.iter().counts_by(|result| result.outcome).into_iter().sorted();
        let tallies = tallies
            .map(|(outcome, n)| format!("; {n} {}", format!("{outcome:?}").to_lowercase()))
            .join("");
        let read = count(results.len(), "document", "documents");
        [format!("{read}{tallies}. The model is at version {version}.")]
            .into_iter()
            .chain(follow_ups(parked, findings))
            .collect()
    })?;
    Ok(Exit::failed_if(results.iter().any(|result| result.outcome == RereadOutcome::Failed)))
}

fn chosen(kb: &Kb, names: &[String]) -> Result<Vec<Original>> {
    if names.is_empty() {
        return Ok(kb
            .catalog
            .read(|tx| tx.originals())?
            .into_iter()
            .filter(|one| one.wanted)
            .collect());
    }
    let named = names.iter().map(|name| {
        let path = kb.find(name)?;
        let original = kb.catalog.read(|tx| tx.original(&tx.document_at(&path)?))?;
        original
            .ok_or_else(|| eyre!("{name} has not been read yet; `strata ingest` tries it again"))
    });
    named.process_results(|named| named.unique_by(|original| original.document.clone()).collect())
}
