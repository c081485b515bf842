//! Reads Excel's formats. Calamine gives the values; `xlsx` and `xls` add what it leaves out.

use calamine::{
    Data, DataRef, Dimensions, FillPattern, FontWeight, Range, Reader, SheetType, SheetVisible,
    Style, Xls, XlsError, Xlsb, XlsbError, Xlsx, XlsxError,
};

use super::cells::{CellStyle, Markup, Position, SheetCells};
use super::notation::NumberFormat;
use super::{SheetKind, Visit, corrupt, xls, xlsx};
use crate::extract::package::ReportingBytes;
use crate::extract::runs::Font;
use crate::extract::symbols::Symbols;
use crate::extract::{ExtractError, OnProgress};
use crate::model::grid::Span;

pub fn read_xlsx(bytes: &[u8], report: OnProgress, visit: Visit) -> Result<(), ExtractError> {
    let mut book = Xlsx::new(ReportingBytes::new(bytes, report)).map_err(|error| match error {
        XlsxError::Password => ExtractError::Encrypted,
        error => corrupt(error),
    })?;
    let mut parts = xlsx::XlsxBook::open(bytes, report)?;
    let (mut styles, plain) = (Vec::new(), CellStyle::default());
    each_sheet(book.sheets_metadata().to_vec(), visit, |index, name| {
        let mut cells = SheetCells::new(parts.markup(index)?);
        // Streaming costs nothing for empty cells, and is the only way to each cell's style.
        let mut reader = book.worksheet_cells_reader(name).map_err(corrupt)?;
        if styles.is_empty() {
            styles = reader.styles().iter().map(cell_style).collect();
        }
        while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(corrupt)? {
            let (row, col) = cell.get_position();
            let style = styles.get(style).unwrap_or(&plain);
            cells.put((row as usize, col as usize), cell.get_value(), style)?;
        }
        Ok(cells)
    })
}

pub fn read_xls(bytes: &[u8], report: OnProgress, visit: Visit) -> Result<(), ExtractError> {
    let mut book = Xls::new(ReportingBytes::new(bytes, report)).map_err(|error| match error {
        XlsError::Password => ExtractError::Encrypted,
        error => corrupt(error),
    })?;
    let stream = xls::stream(bytes)?;
    let records = xls::XlsBook::new(&stream);
    each_sheet(book.sheets_metadata().to_vec(), visit, |index, name| {
        let range = book.worksheet_range(name).map_err(corrupt)?;
        let (markup, styles) = records.sheet(index, &range);
        let spans = spans(book.merge_cells_by_sheet_name(name).map_err(corrupt)?);
        let (mut cells, plain) =
            (SheetCells::new(Markup { spans, ..markup }), CellStyle::default());
        for (at, value) in values(&range) {
            cells.put(at, &value, styles.get(&at).copied().unwrap_or(&plain))?;
        }
        Ok(cells)
    })
}

pub fn read_xlsb(bytes: &[u8], report: OnProgress, visit: Visit) -> Result<(), ExtractError> {
    let mut book = Xlsb::new(ReportingBytes::new(bytes, report)).map_err(|error| match error {
        XlsbError::Password => ExtractError::Encrypted,
        error => corrupt(error),
    })?;
    each_sheet(book.sheets_metadata().to_vec(), visit, |_, name| {
        let spans = spans(book.merge_cells_by_sheet_name(name).map_err(corrupt)?);
        let mut cells = SheetCells::new(Markup { spans, ..Markup::default() });
        for (at, value) in values(&book.worksheet_range(name).map_err(corrupt)?) {
            cells.put(at, &value, &CellStyle::default())?;
        }
        Ok(cells)
    })
}

/// Visits every sheet. Those that show cells are `read`, by their index and name.
fn each_sheet(
    sheets: Vec<calamine::Sheet>,
    visit: Visit,
    mut read: impl FnMut(usize, &str) -> Result<SheetCells, ExtractError>,
) -> Result<(), ExtractError> {
    sheets.iter().enumerate().try_for_each(|(index, sheet)| {
        let content = match (sheet.typ, sheet.visible) {
            (SheetType::WorkSheet, SheetVisible::Visible) => {
                SheetKind::Shown(Box::new(read(index, &sheet.name)?))
            }
            (SheetType::WorkSheet, _) => SheetKind::Hidden,
            _ => SheetKind::Other,
        };
        visit(&sheet.name, content)
    })
}

fn cell_style(style: &Style) -> CellStyle {
    let font = style.font.as_ref().map(|font| Font {
        bold: font.weight == FontWeight::Bold,
        raised: false,
        void: font.strikethrough,
        symbols: font.name.as_deref().and_then(Symbols::of),
    });
    let notation = style.number_format.as_ref().map(|format| NumberFormat::of(&format.format_code));
    let is_white = style.font.as_ref().and_then(|font| font.color).is_some_and(|c| c.is_white());
    CellStyle {
        blank: is_white && style.fill.as_ref().is_none_or(|fill| fill.pattern == FillPattern::None),
        notation: notation.unwrap_or_default(),
        font: font.unwrap_or_default(),
        indent: style.alignment.as_ref().and_then(|alignment| alignment.indent).unwrap_or(0).into(),
    }
}

fn spans(merged: Vec<Dimensions>) -> Vec<Span> {
    let position = |(row, col): (u32, u32)| (row as usize, col as usize);
    merged.iter().map(|area| xlsx::span(position(area.start), position(area.end))).collect()
}

fn values(range: &Range<Data>) -> impl Iterator<Item = (Position, DataRef<'_>)> {
    let (top, left) = range.start().unwrap_or_default();
    let cells = range.used_cells();
    cells.map(move |(row, col, value)| ((top as usize + row, left as usize + col), borrow(value)))
}

fn borrow(value: &Data) -> DataRef<'_> {
    match value {
        Data::Empty => DataRef::Empty,
        Data::String(text) => DataRef::SharedString(text),
        Data::Int(whole) => DataRef::Int(*whole),
        Data::Float(real) => DataRef::Float(*real),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
    }
}
