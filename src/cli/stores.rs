//! `verify`, `rebuild` and `backup`: the commands that look after the stores.

use std::collections::HashSet;
use std::path::Path;

use color_eyre::eyre::{Result, bail};
use itertools::Itertools;
use serde_json::json;

use super::ingest::{run_through, until_interrupted};
use super::output::{Output, note};
use super::{Exit, cores};
use crate::config::Config;
use crate::model::words::count;
use crate::pipeline::rebuild::{ReadingFate, Rebuilt};
use crate::pipeline::{self, Kb};
use crate::store::CATALOG_FILE;

/// A mistyped name would otherwise pass for a sound, empty knowledgebase.
fn require_kb(config: &Config) -> Result<()> {
    if !config.kb_folder().join(CATALOG_FILE).exists() {
        bail!(
            "{} holds no catalog; check --home and --kb, or restore a backup",
            config.kb_folder().display()
        );
    }
    Ok(())
}

pub fn verify(config: &Config, out: Output) -> Result<Exit> {
    require_kb(config)?;
    let report = pipeline::verify::verify(&*Kb::look(config)?)?;
    report.damage.iter().for_each(|damage| note(damage));
    if let [first, ..] = &report.unkept[..] {
        let documents = count(report.unkept.len(), "document", "documents");
        note(&format!(
            "the bytes of {documents}, such as {first}, are not kept yet; ingest the same files again, from any folder"
        ));
    }
    out.show(&report, || {
        let size =
            [count(report.documents, "document", "documents"), count(report.rows, "row", "rows")]
                .join(" and ");
        vec![match report.damage.len() {
            0 => format!("Checked {size}: all is sound."),
            found => format!("Checked {size}: {}.", count(found, "fault", "faults")),
        }]
    })?;
    Ok(Exit::failed_if(!report.damage.is_empty()))
}

pub async fn rebuild(config: &Config, without_lost: bool, out: Output) -> Result<Exit> {
    require_kb(config)?;
    let kb = Kb::open(config, true)?;
    let Rebuilt { fates, old_file } =
        until_interrupted(pipeline::rebuild::rebuild(&kb, cores(), without_lost)).await?;
    let named = |is_it: fn(&ReadingFate) -> bool| {
        fates.iter().filter(|(_, fate)| is_it(fate)).map(|(name, _)| name).collect_vec()
    };
    let (remade, carried) = (
        named(|fate| *fate == ReadingFate::Remade).len(),
        named(|fate| *fate == ReadingFate::Carried),
    );
    let (renewed, lost) = (
        named(|fate| *fate == ReadingFate::Renewed),
        named(|fate| matches!(fate, ReadingFate::Lost(_))),
    );
    lost.iter().for_each(|name| {
        note(&format!(
            "{name}: its rows are lost; `strata documents` says how to have it read again"
        ))
    });

    let unfinished = kb
        .catalog
        .read(|tx| Ok(tx.warehouse_is_behind()? || !tx.pending_documents()?.is_empty()))?;
    if unfinished {
        run_through(kb, HashSet::new(), std::future::pending()).await?;
    }
    let old_file = old_file.map(|file| file.to_string_lossy().into_owned());
    let value = json!({"remade": remade, "carried": carried, "renewed": renewed, "lost": lost, "old_warehouse": old_file});
    out.show(&value, || {
        let parts = [
            (remade, "made again from the kept documents"),
            (carried.len(), "carried over from the old file"),
            (renewed.len(), "read afresh, since the older reader's rows were lost"),
            (lost.len(), "lost"),
        ];
        let parts = parts
            .iter()
            .filter(|(n, _)| *n > 0)
            .map(|(n, how)| format!("  {} {how}", count(*n, "reading", "readings")));
        let kept = old_file
            .iter()
            .map(|file| format!("The old file, with any tables of your own, is kept as {file}."));
        ["Rebuilt the warehouse.".to_owned()].into_iter().chain(parts).chain(kept).collect()
    })
}

pub fn backup(config: &Config, home: &Path, out: Output) -> Result<Exit> {
    require_kb(config)?;
    let backup = pipeline::backup::backup(&*Kb::look(config)?, home)?;
    backup.damage.iter().for_each(|damage| note(damage));
    let folder = backup.folder.to_string_lossy();
    let value = json!({"folder": folder, "version": backup.version, "documents": backup.documents, "damage": backup.damage});
    out.show(&value, || {
        vec![format!(
            "Copied version {}, with {}, to {folder}.",
            backup.version,
            count(backup.documents, "document", "documents")
        )]
    })?;
    Ok(Exit::failed_if(!backup.damage.is_empty()))
}
