//! Reads workbooks: XLSX, XLSB, XLS and ODS. Each sheet is a page.

mod ods;
mod print;

use calamine::{
    Data, DataRef, Dimensions, Error, Ods, OdsError, Reader, Sheet, SheetType, SheetVisible,
    Sheets, Xls, XlsError, Xlsb, XlsbError, Xlsx, XlsxError,
};

use self::print::Notation;
use super::package::Source;
use super::sparse::Sparse;
use super::{ExtractError, Progress, Report, limits, regions};
use crate::model::diagnostic::Diagnostic;
use crate::model::grid::{Extraction, SourceKind, Span};

/// What spreadsheet programs call a new sheet, before its number.
const DEFAULT_NAMES: [&str; 12] = [
    "sheet",
    "worksheet",
    "tabelle",
    "feuil",
    "feuille",
    "hoja",
    "foglio",
    "blad",
    "planilha",
    "arkusz",
    "ark",
    "лист",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workbook {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

pub fn read(format: Workbook, bytes: &[u8], report: Report) -> Result<Extraction, ExtractError> {
    let source = Source::new(bytes, report);
    let mut book = open(format, source.clone())?;
    let sheets = book.sheets_metadata().to_vec();
    limits::check(sheets.len(), limits::MAX_PAGES, "sheets")?;
    let mut ods_spans =
        if format == Workbook::Ods { ods::spans(source)? } else { Vec::new() }.into_iter();

    let pages = sheets.len() as u32;
    let mut found = Extraction { pages, ..super::unpaged(SourceKind::Sheet, None, Vec::new()) };
    let mut total_cells = 0;
    for (page, sheet) in (1..).zip(&sheets) {
        let spans = ods_spans.next().unwrap_or_default();
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        if sheet.visible != SheetVisible::Visible {
            found.diagnostics.push(Diagnostic::remark(format!(
                "sheet {:?} is hidden and was not read",
                sheet.name
            )));
            continue;
        }
        let mut cells = cells(&mut book, &sheet.name)?;
        spans.into_iter().for_each(|span| cells.merge(span));
        let mut grid = cells.into_grid()?;
        total_cells += grid.cells.len();
        limits::check(total_cells, limits::MAX_CELLS, "cells")?;
        (grid.page, grid.section) = (page, section(sheet));
        grid.places.sheet = Some(sheet.name.clone());
        found.grids.extend(regions::split(grid));
        report(Progress { done: page, total: pages, ocr: false });
    }
    Ok(found)
}

fn open(format: Workbook, source: Source) -> Result<Sheets<Source>, ExtractError> {
    let book = match format {
        Workbook::Xlsx => Xlsx::new(source).map(Sheets::Xlsx).map_err(Error::Xlsx),
        Workbook::Xlsb => Xlsb::new(source).map(Sheets::Xlsb).map_err(Error::Xlsb),
        Workbook::Xls => Xls::new(source).map(Sheets::Xls).map_err(Error::Xls),
        Workbook::Ods => Ods::new(source).map(Sheets::Ods).map_err(Error::Ods),
    };
    book.map_err(|error| match error {
        Error::Xlsx(XlsxError::Password)
        | Error::Xlsb(XlsbError::Password)
        | Error::Xls(XlsError::Password)
        | Error::Ods(OdsError::Password) => ExtractError::Encrypted,
        Error::Ods(OdsError::InvalidMime(_)) => ExtractError::Unsupported {
            found: "an OpenDocument file other than a spreadsheet",
            remedy: "save it as DOCX or PDF",
        },
        error => corrupt(error),
    })
}

fn cells(book: &mut Sheets<Source>, sheet: &str) -> Result<Sparse, ExtractError> {
    let mut cells = match book {
        Sheets::Xlsx(book) => streamed_cells(book, sheet)?,
        _ => loaded_cells(book, sheet)?,
    };
    let merged = match book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet).map_err(corrupt)?,
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(sheet).map_err(corrupt)?,
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet).map_err(corrupt)?,
        Sheets::Ods(_) => Vec::new(),
    };
    for Dimensions { start, end } in merged {
        let (row, col) = (start.0 as usize, start.1 as usize);
        let length = |from: u32, to: u32| to.saturating_sub(from) as usize + 1;
        cells.merge(Span { row, col, rows: length(start.0, end.0), cols: length(start.1, end.1) });
    }
    Ok(cells)
}

/// Streaming costs nothing for empty cells, and is the only way to each cell's number format.
fn streamed_cells(book: &mut Xlsx<Source>, sheet: &str) -> Result<Sparse, ExtractError> {
    let mut reader = book.worksheet_cells_reader(sheet).map_err(corrupt)?;
    let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
    let notations: Vec<_> = formats
        .map(|format| format.map_or(Notation::Plain, |f| Notation::of(&f.format_code)))
        .collect();
    let mut cells = Sparse::default();
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(corrupt)? {
        let (row, col) = cell.get_position();
        let text =
            print::value(cell.get_value(), notations.get(style).copied().unwrap_or_default());
        if !text.is_empty() {
            cells.put(row as usize, col as usize, &text)?;
        }
    }
    Ok(cells)
}

