//! `review set`, `review layout`, `review page` and `review fact`: their arguments, and the
//! corrections that those ask for.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use color_eyre::eyre::{OptionExt, Report, Result, bail, eyre};
use itertools::Itertools;

use super::shared_args::Note;
use crate::config::Config;
use crate::model::correction::{self, ColumnKey, Correction, LayoutChange, Notation, RowRole};
use crate::model::grid::{Grid, SourceKind};
use crate::model::ids::{DocumentId, TableId};
use crate::model::long_form::{PERIOD_DATE, PERIOD_MONTHS, is_period_column};
use crate::model::names::normalise;
use crate::model::printout::{Pointer, PrintedRow, Printout, Traced};
use crate::model::review::Action;
use crate::model::value::{DecimalMark, Order};
use crate::model::words::word;
use crate::pipeline::reader::Readers;
use crate::pipeline::{Kb, trace};

#[derive(Debug, Args)]
pub struct SetArgs {
    /// The row's _table, which is an id in `strata tables`
    table: String,
    /// The row's _row
    row: u64,
    /// A raw column, or the property that it feeds
    column: String,
    /// A number such as -1234.5, a date such as 2024-03-31, any text, or '' for none
    #[arg(allow_hyphen_values = true)]
    value: String,
    #[command(flatten)]
    pub note: Note,
}

impl SetArgs {
    pub async fn action(&self, kb: &Kb) -> Result<Action> {
        let table = TableId(self.table.clone());
        let name = trace::raw_column(kb, &table, &self.column)?;
        let traced = trace::trace(kb, &Pointer::row(table, self.row, [name.clone()])).await?;
        if !traced.printout.marked {
            bail!(
                "{} is printed in no cell there; `review reassign --set` gives the table a constant",
                self.column
            );
        }
        let printed = traced.printout.column().and_then(|column| column.name.as_ref());
        let is_in_another = traced.printout.role() == Some(RowRole::Data) && printed != Some(&name);
        if is_in_another || [PERIOD_DATE, PERIOD_MONTHS].contains(&name.as_str()) {
            bail!(
                "{name} is worked out from the cell “{}”; set that one's own column",
                traced.printout.text()
            );
        }
        correcting(traced, |printout| printout.set_cell(self.value.trim()))
    }
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true))]
pub struct LayoutArgs {
    /// An id in `strata tables`
    table: String,
    /// Also for every table printed like it, now or later
    #[arg(long)]
    like: bool,
    /// So many rows stand above the header
    #[arg(long, group = "change", value_name = "N")]
    title_rows: Option<usize>,
    /// The header has so many rows
    #[arg(long, group = "change", value_name = "N")]
    header_rows: Option<usize>,
    /// Take a row for data, a heading, a total or a note. ROW is its _row, or its printed label
    #[arg(long, group = "change", value_parser = role, value_name = "ROW=ROLE")]
    role: Vec<(String, RowRole)>,
    /// Each cell of the column stands for the blanks below it
    #[arg(long, group = "change", value_name = "COLUMN")]
    fill_down: Vec<String>,
    /// The column's blanks stay blank
    #[arg(long, group = "change", value_name = "COLUMN")]
    no_fill_down: Vec<String>,
    /// The row starts a second table, and both keep the header
    #[arg(long, group = "change", value_name = "ROW")]
    split_at: Vec<String>,
    /// The row is the header of a second table
    #[arg(long, group = "change", value_name = "ROW")]
    start_at: Vec<String>,
    /// The table goes on from the one before it
    #[arg(long, group = "change")]
    join_previous: bool,
    /// Unpivot no column
    #[arg(long, group = "change", conflicts_with = "unpivot")]
    keep_wide: bool,
    /// Turn these columns into rows, each with its header as a label or a period
    #[arg(long, group = "change", value_delimiter = ',', value_name = "COLUMN,…")]
    unpivot: Vec<String>,
    /// MARK is point or comma
    #[arg(long, group = "change", value_parser = mark, value_name = "COLUMN=MARK")]
    decimal_mark: Vec<(String, Notation)>,
    /// ORDER is day-first or month-first. It also holds for dates in the table's headers and title
    #[arg(long, group = "change", value_parser = order, value_name = "COLUMN=ORDER")]
    date_order: Vec<(String, Notation)>,
    /// What the amounts are to be multiplied by, such as 1000; 1 for nothing
    #[arg(long, group = "change", value_parser = scale, value_name = "COLUMN=N")]
    scale: Vec<(String, Notation)>,
    /// The file's encoding, such as windows-1250
    #[arg(long, group = "change", value_parser = correction::encoding, value_name = "NAME")]
    encoding: Option<LayoutChange>,
    /// The sign between the file's fields, or tab or space
    #[arg(long, group = "change", value_parser = correction::separator, value_name = "SIGN")]
    separator: Option<LayoutChange>,
    #[command(flatten)]
    pub note: Note,
}

