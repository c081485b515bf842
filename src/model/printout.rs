//! A printed table as a steward is shown it, and the corrections that can be made by pointing at it.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::address::{Address, Bounds};
use super::correction::{Anchor, ColumnKey, Correction, LayoutChange, Likeness, RowRole};
use super::grid::SourceKind;
use super::ids::{DocumentId, FamilyId, TableId};

/// Something whose source is wanted.
#[derive(Clone, Debug, PartialEq)]
pub enum Pointer {
    /// `row` is a `_row`. The cell is that of the first of `columns` that the table has or feeds, or
    /// else the only one that prints `amount`.
    Row {
        table: TableId,
        row: u64,
        columns: Vec<String>,
        amount: Option<String>,
    },
    /// Where it starts, or where it is on `page`.
    Table {
        table: TableId,
        page: Option<u32>,
    },
    /// A family's first table, or its first in the document of this name.
    Family(FamilyId, Option<String>),
    Within(DocumentId, Spot),
    /// Within the document of this name.
    Named(String, Spot),
}

impl Pointer {
    pub fn row(table: TableId, row: u64, columns: impl IntoIterator<Item = String>) -> Self {
        Self::Row { table, row, columns: columns.into_iter().collect(), amount: None }
    }
}

/// A place in a document.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spot {
    Cell(Address),
    /// The page's first table, or else its text.
    Page(u32),
    /// The page's text that is in no table.
    Text(u32),
}

/// A printout, and what the catalog calls its document and its table.
#[derive(Clone, Debug, PartialEq)]
pub struct Traced {
    pub document: DocumentId,
    pub name: String,
    pub table: Option<TableId>,
    pub printout: Printout,
}

