//! Tables as printed: what extraction yields and tidying takes.

use serde::{Deserialize, Serialize};

use super::address::Places;
use super::diagnostic::Diagnostic;
use super::recipe::Ocr;
use super::texts::Texts;

/// The kind of a file, judged by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Pdf,
    Docx,
    Html,
    Sheet,
    Csv,
}

impl SourceKind {
    /// Whether the format is written for readers, who also lay out things other than data in tables.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Pdf | Self::Docx)
    }
}

/// Everything read from one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    pub kind: SourceKind,
    pub title: Option<String>,
    /// Pages of a PDF or sheets of a workbook; 1 for other files.
    pub pages: u32,
    /// In reading order.
    pub grids: Vec<Grid>,
    pub prose: Vec<Passage>,
    pub diagnostics: Vec<Diagnostic>,
    pub ocr: Ocr,
}

/// The text of one page that is in no grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub page: u32,
    /// A line for each printed line or paragraph, with a tab at each wide gap.
    pub text: String,
}

/// One rectangle of cells on one page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// From 1.
    pub page: u32,
    /// The title printed directly above the grid.
    pub caption: Option<String>,
    /// The heading of the part of the document that holds the grid.
    pub section: Option<String>,
    pub width: usize,
    /// Row by row. A merged cell has its text at its top left and is empty elsewhere. The lines
    /// of a wrapped cell are separated by `\n`.
    pub cells: Texts,
    /// The merged cells.
    pub spans: Vec<Span>,
    /// How many leading rows the file itself marks as headers, where it marks any.
    pub header_rows: Option<usize>,
    /// Nothing but running heads and feet stands between the previous grid and this one, so
    /// this one may continue it.
    pub follows: bool,
    /// The text was recognised from a scan, and may be misread.
    pub scanned: bool,
    /// How each row is set. Empty if the file says nothing of that.
    pub row_styles: Vec<RowStyle>,
    /// For each cell, whether the file states that it is a number or a date, so that its text is
    /// canonical but for a `%`. Empty if the file has no types.
    pub typed: Vec<bool>,
    /// In a PDF, the left and right of each column's text, in points on the upright page.
    pub edges: Vec<(f32, f32)>,
    pub places: Places,
}

/// How a row's first filled cell is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowStyle {
    /// From the left of its column, in ems. A level of a sheet's indent or outline counts as one.
    pub indent: f32,
    pub bold: bool,
}

/// The extent of a merged cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub row: usize,
    pub col: usize,
    pub rows: usize,
    pub cols: usize,
}

impl Grid {
    /// A grid on page 1. Short rows are padded with empty cells.
    #[cfg(test)]
    pub fn from_rows<R: AsRef<[S]>, S: AsRef<str>>(rows: &[R]) -> Self {
        let width = rows.iter().map(|row| row.as_ref().len()).max().unwrap_or(0);
        let cells = rows
            .iter()
            .flat_map(|row| (0..width).map(|col| row.as_ref().get(col).map_or("", AsRef::as_ref)))
            .collect();
        Self { page: 1, width, cells, ..Self::default() }
    }

    /// Its caption, or else the heading above it.
    pub fn title(&self) -> &str {
        self.caption.as_deref().or(self.section.as_deref()).unwrap_or_default()
    }

    pub fn height(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }

    pub fn cell(&self, row: usize, col: usize) -> &str {
        &self.cells[row * self.width + col]
    }

    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.width).map(move |col| self.cell(row, col))
    }
}
