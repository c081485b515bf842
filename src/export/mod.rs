//! The views and the model, in other tools' formats.

mod dbt;
mod mermaid;
pub mod rows;

use std::fs;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, bail};
use tokio_util::sync::CancellationToken;

use crate::model::ontology::Ontology;
use crate::store::warehouse::{Gatekeeper, Purpose};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One file per governed view
    Parquet,
    /// One file per governed view, safe to open in a spreadsheet
    Csv,
    /// A dbt project with a source and a model per governed view
    Dbt,
    /// An entity-relationship diagram of the ObjectTypes
    Mermaid,
}

/// Returns the files that it wrote.
pub fn export(
    format: Format,
    ontology: &Ontology,
    gatekeeper: &Gatekeeper,
    folder: &Path,
) -> Result<Vec<PathBuf>> {
    if ontology.object_types.is_empty() {
        bail!(
            "there is no ObjectType to export yet; `strata families` says where each family stands"
        );
    }
    let texts = match format {
        Format::Parquet | Format::Csv => return copy_views(format, gatekeeper, folder),
        Format::Dbt => dbt::project(ontology, gatekeeper.file()),
        Format::Mermaid => vec![("ontology.mmd".into(), mermaid::diagram(ontology))],
    };
    let write = |(name, text): (PathBuf, String)| {
        let file = folder.join(name);
        create_folder(file.parent().unwrap_or(folder))?;
        fs::write(&file, text).wrap_err_with(|| format!("cannot write {}", file.display()))?;
        Ok(file)
    };
    texts.into_iter().map(write).collect()
}

/// One hold, so that all files are of one version.
fn copy_views(format: Format, gatekeeper: &Gatekeeper, folder: &Path) -> Result<Vec<PathBuf>> {
    create_folder(folder)?;
    // Absolute, or DuckDB would read `~` and URL schemes into it.
    let folder = std::path::absolute(folder)?;
    let purpose = Purpose::new("export", folder.to_string_lossy(), &CancellationToken::new());
    Ok(gatekeeper.visit(&purpose, |warehouse| {
        let copy = |view: String| {
            let file = folder.join(&view).with_extension(if format == Format::Csv {
                "csv"
            } else {
                "parquet"
            });
            if format == Format::Csv {
                warehouse.copy_to_csv(&view, &file)
            } else {
                warehouse.copy_to_parquet(&view, &file)
            }
            .map(|()| file)
        };
        warehouse.views()?.into_iter().map(copy).collect()
    })?)
}

pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .wrap_err_with(|| format!("cannot create the folder {}", folder.display()))
}
