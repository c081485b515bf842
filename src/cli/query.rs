//! The commands that read the warehouse: `query` and `export`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use color_eyre::eyre::{Result, eyre};
use itertools::Itertools;

use super::args::RowFormat;
use super::output::{Column, Output, escape, note, table};
use super::{Exit, listings};
use crate::config::Config;
use crate::export::rows::{write_csv, write_json};
use crate::export::{self, Format};
use crate::model::rows::{CellKind, Rows};
use crate::model::words::count;
use crate::pipeline::{self, Kb};

pub async fn query(config: &Config, sql: &str, format: RowFormat, out: Output) -> Result<Exit> {
    warn_if_behind(config)?;
    let mut rows =
        pipeline::query::run(config, sql, usize::MAX).await.map_err(|cause| eyre!(cause))?;
    let mut stdout = BufWriter::new(io::stdout());
    match if out.json { RowFormat::Json } else { format } {
        RowFormat::Table => return out.show(&(), || lines(rows)),
        RowFormat::Json => write_json(&rows, &mut stdout)?,
        RowFormat::Csv => {
            if io::stdout().is_terminal() {
                rows.rows
                    .iter_mut()
                    .flatten()
                    .flatten()
                    .for_each(|cell| *cell = escape(cell).into_owned());
            }
            write_csv(&rows, &mut stdout)?;
        }
    }
    stdout.flush()?;
    Ok(Exit::Done)
}

fn lines(Rows { columns, rows, .. }: Rows) -> Vec<String> {
    let total = rows.len();
    let columns = columns.iter().map(|column| match column.kind {
        CellKind::Number => Column::Number(&column.name),
        CellKind::Boolean | CellKind::Text => Column::Text(&column.name),
    });
    let mut lines = table(
        &columns.collect_vec(),
        rows.into_iter().map(|row| row.into_iter().map(Option::unwrap_or_default)),
        "(0 rows)",
    );
    lines.extend((total > 0).then(|| format!("({})", count(total, "row", "rows"))));
    lines
}

pub fn export(config: &Config, folder: &Path, format: Format, out: Output) -> Result<Exit> {
    warn_if_behind(config)?;
    let kb = Kb::look(config)?;
    let ontology = kb.catalog.read(|tx| tx.active())?.ontology;
    let files = export::export(format, &ontology, &kb.gatekeeper, folder)?;
    let files = files.iter().map(|file| file.to_string_lossy()).collect_vec();
    out.show(&files, || {
        vec![format!("Wrote {} to {}.", count(files.len(), "file", "files"), folder.display())]
    })
}

/// Reading repairs nothing, so it only says when the views are not the active ones.
fn warn_if_behind(config: &Config) -> Result<()> {
    let counters = listings::read(config, |tx| tx.counters())?;
    if counters.published < counters.version {
        note(&format!(
            "the views may still show version {}, not {}; `strata model` publishes it",
            counters.published, counters.version
        ));
    }
    Ok(())
}
