//! `query`: where its SQL comes from, and how its rows are shown.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use color_eyre::eyre::{Result, WrapErr, bail, eyre};
use itertools::Itertools;

use super::output::{ColumnWidths, Output, OutputColumn, escape, note};
use super::{Exit, Usage, listings};
use crate::config::Config;
use crate::export::rows::{write_csv, write_json};
use crate::model::rows::{CellKind, Row, Rows};
use crate::model::words::count;
use crate::pipeline::query::QueryAnswer;

#[derive(Debug, Args)]
pub struct QueryArgs {
    /// The statements; `-`, or none with piped input, reads them from standard input
    #[arg(allow_hyphen_values = true, value_parser = sql_text)]
    sql: Option<String>,
    /// Read the statements from this file
    #[arg(long, value_name = "FILE", conflicts_with = "sql")]
    file: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: RowFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
enum RowFormat {
    #[default]
    Table,
    Csv,
    Json,
}

/// SQL may start with a `--` comment, but then goes on to another line, which no flag does.
pub fn sql_text(text: &str) -> Result<String, &'static str> {
    if text.starts_with('-') && text != "-" && !text.contains(['\n', '\r']) {
        return Err("it is neither a flag nor a statement");
    }
    Ok(text.to_owned())
}

impl QueryArgs {
    fn sql(self) -> Result<String> {
        let text = match (self.sql.as_deref(), &self.file) {
            (_, Some(file)) => fs::read_to_string(file)
                .wrap_err_with(|| format!("cannot read {}", file.display()))?,
            (None, None) if io::stdin().is_terminal() => {
                bail!(Usage("give the SQL, or --file FILE, or pipe it in".to_owned()))
            }
            (None | Some("-"), None) => {
                io::read_to_string(io::stdin()).wrap_err("cannot read standard input")?
            }
            (Some(sql), None) => sql.to_owned(),
        };
        // Some editors start a file with a byte order mark.
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }
}

pub async fn query(config: &Config, args: QueryArgs, out: Output) -> Result<Exit> {
    let (format, sql) = (args.format, args.sql()?);
    warn_if_behind(config)?;
    let mut answer = QueryAnswer::to(config, &sql).await.map_err(|cause| eyre!(cause))?;
    let mut stdout = BufWriter::new(io::stdout());
    match if out.json { RowFormat::Json } else { format } {
        RowFormat::Table => write_table(&mut answer, &mut stdout)?,
        RowFormat::Json => write_json(answer.batches()?, &mut stdout)?,
        RowFormat::Csv if io::stdout().is_terminal() => {
            write_csv(answer.batches()?.map_ok(escaped), &mut stdout)?
        }
        RowFormat::Csv => write_csv(answer.batches()?, &mut stdout)?,
    }
    stdout.flush()?;
    Ok(Exit::Done)
}

fn escaped(mut batch: Rows) -> Rows {
    let cells = batch.rows.iter_mut().flatten().flatten();
    cells.for_each(|cell| *cell = escape(cell).into_owned());
    batch
}

/// It goes through the rows twice, first for the columns' widths.
fn write_table(answer: &mut QueryAnswer, out: &mut impl Write) -> io::Result<()> {
    fn cells(row: &Row) -> impl Iterator<Item = &str> {
        row.iter().map(|cell| cell.as_deref().unwrap_or_default())
    }
    let headings = answer.batches()?.next().transpose()?.unwrap_or_default().columns;
    let columns = headings.iter().map(|column| match column.kind {
        CellKind::Number => OutputColumn::Number(&column.name),
        CellKind::Boolean | CellKind::Text | CellKind::Nested => OutputColumn::Text(&column.name),
    });
    let (columns, mut total) = (columns.collect_vec(), 0_u64);
    let mut alignment = ColumnWidths::new(&columns);
    for row in answer.batches()?.map_ok(|batch| batch.rows).flatten_ok() {
        alignment.widen_for(cells(&row?));
        total += 1;
    }
    if total > 0 {
        writeln!(out, "{}", alignment.header().join("\n"))?;
    }
    for row in answer.batches()?.map_ok(|batch| batch.rows).flatten_ok() {
        writeln!(out, "{}", alignment.line(cells(&row?)))?;
    }
    writeln!(out, "({})", count(total, "row", "rows"))
}

/// Reading repairs nothing, so it only says when the views are not the active ones.
pub fn warn_if_behind(config: &Config) -> Result<()> {
    let counters = listings::read(config, |tx| tx.counters())?;
    if counters.published < counters.version {
        note(&format!(
            "the views may still show version {}, not {}; `strata model` publishes it",
            counters.published, counters.version
        ));
    }
    Ok(())
}
