//! What a decision would come to, worked out before it is made.

use std::collections::HashSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::correction::quoted;
use super::diagnostic::Diagnostic;
use super::long_form::is_period_column;
use super::rows::{CellKind, Heading, Rows};
use super::table::{CellIndex, Reading, Table, Totals};
use super::tally::ValueKind;
use super::value::ValueType;
use super::words::{count, gist};

/// Of the rows that would result.
pub const ROWS_SHOWN: usize = 100;
/// Rows that stay as they are, shown before the first that changes.
const ROWS_BEFORE: usize = 2;
/// The most tables, and the most findings, that are named one by one.
const NAMED: usize = 2;
const FINDING_CHARS: usize = 110;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// Sentences on what it does, and on what it would cost.
    pub effects: Vec<String>,
    pub warnings: Vec<String>,
    pub rows: Rows,
    /// The cells of `rows` that it changes, where that can be told.
    pub changed: Vec<CellIndex>,
}

impl Preview {
    /// The error says why a correction that turns one reading into the other is refused.
    pub fn between(before: &Reading, after: &Reading) -> Result<Self, String> {
        let [old, new] =
            [before, after].map(|of| of.tables.iter().map(Table::digest).collect_vec());
        let only = |reading: &'_ Reading, own: &[String], other: &[String]| {
            let other: HashSet<&String> = other.iter().collect();
            (0..reading.tables.len()).filter(|&at| !other.contains(&own[at])).collect_vec()
        };
        let gone = only(before, &old, &new).into_iter().map(|at| &before.tables[at]).collect_vec();
        let made = only(after, &new, &old).into_iter().map(|at| &after.tables[at]).collect_vec();
        gone.iter().zip(&made).try_for_each(|(was, is)| check_fit(was, is))?;

        let mut preview = Self::default();
        if before.corrected != after.corrected {
            gone.iter().zip(&made).try_for_each(|(was, is)| check_others(was, is))?;

            let rows = |tables: &[&Table]| {
                tables
                    .iter()
                    .map(|of| of.corrected.iter().map(|cell| cell.row).dedup().count())
                    .sum::<usize>()
            };
            let reached = rows(&made).saturating_sub(rows(&gone));
            preview
                .warnings
                .extend((reached > 1).then(|| format!("That cell stands for {reached} rows.")));
        }
        if gone.len() != made.len() {
            let [had, has] = [&old, &new].map(|all| count(all.len(), "table", "tables"));
            preview.effects.push(format!("The document goes from {had} to {has}."));
        }
        let was = |at: usize| gone.get(at).copied().filter(|_| gone.len() == made.len());
        preview.effects.extend(
            made.iter().enumerate().take(NAMED).map(|(at, is)| describe(was(at), is)).dedup(),
        );
        if made
            .iter()
            .any(|is| !gone.is_empty() && gone.iter().all(|was| was.family() != is.family()))
        {
            preview.warnings.push(
                "Its columns change, so its view may gain properties, or it may join another."
                    .to_owned(),
            );
        }
        preview
            .effects
            .extend((made.len() > 1).then(|| format!("{} tables change in all.", made.len())));
        let facts = after.facts.iter().filter(|fact| !before.facts.contains(fact));
        preview
            .effects
            .extend(facts.map(|fact| format!("Its {} is {}.", fact.name, quoted(&fact.value))));
        preview.effects.extend(findings("Closes", before, after));
        preview.warnings.extend(findings("Opens", after, before));
        if preview == Self::default() && old == new && before.facts == after.facts {
            return Err("that would change nothing in it".to_owned());
        }
        preview.show(&gone, &made);
        Ok(preview)
    }

    /// The rows of the first table that changes, and of those like it that follow.
    fn show(&mut self, gone: &[&Table], made: &[&Table]) {
        let Some(first) = made.first() else { return };
        let was = gone.first().filter(|was| was.family() == first.family());
        let is_changed = |row: usize, column: usize| {
            let old = was.and_then(|was| was.columns.get(column));
            old.is_some_and(|old| {
                row >= old.values.len() || old.values[row] != first.columns[column].values[row]
            })
        };
        let columns = 0..first.columns.len();
        let start =
            (0..first.rows()).find(|&row| columns.clone().any(|column| is_changed(row, column)));
        let start = start.unwrap_or(0).saturating_sub(ROWS_BEFORE);
        let cells = (start..first.rows()).take(ROWS_SHOWN).cartesian_product(columns);
        // Where rows come or go, all those after them differ.
        let is_aligned = was.is_some_and(|was| was.rows() == first.rows());
        let changed = cells.filter(|&(row, column)| is_aligned && is_changed(row, column));
        self.changed = changed
            .map(|(row, column)| CellIndex { row: row - start, column: column + 1 })
            .collect();

        let heading = |name: &str, is_number| Heading {
            name: name.to_owned(),
            kind: if is_number { CellKind::Number } else { CellKind::Text },
        };
        let own =
            first.columns.iter().map(|of| heading(&of.name, of.stats.value_type().is_numeric()));
        self.rows.columns = [heading("_row", true)].into_iter().chain(own).collect();
        let names = |table: &Table| table.columns.iter().map(|of| of.name.clone()).collect_vec();
        let alike = made.iter().take_while(|table| names(table) == names(first));
        let rows = alike.flat_map(|table| (0..table.rows()).map(move |row| (table, row)));
        let rows = rows.skip(start).take(ROWS_SHOWN).map(|(table, row)| {
            let values = table
                .columns
                .iter()
                .map(|of| Some(of.values[row].to_owned()).filter(|text| !text.is_empty()));
            [Some((row + 1).to_string())].into_iter().chain(values).collect()
        });
        self.rows.rows = rows.collect();
    }
}

