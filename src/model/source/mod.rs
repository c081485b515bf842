//! From a table, or one of its cells, back to where it is printed.

mod show;

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::address::{Address, Addresses};
use super::correction::{Anchor, Likeness};
use super::grid::{Extraction, Grid};
use super::outline::Outline;
use super::printout::Spot;
use super::table::Reading;
use super::texts::Texts;

/// The address of every cell of a document's tables. The grids are apart from it, so that one can be
/// fetched alone.
#[derive(Debug, Serialize, Deserialize)]
pub struct SourceMap {
    /// Without its grids.
    pub extraction: Extraction,
    /// The page of each grid.
    pub pages: Vec<u32>,
    pub tables: Vec<MappedTable>,
    pub corrected: Vec<(Address, String)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MappedTable {
    /// That by which an older reading knows the same cells, and its own.
    pub digests: [String; 2],
    pub likeness: Likeness,
    pub opening: Anchor,
    pub outline: Outline,
    pub columns: Vec<MappedColumn>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MappedColumn {
    pub name: String,
    pub header: String,
    pub printed: Texts,
    pub addresses: Addresses,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Sought {
    /// `row` counts from 0. Without a column, it is the only cell that prints `amount`, or else the row.
    Cell {
        table: TableKey,
        row: usize,
        column: Option<String>,
        amount: Option<String>,
    },
    Table {
        table: TableKey,
        page: Option<u32>,
    },
    Spot(Spot),
}

/// A stored table's position in its reading, and the digest of its rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TableKey {
    pub position: usize,
    pub digest: String,
}

impl SourceMap {
    /// `reading` was made from `extraction`, whose grids are handed back.
    pub fn new(mut extraction: Extraction, reading: &Reading) -> (Self, Vec<Grid>) {
        let grids = std::mem::take(&mut extraction.grids);
        let pages = grids.iter().map(|grid| grid.page).collect_vec();
        let tables = reading.tables.iter().map(|table| {
            let columns = table.columns.iter().map(|column| MappedColumn {
                name: column.name.clone(),
                header: column.header.clone(),
                printed: column.printed.clone(),
                addresses: column.addresses.clone(),
            });
            let Address { grid, row, .. } = table.outline.opening;
            MappedTable {
                digests: table.digests(),
                likeness: table.likeness.clone(),
                opening: Anchor::of(&grids[grid as usize], nth(&pages, grid), row as usize),
                outline: table.outline.clone(),
                columns: columns.collect(),
            }
        });
        let (tables, corrected) = (tables.collect(), reading.corrected.clone());
        (Self { extraction, pages, tables, corrected }, grids)
    }

    /// The extraction that it was made from, given all its grids.
    pub fn into_extraction(self, grids: Vec<Grid>) -> Option<Extraction> {
        (grids.len() == self.pages.len()).then_some(Extraction { grids, ..self.extraction })
    }
}

/// A grid's position among those of its page, given the page of each.
pub fn nth(pages: &[u32], grid: u32) -> usize {
    let (before, page) = (&pages[..grid as usize], pages[grid as usize]);
    before.iter().rev().take_while(|other| **other == page).count()
}

/// The `2 * reach + 1` indices below `end` that are nearest to `centre`.
pub fn window(centre: usize, reach: usize, end: usize) -> Range<usize> {
    let start = centre.saturating_sub(reach).min(end.saturating_sub(2 * reach + 1));
    start..end.min(start + 2 * reach + 1)
}
