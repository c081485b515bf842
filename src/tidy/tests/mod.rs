//! Whole grids in, whole tables out.

mod addresses;
mod cases;
mod long_form;
mod properties;
mod values;

use itertools::Itertools;
use proptest::test_runner::{Config, RngSeed};

use crate::model::correction::Offered;
use crate::model::grid::{Extraction, Grid, SourceKind, Span};
use crate::model::table::{Reading, Table};

pub fn tidy(extraction: Extraction, corrections: &[Offered]) -> Reading {
    super::tidy(extraction, corrections, &|| ()).0
}

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A grid from rows whose cells are separated by `|`.
pub fn grid(rows: &[&str]) -> Grid {
    Grid::from_rows(&rows.iter().map(|row| row.split('|').collect_vec()).collect_vec())
}

/// Each merge is its row, its column, and how many of each it covers.
pub fn merged(grid: Grid, merges: &[[usize; 4]]) -> Grid {
    let spans = merges.iter().map(|&[row, col, rows, cols]| Span { row, col, rows, cols });
    Grid { spans: spans.collect(), ..grid }
}

fn captioned(caption: &str, grid: Grid) -> Grid {
    Grid { caption: Some(caption.to_owned()), ..grid }
}

fn read(kind: SourceKind, grids: Vec<Grid>) -> Reading {
    tidy(extraction(kind, grids), &[])
}

pub fn extraction(kind: SourceKind, grids: Vec<Grid>) -> Extraction {
    Extraction {
        kind,
        title: None,
        pages: 1,
        grids,
        prose: Vec::new(),
        diagnostics: Vec::new(),
        ocr: Default::default(),
    }
}

fn only_table(kind: SourceKind, grid: Grid) -> Table {
    read(kind, vec![grid]).tables.into_iter().exactly_one().unwrap()
}

fn pdf(grid: Grid) -> Table {
    only_table(SourceKind::Pdf, grid)
}

fn csv(rows: &[&str]) -> Table {
    only_table(SourceKind::Csv, grid(rows))
}

fn names(table: &Table) -> String {
    table.columns.iter().map(|column| &column.name).join("|")
}

/// The values of each row, in the columns that `names` lists.
pub fn select(table: &Table, names: &str) -> Vec<String> {
    let find = |name| table.columns.iter().find(|column| column.name == name);
    let columns =
        names.split('|').map(|name| find(name).unwrap_or_else(|| panic!("no {name}: {table:?}")));
    (0..table.rows()).map(|row| columns.clone().map(|c| &c.values[row]).join("|")).collect()
}

/// The names, then the values of each row.
pub fn lines(table: &Table) -> Vec<String> {
    [vec![names(table)], select(table, &names(table))].concat()
}
