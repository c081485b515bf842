//! The kinds of value in each column of one table. The catalog keeps them, so that what a view
//! makes of the table is known without the warehouse.

use itertools::Itertools;

use super::table::{Column, Table};
use super::tally::{Tally, ValueKind};
use super::words::gist;

/// Enough of a cell to find it on its page.
const EXAMPLE_CHARS: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnSummary {
    pub name: String,
    /// Its numbers could be added up, going by this table alone.
    pub amounts: bool,
    /// Doubtful cells are in none, since they have a finding of their own.
    pub tallies: Vec<Tally>,
}

impl ColumnSummary {
    /// One for each column. `measures` names those that hold amounts.
    pub fn of_table(table: &Table, measures: &[String]) -> Vec<Self> {
        let doubted = table.doubts.iter().map(|doubt| (doubt.column, doubt.row)).into_group_map();
        let summarise = |(index, column): (usize, &Column)| Self {
            name: column.name.clone(),
            amounts: measures.contains(&column.name),
            tallies: match &table.spooled {
                Some(spooled) => spooled.tallies[index].clone(),
                None => {
                    tallies(column, &table.row_pages, doubted.get(&index).map_or(&[], |rows| rows))
                }
            },
        };
        table.columns.iter().enumerate().map(summarise).collect()
    }

    /// Its numbers, if they are amounts.
    pub fn amounts(&self) -> Option<&Tally> {
        self.tallies.iter().find(|tally| self.amounts && tally.kind == ValueKind::Number)
    }
}

impl Tally {
    /// Adds to `tallies` a `column` of further rows, which are on `page` and follow so many.
    pub fn extend(tallies: &mut Vec<Self>, column: &Column, page: u32, after: usize) {
        for later in self::tallies(column, &vec![page; column.values.len()], &[]) {
            match tallies.iter_mut().find(|tally| tally.kind == later.kind) {
                Some(tally) => tally.cells += later.cells,
                None => tallies.push(Self { row: after + later.row, ..later }),
            }
        }
        tallies.sort_by_key(|tally| tally.kind);
    }
}

/// The counts come from the column's statistics, so that a long column is not read again.
/// `doubted` is sorted.
fn tallies(column: &Column, pages: &[u32], doubted: &[usize]) -> Vec<Tally> {
    let stats = &column.stats;
    let counts = [
        (ValueKind::Number, stats.numbers),
        (ValueKind::Date, stats.dates),
        (ValueKind::Timestamp, stats.timestamps),
        (ValueKind::Text, stats.codes + stats.texts),
    ];
    let tally = |(kind, all): (ValueKind, u64)| {
        let is_of_kind = |row: &usize| ValueKind::of(&column.values[*row]) == Some(kind);
        let cells = all.saturating_sub(doubted.iter().copied().filter(is_of_kind).count() as u64);
        let mut sure = (0..pages.len()).filter(|row| doubted.binary_search(row).is_err());
        let first = (cells > 0).then(|| sure.find(is_of_kind))??;
        let example = gist(&column.printed[first], EXAMPLE_CHARS);
        Some(Tally { kind, cells, page: pages[first], row: first, example })
    };
    counts.into_iter().filter_map(tally).collect()
}