/// `NAME=WORD`, where the word is one of `choices` as JSON spells it, or with hyphens.
fn choice<T: Copy + serde::Serialize>(text: &str, choices: &[T]) -> Result<(String, T), String> {
    let found = text.rsplit_once('=').and_then(|(name, said)| {
        Some((name.to_owned(), *choices.iter().find(|choice| word(choice) == normalise(said))?))
    });
    found.ok_or_else(|| {
        format!(
            "end it in ={}",
            choices.iter().map(|choice| word(choice).replace('_', "-")).join(" or =")
        )
    })
}

fn role(text: &str) -> Result<(String, RowRole), String> {
    choice(text, &[RowRole::Data, RowRole::Heading, RowRole::Total, RowRole::Note])
}

fn mark(text: &str) -> Result<(String, Notation), String> {
    choice(text, &[DecimalMark::Point, DecimalMark::Comma])
        .map(|(column, mark)| (column, Notation::Mark(mark)))
}

fn order(text: &str) -> Result<(String, Notation), String> {
    choice(text, &[Order::DayFirst, Order::MonthFirst])
        .map(|(column, order)| (column, Notation::Order(order)))
}

fn scale(text: &str) -> Result<(String, Notation), String> {
    let (column, scale) = text.rsplit_once('=').ok_or("write it as COLUMN=1000")?;
    Ok((column.to_owned(), correction::scale(scale)?))
}

impl LayoutArgs {
    /// One for each change. All name the table's rows and columns as they are now.
    pub async fn actions(&self, kb: &Kb) -> Result<Vec<Action>> {
        let table = TableId(self.table.clone());
        let whole = trace::trace(kb, &Pointer::Table { table: table.clone(), page: None }).await?;
        let keys = |name: &String| self.columns(kb, &whole.printout, name);
        let mut changes =
            [&self.encoding, &self.separator].into_iter().flatten().cloned().collect_vec();
        changes.extend(self.title_rows.map(LayoutChange::TitleRows));
        changes.extend(self.header_rows.map(LayoutChange::HeaderRows));
        changes.extend(self.keep_wide.then(|| LayoutChange::Unpivot(Vec::new())));
        if !self.unpivot.is_empty() {
            changes.push(LayoutChange::Unpivot(
                self.unpivot.iter().map(keys).flatten_ok().try_collect()?,
            ));
        }
        for (names, fills) in [(&self.fill_down, true), (&self.no_fill_down, false)] {
            for key in names.iter().map(keys).flatten_ok() {
                changes.push(LayoutChange::FillDown(key?, fills));
            }
        }
        for (name, notation) in self.decimal_mark.iter().chain(&self.date_order).chain(&self.scale)
        {
            changes.push(LayoutChange::Notation(keys(name)?, *notation));
        }
        changes.extend(self.join_previous.then_some(LayoutChange::JoinPrevious));
        let of_table =
            |change| correcting(whole.clone(), |printout| printout.change(change, self.like));
        let mut actions: Vec<Action> = changes.into_iter().map(of_table).try_collect()?;

        let roles = self.role.iter().map(|(row, role)| (row, LayoutChange::Role(*role)));
        let splits = self.split_at.iter().map(|row| (row, LayoutChange::SplitAt));
        let starts = self.start_at.iter().map(|row| (row, LayoutChange::StartAt));
        for (row, change) in roles.chain(splits).chain(starts) {
            let traced = find_row(kb, &whole, row).await?;
            actions.push(correcting(traced, |printout| printout.change(change, self.like))?);
        }
        Ok(actions)
    }

    /// A period stands for the columns whose headers it was read from.
    fn columns(&self, kb: &Kb, printout: &Printout, name: &str) -> Result<Vec<ColumnKey>> {
        let name = trace::raw_column(kb, &TableId(self.table.clone()), name)?;
        let all =
            || printout.table.iter().flat_map(|table| &table.columns).map(|of| of.key.clone());
        match printout.columns_of(&name) {
            keys if !keys.is_empty() => Ok(keys),
            _ if is_period_column(&name) => Ok(all().next_back().into_iter().collect()),
            _ => bail!("{name} is worked out from other cells, and is no printed column"),
        }
    }
}

/// The table's row with this `_row`, or else the first with this label.
async fn find_row(kb: &Kb, whole: &Traced, row: &str) -> Result<Traced> {
    let table = whole.table.clone().ok_or_eyre("the table is no longer printed")?;
    if let Ok(row) = row.parse() {
        return trace::trace(kb, &Pointer::row(table, row, [])).await;
    }
    let mut traced = whole.clone();
    loop {
        let is_it = |printed: &PrintedRow| {
            let label = printed.cells.iter().find(|cell| !cell.trim().is_empty());
            printed.role.is_some() && label.is_some_and(|label| normalise(label) == normalise(row))
        };
        if let Some(at) = traced.printout.rows.iter().position(is_it) {
            traced.printout.cursor.0 = at;
            return Ok(traced);
        }
        let [_, next] = traced.printout.neighbours;
        let next = next.map(|spot| Pointer::Within(whole.document.clone(), spot));
        let lacking = || eyre!("table {table} has no row that starts with “{row}”");
        traced = trace::trace(kb, &next.ok_or_else(lacking)?).await?;
        if traced.table != whole.table {
            return Err(lacking());
        }
    }
}

