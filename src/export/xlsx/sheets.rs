//! Writes one table's rows under a header, on as many sheets as they need.

use color_eyre::eyre::Result;
use rust_xlsxwriter::{Format, FormatBorder, Workbook, Worksheet};

use super::cell::{ExcelValue, number_format};
use super::names::SheetNames;
use super::survey::TableSurvey;
use crate::model::rows::Row;

/// Excel's limit, less the header.
pub const ROWS_PER_SHEET: usize = 1_048_575;
/// A larger table's sheets go through files, which stay open until the workbook is saved. That keeps
/// memory level, and a workbook of a thousand small views within the limit on open files.
const CELLS_IN_MEMORY: usize = 5_000;

/// One sheet's share of a table.
#[derive(Debug)]
pub struct SheetShare {
    pub sheet: String,
    /// How many of the table's rows are on earlier sheets.
    pub before: usize,
    pub rows: usize,
}

impl SheetShare {
    /// At least one, so that an empty table still shows its header.
    pub fn all(name: &str, rows: usize, names: &mut SheetNames) -> Vec<Self> {
        let share = |before| Self {
            sheet: names.claim(name),
            before,
            rows: ROWS_PER_SHEET.min(rows - before),
        };
        (0..rows.max(1)).step_by(ROWS_PER_SHEET).map(share).collect()
    }
}

pub struct Sheets<'a> {
    survey: &'a TableSurvey,
    sheets: &'a mut [Worksheet],
    formats: Vec<Format>,
    written: usize,
}

impl<'a> Sheets<'a> {
    pub fn add(
        book: &'a mut Workbook,
        survey: &'a TableSurvey,
        shares: &[SheetShare],
    ) -> Result<Self> {
        for _ in shares {
            match survey.cells() {
                ..=CELLS_IN_MEMORY => book.add_worksheet(),
                _ => book.add_worksheet_with_constant_memory()?,
            };
        }
        Self::last(book, survey, shares)
    }

    /// One sheet whose cells can still be written to afterwards.
    pub fn in_memory(
        book: &'a mut Workbook,
        survey: &'a TableSurvey,
        share: SheetShare,
    ) -> Result<Self> {
        book.add_worksheet();
        Self::last(book, survey, &[share])
    }

    /// Heads the sheets that were just added for `shares`.
    fn last(
        book: &'a mut Workbook,
        survey: &'a TableSurvey,
        shares: &[SheetShare],
    ) -> Result<Self> {
        let first = book.worksheets().len() - shares.len();
        let sheets = &mut book.worksheets_mut()[first..];
        sheets.iter_mut().zip(shares).try_for_each(|(sheet, share)| head(sheet, survey, share))?;
        let formats = survey.columns.iter().map(|column| number_format(column.column_type));
        let formats = formats.map(|format| Format::new().set_num_format(format)).collect();
        Ok(Self { survey, sheets, formats, written: 0 })
    }

    pub fn push(&mut self, row: &Row) -> Result<()> {
        let sheet = &mut self.sheets[self.written / ROWS_PER_SHEET];
        let line = u32::try_from(1 + self.written % ROWS_PER_SHEET)?;
        let cells = itertools::izip!(row, &self.survey.columns, &self.formats, 0..);
        for (text, column, format, place) in cells {
            let Some(text) = text else { continue };
            match ExcelValue::of(text, column.column_type) {
                ExcelValue::Number(number) => {
                    sheet.write_number_with_format(line, place, number, format)
                }
                ExcelValue::Boolean(value) => sheet.write_boolean(line, place, value),
                ExcelValue::Text(text) => sheet.write_string(line, place, text),
            }?;
        }
        self.written += 1;
        Ok(())
    }
}

fn head(sheet: &mut Worksheet, survey: &TableSurvey, share: &SheetShare) -> Result<()> {
    let header = Format::new().set_bold().set_border_bottom(FormatBorder::Thin);
    sheet.set_name(&share.sheet)?.set_freeze_panes(1, 0)?.set_repeat_rows(0, 0)?;
    for (column, &width, place) in itertools::izip!(&survey.columns, &survey.widths, 0..) {
        sheet.write_string_with_format(0, place, &column.name, &header)?;
        sheet.set_column_width(place, width as f64)?;
    }
    sheet.autofilter(0, 0, share.rows.try_into()?, (survey.columns.len() - 1).try_into()?)?;
    Ok(())
}