/// A cell that was set must be of the kind that its column had.
fn check_fit(was: &Table, is: &Table) -> Result<(), String> {
    for cell in &is.corrected {
        let (column, value) = (&is.columns[cell.column], &is.columns[cell.column].values[cell.row]);
        let old = was.columns.iter().find(|old| old.name == column.name);
        let Some(old) = old.filter(|old| old.values.iter().nth(cell.row) != Some(value)) else {
            continue;
        };
        let kind = old.stats.value_type();
        if ValueKind::is_misfit(value, kind) {
            let holds = if kind.is_numeric() {
                "numbers, such as 1234.5"
            } else {
                "dates, such as 2024-03-31"
            };
            return Err(format!(
                "{} does not fit the column {}, which holds {holds}",
                quoted(value),
                column.name
            ));
        }
    }
    Ok(())
}

/// A cell that is set must not change how others are read, as `1,5` would among `1,200` and `2,300`.
fn check_others(was: &Table, is: &Table) -> Result<(), String> {
    let pairs = was.columns.iter().zip(is.columns.iter().enumerate());
    let mut settled = pairs.filter(|(old, (_, new))| {
        old.stats.value_type() != ValueType::Text
            && !is_period_column(&old.name)
            && (&old.name, &old.printed) == (&new.name, &new.printed)
    });
    settled.try_for_each(|(old, (column, new))| {
        let is_set = |row| is.corrected.contains(&CellIndex { row, column });
        match (0..is.rows()).find(|&row| old.values[row] != new.values[row] && !is_set(row)) {
            Some(row) => Err(format!(
                "that would have {} read as {} too; write it as 1234.5 or 2024-03-31, or correct the column's notation",
                quoted(&new.printed[row]), &new.values[row])),
            None => Ok(()),
        }
    })
}

fn describe(was: Option<&Table>, table: &Table) -> String {
    let totals = match table.totals {
        Some(Totals::Agree) => ", and its totals agree",
        Some(Totals::Differ) => ", and its totals differ",
        None => "",
    };
    let (rows, columns) =
        (count(table.rows(), "row", "rows"), count(table.columns.len(), "column", "columns"));
    let had =
        was.filter(|was| was.rows() != table.rows()).map(|was| format!(", not {},", was.rows()));
    let stated = |of: &Table| {
        let columns = of.columns.iter();
        columns
            .flat_map(|column| {
                column
                    .stats
                    .stated
                    .iter()
                    .map(|(aspect, value)| format!(" {} is {value}.", aspect.of(&column.name)))
            })
            .collect_vec()
    };
    let known = was.map_or_else(|| stated(table), stated);
    let news: String =
        stated(table).into_iter().filter(|said| !known.contains(said)).take(NAMED).collect();
    format!(
        "The table on page {} has {rows}{} in {columns}{totals}.{news}",
        table.row_pages[0],
        had.unwrap_or_default()
    )
}

/// A sentence for each finding that `one` has and `other` lacks.
fn findings(verb: &str, one: &Reading, other: &Reading) -> Vec<String> {
    let is_own = |finding: &&Diagnostic| {
        finding.kind.is_some()
            && other.diagnostics.iter().all(|known| known.message != finding.message)
    };
    let mut own = one.diagnostics.iter().filter(is_own);
    let named = own
        .by_ref()
        .take(NAMED)
        .map(|finding| format!("{verb} a finding: {}", gist(&finding.message, FINDING_CHARS)));
    let mut said = named.collect_vec();
    said.extend(
        Some(own.count()).filter(|more| *more > 0).map(|more| format!("{verb} {more} more.")),
    );
    said
}