fn correcting(
    traced: Traced,
    make: impl FnOnce(&Printout) -> Result<Correction, &'static str>,
) -> Result<Action> {
    let correction =
        make(&traced.printout).map_err(|refusal| eyre!("{}: {refusal}", traced.name))?;
    Ok(Action::Correct { document: traced.document, correction })
}

#[derive(Debug, Args)]
pub struct PageArgs {
    /// Its name in `strata documents`, or its path
    document: String,
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    page: u32,
    #[command(flatten)]
    pub note: Note,
}

impl PageArgs {
    pub fn action(&self, kb: &Kb) -> Result<Action> {
        Ok(Action::Correct {
            document: document(kb, &self.document)?,
            correction: Correction::ReadPage(self.page),
        })
    }
}

#[derive(Debug, Args)]
pub struct FactArgs {
    /// Its name in `strata documents`, or its path
    #[arg(required_unless_present = "from", requires = "value")]
    document: Option<String>,
    /// Such as party, valid_from or any of your own
    name: Option<String>,
    /// '' takes the fact away
    #[arg(allow_hyphen_values = true)]
    value: Option<String>,
    /// A table whose first column names documents, and whose others are facts; or one of document, name and value
    #[arg(long, conflicts_with = "document", value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    pub note: Note,
}

impl FactArgs {
    pub async fn actions(&self, kb: &Kb) -> Result<Vec<Result<Action>>> {
        match (&self.from, &self.document, &self.name, &self.value) {
            (Some(file), ..) => from_file(kb, file).await,
            (_, Some(of), Some(name), Some(value)) => Ok(vec![fact(kb, of, name, value)]),
            _ => bail!("give a document, a name and a value, or --from a file"),
        }
    }
}

/// The file is read as any document is, so it may be saved in any way that those may. Blank cells set nothing.
pub async fn from_file(kb: &Kb, file: &Path) -> Result<Vec<Result<Action>>> {
    let in_file = |cause: &dyn std::fmt::Display| eyre!("{}: {cause}", file.display());
    let grids = grids_of(&kb.config, file).await.map_err(|cause| in_file(&cause))?;
    let mut rows = grids.iter().flat_map(|grid| {
        (0..grid.height()).map(move |row| grid.row(row).map(str::trim).collect_vec())
    });
    let header =
        rows.by_ref().find(|row| row.iter().filter(|cell| !cell.is_empty()).nth(1).is_some());
    let header = header
        .ok_or_else(|| in_file(&"it needs a column of documents and a column for each fact"))?;
    if kb.find(header[0]).is_ok() {
        return Err(in_file(&"its first row must be a header, such as document,party"));
    }
    let column =
        |names: &[&str]| header.iter().position(|name| names.contains(&normalise(name).as_str()));
    let (of, long) =
        (column(&["document"]).unwrap_or(0), column(&["name", "fact"]).zip(column(&["value"])));
    let facts = rows.flat_map(|row| {
        let cell = |at: usize| row.get(at).copied().unwrap_or_default();
        let named = match long {
            Some((name, value)) => vec![(cell(name), cell(value))],
            None => {
                (0..header.len()).filter(|&at| at != of).map(|at| (header[at], cell(at))).collect()
            }
        };
        let filled = named.into_iter().filter(|(_, value)| !value.is_empty());
        filled
            .map(|(name, value)| fact(kb, cell(of), name, value).map_err(|cause| in_file(&cause)))
            .collect_vec()
    });
    Some(facts.collect_vec())
        .filter(|facts| !facts.is_empty())
        .ok_or_else(|| in_file(&"it has no facts"))
}

async fn grids_of(config: &Config, file: &Path) -> Result<Vec<Grid>> {
    let readers = Readers::new(config.page_timeout);
    let extraction = readers.extract(file, &config.packs()?).await;
    readers.close().await;
    match extraction.map_err(Report::msg)? {
        found if matches!(found.kind, SourceKind::Csv | SourceKind::Sheet) => Ok(found.grids),
        _ => bail!("it is neither a CSV nor a spreadsheet"),
    }
}

fn fact(kb: &Kb, of: &str, name: &str, value: &str) -> Result<Action> {
    let correction =
        Correction::Fact { name: name.to_owned(), value: value.trim().to_owned(), stated: None };
    Ok(Action::Correct { document: document(kb, of)?, correction })
}

fn document(kb: &Kb, name: &str) -> Result<DocumentId> {
    let path = kb.find(name)?;
    Ok(kb.catalog.read(|tx| tx.document_at(&path))?)
}