/// One grid, or as much of a long one as is near the cursor; or else a page's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Printout {
    pub kind: SourceKind,
    pub page: u32,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// Which of a web page's or a Word file's tables it is, from 1.
    pub number: Option<u32>,
    pub caption: Option<String>,
    /// Each column's letters, where the file has any.
    pub letters: Option<Vec<String>>,
    pub rows: Vec<PrintedRow>,
    /// The grid's rows, those that are left out included.
    pub height: usize,
    /// A position in `rows`, and a column.
    pub cursor: (usize, usize),
    /// The cursor is on the very cell that was sought.
    pub marked: bool,
    /// What is known of a table's cell, if one was sought.
    pub cell: Option<CellSource>,
    /// None for a page's text.
    pub table: Option<PrintedTable>,
    /// What is printed before it and after it.
    pub neighbours: [Option<Spot>; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PrintedRow {
    /// In its grid, from 0.
    pub index: usize,
    /// In its file, from 1.
    pub number: usize,
    /// None for a blank row, or one of another table.
    pub role: Option<RowRole>,
    /// Of its first text, in ems.
    pub indent: u8,
    pub cells: Vec<String>,
    /// The columns of each cell that reaches over several.
    pub spans: Vec<Range<usize>>,
    /// The columns whose cells a steward has set, each with its text.
    pub corrected: Vec<(usize, String)>,
}

/// What was made of the grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrintedTable {
    /// The table's among its reading's.
    pub position: usize,
    /// The grid's among its document's, and among its page's.
    pub grid: u32,
    pub nth: usize,
    /// The grid's.
    pub title: String,
    pub likeness: Likeness,
    pub opening: Anchor,
    pub columns: Vec<PrintedColumn>,
    /// For each of the grid's columns, its position in `columns`.
    pub places: Vec<Option<usize>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrintedColumn {
    pub key: ColumnKey,
    /// The raw column that has its cells. Unpivoted ones share theirs.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellSource {
    pub printed: String,
    pub header: String,
    /// Such as `B5`, in any file but a PDF.
    pub reference: Option<String>,
    /// In a PDF.
    pub bounds: Option<Bounds>,
}

/// Why something cannot be corrected from where the cursor is.
pub type Refusal = &'static str;

const NO_TABLE: Refusal = "this text is in no table";

impl Printout {
    /// Such as `page 4` or `sheet “Pay”`. A delimited file has only one place.
    pub fn place(&self) -> Option<String> {
        match (self.kind, &self.sheet) {
            (SourceKind::Pdf, _) => Some(format!("page {}", self.page)),
            (_, Some(name)) => Some(format!("sheet “{name}”")),
            _ => self.number.map(|number| format!("table {number}")),
        }
    }

    /// Leads back to the cursor, whatever becomes of its table.
    pub fn spot(&self) -> Spot {
        let Some((table, row)) = self.table.as_ref().zip(self.rows.get(self.cursor.0)) else {
            return Spot::Text(self.page);
        };
        Spot::Cell(Address { grid: table.grid, row: row.index as u32, col: self.cursor.1 as u32 })
    }

    /// What the cell under the cursor is read as.
    pub fn text(&self) -> &str {
        let Some(row) = self.rows.get(self.cursor.0) else { return "" };
        let set = row.corrected.iter().find(|(col, _)| *col == self.cursor.1);
        set.map(|(_, text)| text).or(row.cells.get(self.cursor.1)).map_or("", String::as_str)
    }

    /// The role of the row under the cursor.
    pub fn role(&self) -> Option<RowRole> {
        self.rows.get(self.cursor.0)?.role
    }

    /// The column under the cursor.
    pub fn column(&self) -> Option<&PrintedColumn> {
        let table = self.table.as_ref()?;
        table.columns.get((*table.places.get(self.cursor.1)?)?)
    }

    /// The printed columns whose cells a raw column has.
    pub fn columns_of(&self, name: &str) -> Vec<ColumnKey> {
        let columns = self.table.iter().flat_map(|table| &table.columns);
        columns.filter(|of| of.name.as_deref() == Some(name)).map(|of| of.key.clone()).collect()
    }

    /// Has the cell under the cursor read as `text`. Where several rows are typed as the lines of
    /// one, only the line that was sought changes.
    pub fn set_cell(&self, text: &str) -> Result<Correction, Refusal> {
        let (row, col) = (Anchor { heads: self.heads(), ..self.anchor()? }, self.cursor.1);
        let mut lines = row.cells[col].lines().map(str::trim).collect_vec();
        let sought = self.cell.as_ref().filter(|_| self.marked && lines.len() > 1);
        let is_sought = |line: &&str| sought.is_some_and(|cell| cell.printed == *line);
        match lines.iter().positions(is_sought).collect_vec()[..] {
            [] => lines = vec![text],
            [only] => lines[only] = text,
            _ => return Err("several rows print this same text in one cell"),
        }
        let text = lines.join("\n");
        Ok(Correction::Cell { row, col, text })
    }

    /// A change to the row under the cursor, or to its table.
    pub fn change(&self, change: LayoutChange, like: bool) -> Result<Correction, Refusal> {
        let table = self.table.as_ref().ok_or(NO_TABLE)?;
        let row = match (&change, self.role()) {
            (LayoutChange::Separator(_), _) if self.kind != SourceKind::Csv => {
                return Err("only a delimited file has a separator");
            }
            (LayoutChange::Encoding(_), _)
                if !matches!(self.kind, SourceKind::Csv | SourceKind::Html) =>
            {
                return Err("only a delimited file or a web page leaves its encoding open");
            }
            (LayoutChange::JoinPrevious, _) if table.position == 0 => {
                return Err("no table comes before this one");
            }
            (
                LayoutChange::Role(_) | LayoutChange::SplitAt,
                Some(RowRole::Title | RowRole::Header),
            ) => {
                return Err("this row is in the header or above it; move the header first");
            }
            _ if change.is_of_row() => self.anchor()?,
            _ => table.opening.clone(),
        };
        Ok(Correction::Layout { row, likeness: table.likeness.clone(), like, change })
    }

    /// The change after which the header starts at the row under the cursor.
    pub fn header_from_here(&self) -> Option<LayoutChange> {
        Some(LayoutChange::TitleRows(self.above()?.count()))
    }

    /// The change after which the header ends with the row under the cursor.
    pub fn header_to_here(&self) -> Option<LayoutChange> {
        let above = self.above()?.filter(|role| *role != RowRole::Title).count();
        (self.role()? != RowRole::Title).then_some(LayoutChange::HeaderRows(above + 1))
    }

    /// The roles of the table's rows above the cursor, if it opens here and all of those are shown.
    fn above(&self) -> Option<impl Iterator<Item = RowRole>> {
        let (table, at) = (self.table.as_ref()?, self.cursor.0);
        let opens = (table.opening.page, table.opening.grid) == (self.page, table.nth);
        (opens && self.role().is_some() && self.rows[at].index == at)
            .then(|| self.rows[..at].iter().filter_map(|row| row.role))
    }

    fn anchor(&self) -> Result<Anchor, Refusal> {
        let table = self.table.as_ref().ok_or(NO_TABLE)?;
        let row = self.rows.get(self.cursor.0).filter(|row| row.role.is_some());
        let row = row.ok_or("this row is not the table's")?;
        let (cells, title) = (row.cells.clone(), table.title.clone());
        Ok(Anchor {
            page: self.page,
            grid: table.nth,
            row: row.index,
            cells,
            title,
            heads: Vec::new(),
        })
    }

    /// The header's texts above the cursor, each with the column where it starts.
    fn heads(&self) -> Vec<(usize, String)> {
        let (at, col) = self.cursor;
        let header = self.rows[..at].iter().filter(|row| row.role == Some(RowRole::Header));
        let heads = header.map(|row| {
            let start =
                row.spans.iter().find(|span| span.contains(&col)).map_or(col, |span| span.start);
            (start, row.cells[start].clone())
        });
        heads.filter(|(_, text)| !text.is_empty()).collect()
    }
}
