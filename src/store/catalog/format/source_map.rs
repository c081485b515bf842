//! A PDF's grids, and the address in them of each of its tables' cells.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::convert::{Restore, Store, stored};
use super::correction::{Address, Anchor, ColumnKey, RowRole};
use super::reading::{Diagnostic, Ocr};
use crate::model::{address, grid, outline, printout, source, texts};

stored! {
    struct SourceMap for source::SourceMap {
        extraction: Extraction,
        pages: Vec<u32>,
        tables: Vec<MappedTable>,
        corrected: Vec<(Address, String)>,
    }

    struct MappedTable for source::MappedTable {
        digests: [String; 2],
        likeness: String,
        opening: Anchor,
        outline: Outline,
        columns: Vec<MappedColumn>,
    }

    struct MappedColumn for source::MappedColumn {
        name: String,
        header: String,
        printed: Texts,
        addresses: Addresses,
    }

    struct Outline for outline::Outline {
        opening: Address,
        columns: Vec<PrintedColumn>,
        grids: Vec<GridOutline>,
    }

    struct GridOutline for outline::GridOutline {
        grid: u32,
        places: Vec<Option<usize>>,
        roles: Vec<(Range<u32>, RowRole)>,
    }

    struct PrintedColumn for printout::PrintedColumn {
        key: ColumnKey,
        name: Option<String>,
    }

    struct Addresses for address::Addresses {
        runs: Vec<AddressRun>,
        len: u32,
        headers: Vec<(u32, u32, String)>,
    }

    struct AddressRun for address::AddressRun {
        start: u32,
        first: Option<Address>,
        step: u32,
    }

    struct Places for address::Places {
        rows: Vec<(usize, usize)>,
        cols: Vec<(usize, usize)>,
        table: Option<u32>,
        sheet: Option<String>,
        boxes: Vec<[f32; 4]>,
    }

    struct Extraction for grid::Extraction {
        kind: SourceKind,
        title: Option<String>,
        pages: u32,
        grids: Vec<Grid>,
        prose: Vec<Passage>,
        diagnostics: Vec<Diagnostic>,
        ocr: Ocr,
    }

    enum SourceKind for grid::SourceKind { Pdf, Docx, Html, Sheet, Csv }

    struct Passage for grid::Passage {
        page: u32,
        text: String,
    }

    struct Grid for grid::Grid {
        page: u32,
        caption: Option<String>,
        section: Option<String>,
        width: usize,
        cells: Texts,
        spans: Vec<Span>,
        header_rows: Option<usize>,
        follows: bool,
        scanned: bool,
        row_styles: Vec<RowStyle>,
        typed: Vec<bool>,
        edges: Vec<(f32, f32)>,
        places: Places,
    }

    struct RowStyle for grid::RowStyle {
        indent: f32,
        bold: bool,
    }

    struct Span for grid::Span {
        row: usize,
        col: usize,
        rows: usize,
        cols: usize,
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Store for texts::Texts {
    type Form = Texts;

    fn store(&self) -> Texts {
        let (joined, ends) = self.parts();
        Texts { joined: joined.to_owned(), ends: ends.to_vec() }
    }
}

impl Restore for texts::Texts {
    fn restore(Texts { joined, ends }: Texts) -> Self {
        Self::from_parts(joined, ends).unwrap_or_default()
    }
}
