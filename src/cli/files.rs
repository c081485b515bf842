//! The commands that need no knowledgebase: `extract`, `match`, `completions` and `man`.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr};
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::args::GridFormat;
use super::output::OutputColumn::{Number, Text};
use super::output::{Output, note, table};
use super::{Exit, cores};
use crate::config::Config;
use crate::export::create_folder;
use crate::export::rows::write_records;
use crate::model::grid::{Extraction, Grid};
use crate::model::names::claim;
use crate::model::words::count;
use crate::pipeline::compare;
use crate::pipeline::reader::Readers;

pub async fn extract(
    config: &Config,
    files: &[PathBuf],
    folder: &Path,
    format: GridFormat,
    out: Output,
) -> Result<Exit> {
    let packs = config.packs()?;
    create_folder(folder)?;
    let readers = Readers::new(config.page_timeout);
    let (mut written, mut stems, mut failed) = (Vec::new(), HashSet::new(), false);
    let mut extractions = stream::iter(files)
        .map(|file| readers.extract(file, &packs))
        .buffered(cores())
        .zip(stream::iter(files));
    while let Some((extraction, file)) = extractions.next().await {
        let stem = claim(&file.file_stem().unwrap_or_default().to_string_lossy(), &mut stems);
        match extraction {
            Ok(extraction) => {
                extraction
                    .diagnostics
                    .iter()
                    .for_each(|warning| note(&format!("{}: {warning}", file.display())));
                written.extend(write_grids(&extraction, folder, &stem, format)?);
            }
            Err(cause) => {
                note(&format!("{}: {cause}", file.display()));
                failed = true;
            }
        }
    }
    readers.close().await;
    out.show(&written, || {
        vec![format!("Wrote {} to {}.", count(written.len(), "file", "files"), folder.display())]
    })?;
    Ok(Exit::failed_if(failed))
}

fn write_grids(
    extraction: &Extraction,
    folder: &Path,
    stem: &str,
    format: GridFormat,
) -> Result<Vec<String>> {
    let write = |name: String, content: &dyn Fn(&mut BufWriter<File>) -> io::Result<()>| {
        let path = folder.join(name);
        let written = File::create(&path)
            .map(BufWriter::new)
            .and_then(|mut file| content(&mut file).and_then(|()| file.flush()));
        written
            .wrap_err_with(|| format!("cannot write {}", path.display()))
            .map(|()| path.to_string_lossy().into_owned())
    };
    match format {
        GridFormat::Json => {
            let tables = extraction.grids.iter().map(|grid| GridJson {
                page: grid.page,
                caption: &grid.caption,
                section: &grid.section,
                cells: grid,
            });
            let document = HashMap::from([("tables", tables.collect_vec())]);
            Ok(vec![write(format!("{stem}.json"), &|file| {
                Ok(serde_json::to_writer(file, &document)?)
            })?])
        }
        GridFormat::Csv => (extraction.grids.iter().zip(1..))
            .map(|(grid, number)| {
                write(format!("{stem}-{number}.csv"), &|file| {
                    write_records((0..grid.height()).map(|row| grid.row(row).collect()), file)
                })
            })
            .collect(),
    }
}

#[derive(Serialize)]
struct GridJson<'a> {
    page: u32,
    caption: &'a Option<String>,
    section: &'a Option<String>,
    #[serde(serialize_with = "filled_cells")]
    cells: &'a Grid,
}

#[derive(Serialize)]
struct CellJson<'a> {
    row: usize,
    col: usize,
    row_span: usize,
    col_span: usize,
    text: &'a str,
}

fn filled_cells<S: Serializer>(grid: &Grid, serializer: S) -> Result<S::Ok, S::Error> {
    let spans: HashMap<_, _> =
        grid.spans.iter().map(|span| ((span.row, span.col), (span.rows, span.cols))).collect();
    let cells = (0..grid.height()).cartesian_product(0..grid.width).map(|(row, col)| {
        let (row_span, col_span) = spans.get(&(row, col)).copied().unwrap_or((1, 1));
        CellJson { row, col, row_span, col_span, text: grid.cell(row, col) }
    });
    serializer.collect_seq(cells.filter(|cell| !cell.text.is_empty()))
}

pub async fn compare(config: &Config, a: &Path, b: &Path, out: Output) -> Result<Exit> {
    let pairs = compare::compare(config, a, b).await?;
    out.show(&pairs, || {
        let rows = pairs
            .iter()
            .map(|pair| [pair.source.clone(), pair.target.clone(), format!("{:.2}", pair.score)]);
        table(&[Text("source"), Text("target"), Number("score")], rows, "No columns match.")
    })
}

pub fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> Result<Exit> {
    // Through a buffer, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "strata", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}

pub fn man(command: clap::Command, folder: Option<&Path>) -> Result<Exit> {
    match folder {
        Some(folder) => {
            create_folder(folder).and_then(|()| Ok(clap_mangen::generate_to(command, folder)?))?
        }
        None => clap_mangen::Man::new(command).render(&mut io::stdout())?,
    }
    Ok(Exit::Done)
}
