//! Cuts the rows of a load into portions that one short hold can take.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;

use crate::model::ids::FamilyId;
use crate::model::table::{SpooledRows, Table};
use crate::store::spool::Spool;
use crate::store::warehouse::Arrival;
use crate::store::{Result, StoreError};

/// One of DuckDB's row groups, which it writes once if it is given it whole.
const GROUP_ROWS: usize = 122_880;
/// A row's provenance costs as much as so many of its own cells.
const PROVENANCE_CELLS: usize = 4;
/// About half a second's work: a row group of ten columns.
const PORTION_CELLS: usize = (10 + PROVENANCE_CELLS) * GROUP_ROWS;
/// DuckDB sets aside most of a megabyte for each table that a hold writes to, however few its rows.
/// That costs as much as so many rows.
const TABLE_ROWS: usize = 600;

/// A table that is to be loaded whole, with the spool that has its cells if it has not.
#[derive(Clone, Debug)]
pub struct TableToLoad<'a> {
    pub arrival: Arrival<'a>,
    pub spool: Option<&'a Spool>,
}

/// Some of a table's rows.
#[derive(Debug)]
struct RowRange<'a> {
    one: TableToLoad<'a>,
    rows: Range<usize>,
    piece: Option<SpooledRows>,
}

#[derive(Debug, Default)]
pub struct Portion<'a> {
    slices: Vec<RowRange<'a>>,
    cells: usize,
    /// That of its last slice.
    family: Option<FamilyId>,
}

/// Whether tables are in memory, and are no more than one portion.
pub fn fit_one<'t>(tables: impl Iterator<Item = &'t Table> + Clone) -> bool {
    let rows = tables.clone().map(|table| cells(table, table.rows()));
    let relations = tables.clone().unique_by(|table| table.family());
    rows.chain(relations.map(|table| cells(table, TABLE_ROWS))).sum::<usize>() <= PORTION_CELLS
        && tables.clone().all(|table| table.spooled.is_none())
}

fn cells(table: &Table, rows: usize) -> usize {
    (table.columns.len() + PROVENANCE_CELLS) * rows
}

/// Each family's rows are together, and in their order.
pub fn cut<'a>(tables_to_load: impl Iterator<Item = TableToLoad<'a>>) -> Vec<Portion<'a>> {
    let by_family = tables_to_load.map(|one| (one.arrival.table.family(), one));
    let mut portions: Vec<Portion<'a>> = Vec::new();
    for (family, one) in by_family.sorted_by(|a, b| a.0.cmp(&b.0)) {
        for slice in slices(&one) {
            let cost = |portion: &Portion<'_>| {
                let is_new = portion.family.as_ref() != Some(&family);
                cells(&one.arrival.table, slice.rows.len() + usize::from(is_new) * TABLE_ROWS)
            };
            let fits = |last: &mut Portion<'_>| last.cells + cost(last) <= PORTION_CELLS;
            let mut portion = portions.pop_if(fits).unwrap_or_default();
            portion.cells += cost(&portion);
            portion.family = Some(family.clone());
            portion.slices.push(slice);
            portions.push(portion);
        }
    }
    portions
}

/// The most rows of a table this wide that go into one portion.
pub fn rows_per_portion(width: usize) -> usize {
    (PORTION_CELLS / (width + PROVENANCE_CELLS)).clamp(1, GROUP_ROWS)
}

fn slices<'a>(one: &TableToLoad<'a>) -> Vec<RowRange<'a>> {
    let table = &one.arrival.table;
    let slice = |rows, piece| RowRange { one: one.clone(), rows, piece };
    let Some(spooled) = &table.spooled else {
        let (rows, step) = (table.rows(), rows_per_portion(table.columns.len()));
        return (0..rows).step_by(step).map(|at| slice(at..rows.min(at + step), None)).collect();
    };
    let ranges = spooled.pieces.iter().scan(0..0, |rows, piece| {
        *rows = rows.end..rows.end + piece.rows;
        Some(slice(rows.clone(), Some(piece.clone())))
    });
    ranges.collect()
}

impl<'a> Portion<'a> {
    /// Brings its spooled rows into memory.
    pub fn arrivals(&self) -> Result<Vec<Arrival<'a>>> {
        let arrive = |RowRange { one, rows, piece }: &RowRange<'a>| {
            let whole = one.arrival.clone();
            let Some((spool, piece)) = one.spool.zip(piece.as_ref()) else {
                return Ok(Arrival { rows: rows.clone(), ..whole });
            };
            let table =
                spool.read(&whole.table, piece).map_err(StoreError::at(Path::new(whole.name)))?;
            Ok(Arrival {
                table: Cow::Owned(table),
                rows: 0..piece.rows,
                after: rows.start,
                ..whole
            })
        };
        self.slices.iter().map(arrive).collect()
    }
}
