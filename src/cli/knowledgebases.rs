//! Which knowledgebases a home has, and what stands in for one that it has not.

use std::fs;
use std::path::Path;
use std::time::Duration;

use color_eyre::eyre::{Result, WrapErr};
use itertools::Itertools;
use serde_json::json;
use tempfile::TempDir;

use super::Exit;
use super::output::OutputColumn::Text;
use super::output::{Output, note, table};
use crate::config::{Config, is_kb_name};
use crate::store::files::if_there;
use crate::store::{CATALOG_FILE, WAREHOUSE_FILE};

const POLL: Duration = Duration::from_millis(250);

/// Those in the home, sorted. It opens none of them.
pub fn names(config: &Config) -> Result<Vec<String>> {
    let entries = if_there(fs::read_dir(&config.home))
        .wrap_err_with(|| format!("cannot read the folder {}", config.home.display()))?;
    let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
    let names = names.filter_map(|name| name.into_string().ok()).filter(|name| is_kb_name(name));
    Ok(names.filter(|name| holds_one(&config.home.join(name))).sorted().collect())
}

/// A damaged one counts, and so does a folder that this user may not enter: opening it says why not.
fn holds_one(folder: &Path) -> bool {
    let may_exist = |file| folder.join(file).try_exists().unwrap_or_else(|_| !folder.is_file());
    [CATALOG_FILE, WAREHOUSE_FILE].into_iter().any(may_exist)
}

fn exists(config: &Config) -> bool {
    holds_one(&config.kb_folder())
}

pub fn list(config: &Config, out: Output) -> Result<Exit> {
    let names = names(config)?;
    let folder = |name| config.home.join(name).to_string_lossy().into_owned();
    let listed = names
        .iter()
        .map(|name| json!({"name": name, "folder": folder(name), "selected": *name == config.kb}));
    out.show(&listed.collect_vec(), || {
        let rows = names.iter().map(|name| {
            let mark = if *name == config.kb { "yes" } else { "" };
            [name.clone(), mark.to_owned(), folder(name)]
        });
        let none = format!(
            "{} has no knowledgebase yet. `strata ingest PATH` makes one.",
            config.home.display()
        );
        table(&[Text("knowledgebase"), Text("selected"), Text("folder")], rows, &none)
    })
}

/// An empty knowledgebase in a temporary home, to look at in place of one that does not exist.
#[derive(Debug)]
pub struct StandIn {
    pub config: Config,
    _home: TempDir,
}

impl StandIn {
    pub fn if_missing(config: &Config) -> Result<Option<Self>> {
        if exists(config) {
            return Ok(None);
        }
        warn_of_missing(config);
        let home = tempfile::tempdir().wrap_err("cannot make a temporary folder")?;
        let config = Config { home: home.path().to_owned(), ..config.clone() };
        Ok(Some(Self { config, _home: home }))
    }
}

/// For a command that follows a knowledgebase, and so has no use for a stand-in.
pub async fn wait_for(config: &Config) {
    if !exists(config) {
        warn_of_missing(config);
    }
    while !exists(config) {
        tokio::time::sleep(POLL).await;
    }
}

fn warn_of_missing(config: &Config) {
    note(&format!(
        "there is no knowledgebase {} in {}; `strata knowledgebases` lists those that there are",
        config.kb,
        config.home.display()
    ));
}
