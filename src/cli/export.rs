//! `export`: its arguments, and what it tells of the files.

use std::path::{Path, PathBuf};

use clap::Args;
use color_eyre::eyre::{Result, bail, eyre};
use itertools::Itertools;

use super::output::{Output, note};
use super::query::{sql_text, warn_if_behind};
use super::{Exit, Usage};
use crate::config::Config;
use crate::export::{Choice, Export, ExportFormat, ExportedQuery, Folder, FolderOutcome};
use crate::model::names::{normalise, view_name};
use crate::model::words::count;
use crate::pipeline::{self, Kb};

#[derive(Debug, Args)]
pub struct ExportArgs {
    /// The folder; what an earlier export wrote there is replaced, and nothing else
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, value_enum)]
    format: ExportFormat,
    /// Only this view, which may be _documents, _dictionary, _facts or _set_apart; repeat for more
    #[arg(long = "view", value_name = "NAME")]
    views: Vec<String>,
    /// Only the result of this SQL, which runs as in `strata query`
    #[arg(long, value_name = "SQL", allow_hyphen_values = true, value_parser = sql_text)]
    query: Option<String>,
    /// What to call the query's file or sheet
    #[arg(long, default_value = "query", requires = "query", value_parser = name)]
    name: String,
}

fn name(text: &str) -> Result<String, &'static str> {
    Some(normalise(text)).filter(|name| !name.is_empty()).ok_or("give letters or digits")
}

pub async fn export(config: &Config, args: ExportArgs, out: Output) -> Result<Exit> {
    let ExportArgs { out: path, format, views, query, name } = args;
    let is_choice = !views.is_empty() || query.is_some();
    if is_choice && !format.holds_rows() {
        bail!(Usage("--view and --query go with the formats parquet, csv and xlsx".to_owned()));
    }
    warn_if_behind(config)?;
    let kb = Kb::look(config)?;
    let ontology = kb.catalog.read(|tx| tx.active())?.ontology;
    if !is_choice && ontology.object_types.is_empty() {
        bail!(
            "there is no ObjectType to export yet; `strata families` says where each family stands"
        );
    }
    if query.is_some() && ontology.object_types.keys().any(|known| view_name(known) == name) {
        bail!("{name} is the name of a view; give the query another with --name");
    }

    let folder = Folder::open(&path)?;
    let answer =
        query.map(|sql| ExportedQuery { name, sql, parquet: folder.workshop().join("answer") });
    if let Some(ExportedQuery { sql, parquet, .. }) = &answer {
        pipeline::query::save(config, sql, parquet).await.map_err(|cause| eyre!(cause))?;
    }
    let choice = Choice { views, answer };
    let export = Export { kb: &config.kb, ontology: &ontology, gatekeeper: &kb.gatekeeper, choice };
    report(&export.write(format, folder, note)?, &path, out)
}

fn report(outcome: &FolderOutcome, folder: &Path, out: Output) -> Result<Exit> {
    let FolderOutcome { written, removed, spared, in_the_way } = outcome;
    for file in spared {
        note(&format!("{} is out of date, but was changed by hand and so stays", file.display()));
    }
    for file in in_the_way {
        note(&format!(
            "{} was not replaced, since it is not as an export left it; move it away and export again",
            file.display()
        ));
    }
    out.show(&written.iter().map(|file| file.to_string_lossy()).collect_vec(), || {
        let wrote = match &written[..] {
            [only] => format!("Wrote {}.", only.display()),
            all => format!("Wrote {} to {}.", count(all.len(), "file", "files"), folder.display()),
        };
        let removed = removed.iter().map(|file| format!("Removed the old {}.", file.display()));
        [wrote].into_iter().chain(removed).collect()
    })?;
    Ok(Exit::failed_if(!in_the_way.is_empty()))
}
