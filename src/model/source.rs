//! From a cell of a table back to where it is printed.

use serde::{Deserialize, Serialize};

use super::address::{Address, Addresses, Bounds, Places};
use super::grid::{Grid, SourceKind};
use super::table::{PERIOD, PERIOD_DATE, PERIOD_MONTHS, Reading};
use super::texts::Texts;

/// An excerpt reaches this far to each side of its cell, which most terminals have room for.
const ROWS_AROUND: usize = 10;
const COLUMNS_AROUND: usize = 4;
/// The first rows of a long grid are shown too, since they hold its header.
const TOP_ROWS: usize = 3;

/// A document's grids, and the address in them of every cell of its tables. A PDF's is stored, so
/// its serde form is part of the format.
#[derive(Debug, Serialize, Deserialize)]
pub struct SourceMap {
    kind: SourceKind,
    grids: Vec<PrintedGrid>,
    tables: Vec<MappedTable>,
}

#[derive(Debug, Serialize, Deserialize)]
struct PrintedGrid {
    page: u32,
    caption: Option<String>,
    width: usize,
    cells: Texts,
    places: Places,
}

#[derive(Debug, Serialize, Deserialize)]
struct MappedTable {
    digest: String,
    /// The digest by which an older reading knows the same cells.
    #[serde(default)]
    of_cells: String,
    columns: Vec<MappedColumn>,
}

#[derive(Debug, Serialize, Deserialize)]
struct MappedColumn {
    name: String,
    header: String,
    printed: Texts,
    addresses: Addresses,
}

/// One stored cell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CellKey {
    /// The table's position in its reading, and the digest of its rows.
    pub position: usize,
    pub digest: String,
    /// From 0.
    pub row: usize,
    pub column: String,
}

/// Where a cell is printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellSource {
    pub kind: SourceKind,
    pub page: u32,
    pub printed: String,
    pub header: String,
    /// Such as `B5`, in any file but a PDF.
    pub cell: Option<String>,
    /// In a PDF.
    pub bounds: Option<Bounds>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// Which of a web page's or a Word file's tables holds it, from 1.
    pub table: Option<u32>,
    pub excerpt: Excerpt,
}

/// The part of a printed grid around one cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub caption: Option<String>,
    /// Each column's letters, where the file has any.
    pub letters: Option<Vec<String>>,
    pub rows: Vec<ExcerptRow>,
    /// The cell's row and column here. None if its value was made from the caption.
    pub marked: Option<(usize, usize)>,
    /// How many of the grid's rows, and of its columns, are left out.
    pub omitted: (usize, usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExcerptRow {
    pub number: usize,
    /// Rows were left out directly above it.
    pub after_gap: bool,
    pub cells: Vec<String>,
}

impl SourceMap {
    /// `grids` are those that `reading` was made from.
    pub fn new(grids: Vec<Grid>, reading: &Reading) -> Self {
        let grids = grids.into_iter().map(|grid| {
            let Grid { page, caption, width, cells, places, .. } = grid;
            PrintedGrid { page, caption, width, cells, places }
        });
        let tables = reading.tables.iter().map(|table| {
            let columns = table.columns.iter().map(|column| MappedColumn {
                name: column.name.clone(),
                header: column.header.clone(),
                printed: column.printed.clone(),
                addresses: column.addresses.clone(),
            });
            let [of_cells, digest] = table.digests();
            MappedTable { digest, of_cells, columns: columns.collect() }
        });
        Self { kind: reading.kind, grids: grids.collect(), tables: tables.collect() }
    }

    /// None if this is the map of a reading that has no such table.
    pub fn locate(&self, key: &CellKey) -> Option<CellSource> {
        let mut tables = self.tables.get(key.position).into_iter().chain(&self.tables);
        let table = tables.find(|table| [&table.digest, &table.of_cells].contains(&&key.digest))?;
        let column = table.column(&key.column)?;
        let own = column.addresses.get(key.row);
        let near = own.or_else(|| table.columns.iter().find_map(|c| c.addresses.get(key.row)))?;
        let grid = self.grids.get(near.grid as usize)?;
        let places = &grid.places;
        let own_cell = own.map(|at| (at.row as usize, at.col as usize));
        let (printed, header) = match column.name.as_str() {
            // These are worked out from a header, a label or the caption, and stand under no header.
            PERIOD | PERIOD_DATE | PERIOD_MONTHS
                if column.header == column.name && table.is_long() =>
            {
                (table.column(PERIOD)?, "")
            }
            _ => (column, column.addresses.header(near).unwrap_or(&column.header)),
        };
        Some(CellSource {
            kind: self.kind,
            page: grid.page,
            printed: match (printed.printed.iter().nth(key.row)?, own_cell) {
                // A label that stands for several rows is printed on one of them.
                ("", Some((row, col))) if !header.is_empty() => {
                    grid.cells[row * grid.width + col].to_owned()
                }
                (text, _) => text.to_owned(),
            },
            header: header.to_owned(),
            cell: (own_cell.filter(|_| self.kind != SourceKind::Pdf)).map(|(row, col)| {
                format!("{}{}", places.column_letters(col), places.row_number(row))
            }),
            bounds: own_cell
                .and_then(|(row, col)| places.boxes.get(row * grid.width + col).copied()),
            sheet: places.sheet.clone(),
            table: places.table,
            excerpt: grid.excerpt(near, own.is_some(), self.kind),
        })
    }
}

impl MappedTable {
    fn column(&self, name: &str) -> Option<&MappedColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    fn is_long(&self) -> bool {
        self.column(PERIOD_MONTHS).is_some()
    }
}

impl PrintedGrid {
    fn excerpt(&self, at: Address, marked: bool, kind: SourceKind) -> Excerpt {
        let (row, col, height) = (at.row as usize, at.col as usize, self.cells.len() / self.width);
        let rows = window(row, ROWS_AROUND, TOP_ROWS, height);
        let cols = window(col, COLUMNS_AROUND, 1, self.width);
        let line = |&row: &usize| ExcerptRow {
            number: self.places.row_number(row),
            after_gap: row > 0 && !rows.contains(&(row - 1)),
            cells: cols.iter().map(|col| self.cells[row * self.width + col].to_owned()).collect(),
        };
        let letters = || cols.iter().map(|&col| self.places.column_letters(col)).collect();
        Excerpt {
            caption: self.caption.clone(),
            letters: (kind != SourceKind::Pdf).then(letters),
            rows: rows.iter().map(line).collect(),
            marked: rows
                .binary_search(&row)
                .ok()
                .zip(cols.binary_search(&col).ok())
                .filter(|_| marked),
            omitted: (height - rows.len(), self.width - cols.len()),
        }
    }
}

/// The `leading` indices below `end`, then the `2 * reach + 1` that are nearest to `centre`.
fn window(centre: usize, reach: usize, leading: usize, end: usize) -> Vec<usize> {
    let start = centre.saturating_sub(reach).min(end.saturating_sub(2 * reach + 1));
    (0..leading.min(start)).chain(start..end.min(start + 2 * reach + 1)).collect()
}
