//! `query`: where its SQL comes from, and how its rows are shown.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use color_eyre::eyre::{Result, WrapErr, bail, eyre};
use itertools::Itertools;

use super::output::{Column, Output, escape, note, table};
use super::{Exit, Usage, listings};
use crate::config::Config;
use crate::export::rows::{write_csv, write_json};
use crate::model::rows::{CellKind, Rows};
use crate::model::words::count;
use crate::pipeline;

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
    let mut rows =
        pipeline::query::run(config, &sql, usize::MAX).await.map_err(|cause| eyre!(cause))?;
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
        CellKind::Boolean | CellKind::Text | CellKind::Nested => Column::Text(&column.name),
    });
    let mut lines = table(
        &columns.collect_vec(),
        rows.into_iter().map(|row| row.into_iter().map(Option::unwrap_or_default)),
        "(0 rows)",
    );
    lines.extend((total > 0).then(|| format!("({})", count(total, "row", "rows"))));
    lines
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
