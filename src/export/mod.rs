//! The views and the model, in other tools' formats.

mod choice;
mod dbt;
mod folder;
mod mermaid;
pub mod rows;
mod unrecorded;
mod xlsx;

use std::fs;
use std::path::Path;

use color_eyre::eyre::{Result, WrapErr};
use itertools::Itertools;
use tokio_util::sync::CancellationToken;

pub use self::choice::{Choice, ExportedQuery};
use self::choice::{DICTIONARY, DOCUMENTS, ViewsAtHand};
pub use self::folder::{Folder, FolderOutcome};
use self::folder::{Series, cannot};
use crate::model::ids::Version;
use crate::model::ontology::Ontology;
use crate::store;
use crate::store::warehouse::{Gatekeeper, HoldStage, Purpose, Scratch, Warehouse};

/// A workbook is named after what was chosen, unless that takes more bytes than this.
const LONGEST_STEM: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// One file per governed view
    Parquet,
    /// One file per governed view, safe to open in a spreadsheet
    Csv,
    /// One workbook for Excel, with a sheet per governed view
    Xlsx,
    /// A dbt project with a source and a model per governed view
    Dbt,
    /// An entity-relationship diagram of the ObjectTypes
    Mermaid,
}

impl ExportFormat {
    /// The others describe the model, and take no [`Choice`].
    pub fn holds_rows(self) -> bool {
        matches!(self, Self::Parquet | Self::Csv | Self::Xlsx)
    }
}

#[derive(Debug)]
pub struct Export<'a> {
    /// The knowledgebase's name.
    pub kb: &'a str,
    pub ontology: &'a Ontology,
    pub gatekeeper: &'a Gatekeeper,
    pub choice: Choice,
}

impl Export<'_> {
    /// `remark` is told what a user would not expect of the files.
    pub fn write(
        &self,
        format: ExportFormat,
        mut folder: Folder,
        remark: impl Fn(&str),
    ) -> Result<FolderOutcome> {
        let series = match format {
            ExportFormat::Parquet => Some(self.parquet(&mut folder)?),
            ExportFormat::Csv => Some(self.csv(&mut folder)?),
            ExportFormat::Xlsx => self.workbook(&mut folder, remark).map(|()| None)?,
            ExportFormat::Dbt => {
                // A folder holds one project, whichever knowledgebase it is of.
                let series = Series("dbt".to_owned());
                let project = dbt::project(self.ontology, self.gatekeeper.file());
                stage_texts(&mut folder, project, Some(&series))?;
                Some(series)
            }
            ExportFormat::Mermaid => {
                let diagram = ("ontology.mmd".to_owned(), mermaid::diagram(self.ontology));
                stage_texts(&mut folder, [diagram], None).map(|()| None)?
            }
        };
        folder.install(series.as_ref().filter(|_| self.choice.is_everything()))
    }

    fn parquet(&self, folder: &mut Folder) -> Result<Series> {
        if let Some(ExportedQuery { name, parquet, .. }) = &self.choice.answer {
            let file = folder.stage(format!("{name}.parquet"), None);
            fs::rename(parquet, &file).wrap_err_with(cannot("write", &file))?;
        }
        self.file_per_view(folder, "parquet", Warehouse::copy_to_parquet)
    }

    fn csv(&self, folder: &mut Folder) -> Result<Series> {
        if let Some(ExportedQuery { name, parquet, .. }) = &self.choice.answer {
            let file = folder.stage(format!("{name}.csv"), None);
            Scratch::open(folder.workshop())?.copy_to_csv(parquet, &file)?;
        }
        self.file_per_view(folder, "csv", Warehouse::copy_to_csv)
    }

    /// Only governed views are of the series, so a later export of them all leaves the rest alone.
    fn file_per_view(
        &self,
        folder: &mut Folder,
        ending: &str,
        copy: fn(&Warehouse, &str, &Path) -> store::Result<()>,
    ) -> Result<Series> {
        let series = Series(format!("{ending} of {}", self.kb));
        self.each_view(&self.purpose(folder), &[], |warehouse, view| {
            let is_governed = !view.starts_with('_');
            let file = folder.stage(format!("{view}.{ending}"), is_governed.then_some(&series));
            copy(warehouse, view, &file)
        })?;
        Ok(series)
    }

    /// The hold lasts only until the views are in Parquet files, from which the sheets are made.
    fn workbook(&self, folder: &mut Folder, remark: impl Fn(&str)) -> Result<()> {
        let whole = self.choice.is_everything();
        let besides: &[&str] = if whole { &[DOCUMENTS, DICTIONARY] } else { &[] };
        let mut tables = Vec::new();
        let version = self.each_view(&self.purpose(folder), besides, |warehouse, view| {
            let parquet = folder.workshop().join(format!("view-{}", tables.len()));
            warehouse.copy_to_parquet(view, &parquet)?;
            tables.push(xlsx::ExportedTable::of_view(view, parquet, self.ontology));
            Ok(())
        })?;
        tables.extend(self.choice.answer.iter().map(xlsx::ExportedTable::of_answer));

        let chosen = tables.iter().map(|table| &table.name).join("-");
        let name = match chosen.len() {
            _ if whole => format!("{}.xlsx", self.kb),
            ..=LONGEST_STEM => format!("{}-{chosen}.xlsx", self.kb),
            _ => format!("{}-selection.xlsx", self.kb),
        };
        let title = format!("{}, version {version}", self.kb);
        let file = folder.stage(name.clone(), None);
        xlsx::write(&title, &tables, folder.workshop(), &file, remark)
            .wrap_err_with(cannot("write", &folder.path().join(name)))
    }

    /// One hold, so that all views are of one version, which it returns.
    fn each_view(
        &self,
        purpose: &Purpose,
        besides: &[&str],
        mut copy: impl FnMut(&Warehouse, &str) -> store::Result<()>,
    ) -> Result<Version> {
        self.gatekeeper.visit(purpose, |warehouse| {
            let views = match self.choice.among(&ViewsAtHand::of(warehouse)?) {
                Ok(views) => views,
                Err(unknown) => return Ok(Err(unknown)),
            };
            let mut views = views.iter().map(String::as_str).chain(besides.iter().copied());
            views.try_for_each(|view| copy(warehouse, view))?;
            Ok(Ok(warehouse.stamp()?.version))
        })?
    }

    fn purpose(&self, folder: &Folder) -> Purpose {
        Purpose::new(HoldStage::Export, folder.path().to_string_lossy(), &CancellationToken::new())
    }
}

fn stage_texts(
    folder: &mut Folder,
    texts: impl IntoIterator<Item = (String, String)>,
    series: Option<&Series>,
) -> Result<()> {
    texts.into_iter().try_for_each(|(name, text)| {
        let target = folder.path().join(&name);
        fs::write(folder.stage(name, series), text).wrap_err_with(cannot("write", &target))
    })
}

pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .wrap_err_with(|| format!("cannot create the folder {}", folder.display()))
}