fn loaded_cells(book: &mut Sheets<Source>, sheet: &str) -> Result<Sparse, ExtractError> {
    let range = book.worksheet_range(sheet).map_err(corrupt)?;
    let (top, left) = range.start().unwrap_or_default();
    let mut cells = Sparse::default();
    for (row, col, value) in range.used_cells() {
        let value = borrow(value);
        let text = print::value(&value, Notation::Plain);
        if !text.is_empty() {
            cells.put(top as usize + row, left as usize + col, &text)?;
        }
    }
    Ok(cells)
}

fn borrow(value: &Data) -> DataRef<'_> {
    match value {
        Data::Empty => DataRef::Empty,
        Data::String(text) | Data::DurationIso(text) => DataRef::SharedString(text),
        Data::Int(whole) => DataRef::Int(*whole),
        Data::Float(real) => DataRef::Float(*real),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
    }
}

/// A sheet's name, if someone chose it.
fn section(sheet: &Sheet) -> Option<String> {
    let stem = sheet.name.trim_end_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    (!DEFAULT_NAMES.contains(&stem.as_str())).then(|| sheet.name.trim().to_owned())
}

fn corrupt(cause: impl ToString) -> ExtractError {
    ExtractError::corrupt("workbook", cause)
}

#[cfg(test)]
mod tests {
    use crate::extract::fixtures::{read, rows, zip};
    use crate::model::grid::Span;

    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

    /// A workbook from each sheet's attributes and content. Style 1 is a date and 2 a percentage.
    fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
        let (mut listed, mut related, mut parts) = (String::new(), String::new(), Vec::new());
        for (n, (attributes, content)) in sheets.iter().enumerate() {
            listed += &format!(r#"<sheet {attributes} r:id="r{n}"/>"#);
            related += &format!(
                r#"<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/{n}.xml"/>"#
            );
            parts.push((
                format!("xl/worksheets/{n}.xml"),
                format!("<worksheet>{content}</worksheet>"),
            ));
        }
        let root = format!(
            r#"<Relationships><Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
        );
        let book =
            format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#);
        let related = format!("<Relationships>{related}</Relationships>");
        let styles = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs></styleSheet>"#;
        let mut all = vec![
            ("_rels/.rels", root.as_str()),
            ("xl/workbook.xml", &book),
            ("xl/_rels/workbook.xml.rels", &related),
            ("xl/styles.xml", styles),
        ];
        all.extend(parts.iter().map(|(name, content)| (name.as_str(), content.as_str())));
        zip(&all)
    }

    const PAY: &str = r#"<sheetData>
        <row r="2"><c r="B2" t="inlineStr"><is><t> Rise </t></is></c></row>
        <row r="3"><c r="B3" s="1"><v>43924</v></c><c r="C3" s="2"><v>0.035</v></c></row>
        </sheetData><mergeCells><mergeCell ref="B2:C2"/></mergeCells>"#;

    #[test]
    fn a_sheet_gives_typed_values_and_merged_cells() {
        let found = read("a", xlsx(&[(r#"name="Sheet1""#, PAY)])).unwrap();
        assert_eq!(rows(&found.grids[0]), ["Rise|", "2020-04-03|3.5%"]);
        assert_eq!(found.grids[0].spans, [Span { row: 0, col: 0, rows: 1, cols: 2 }]);
        assert_eq!(found.grids[0].section, None);
    }

    #[test]
    fn sheets_are_pages_and_a_hidden_one_is_only_mentioned() {
        let book = xlsx(&[
            (r#"name="Blank""#, "<sheetData/>"),
            (r#"name="Lookups" state="hidden""#, PAY),
            (r#"name="Rates""#, PAY),
        ]);
        let found = read("a", book).unwrap();
        let [grid] = &found.grids[..] else { panic!("{found:?}") };
        assert_eq!((found.pages, grid.page, grid.section.as_deref()), (3, 3, Some("Rates")));
        assert!(found.diagnostics[0].message.contains("Lookups"));
    }

    #[test]
    fn an_opendocument_sheet_keeps_its_merged_cells() {
        let content = r#"<office:document-content><table:table table:name="Pay">
            <table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>
            <table:table-row><table:table-cell office:value-type="string" table:number-columns-spanned="2"><text:p>Rate</text:p></table:table-cell><table:covered-table-cell/></table:table-row>
            <table:table-row><table:table-cell office:value-type="float" office:value="1.5" table:number-columns-repeated="2"/></table:table-row>
            </table:table></office:document-content>"#;
        let book = zip(&[
            ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
            ("META-INF/manifest.xml", "<manifest/>"),
            ("content.xml", content),
        ]);
        let found = read("a", book).unwrap();
        assert_eq!(rows(&found.grids[0]), ["Rate|", "1.5|1.5"]);
        assert_eq!(found.grids[0].spans, [Span { row: 0, col: 0, rows: 1, cols: 2 }]);
    }
}
