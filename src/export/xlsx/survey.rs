//! Measures rows before any is written, and refuses those that no sheet can hold.

use color_eyre::eyre::{Result, ensure};
use unicode_width::UnicodeWidthStr;

use crate::model::rows::{Row, TypedColumn};

/// Excel's limits. A text's is in UTF-16 units.
const MOST_COLUMNS: usize = 16_384;
const LONGEST_TEXT: usize = 32_767;

/// In characters. Longer text is all there, and shows when its cell is selected.
const WIDEST: usize = 60;
/// Room for the filter's button beside a header, and for a gap beside a value.
const HEADER_MARGIN: usize = 4;
const CELL_MARGIN: usize = 2;

/// About what XML puts round a cell's text.
const MARKUP_BYTES: u64 = 60;

#[derive(Debug)]
pub struct TableSurvey {
    name: String,
    pub columns: Vec<TypedColumn>,
    pub widths: Vec<usize>,
    pub rows: usize,
    /// Roughly, of the sheets before they are compressed.
    pub bytes: u64,
}

impl TableSurvey {
    pub fn new(name: &str, columns: Vec<TypedColumn>) -> Result<Self> {
        ensure!(
            columns.len() <= MOST_COLUMNS,
            "{name} has {} columns, and a sheet holds {MOST_COLUMNS}; choose fewer with --query, or export Parquet or CSV",
            columns.len()
        );
        let widths = columns.iter().map(|column| width(&column.name, HEADER_MARGIN)).collect();
        Ok(Self { name: name.to_owned(), columns, widths, rows: 0, bytes: 0 })
    }

    pub fn add(&mut self, row: &Row) -> Result<()> {
        self.rows += 1;
        for (cell, column, widest) in itertools::izip!(row, &self.columns, &mut self.widths) {
            let Some(text) = cell else { continue };
            ensure!(
                text.len() <= LONGEST_TEXT || text.encode_utf16().count() <= LONGEST_TEXT,
                "{} in row {} of {} is longer than the {LONGEST_TEXT} characters that a cell holds; shorten it with --query, or export Parquet or CSV",
                column.name,
                self.rows,
                self.name
            );
            *widest = width(text, CELL_MARGIN).max(*widest);
            self.bytes += text.len() as u64 + MARKUP_BYTES;
        }
        Ok(())
    }

    pub fn cells(&self) -> usize {
        self.rows * self.columns.len()
    }
}

fn width(text: &str, margin: usize) -> usize {
    (text.width() + margin).min(WIDEST)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::rows::ColumnType;

    fn survey(columns: usize) -> Result<TableSurvey> {
        let column = TypedColumn { name: "a".to_owned(), column_type: ColumnType::Text };
        TableSurvey::new("v", vec![column; columns])
    }

    #[test]
    fn a_column_is_as_wide_as_its_header_or_its_text_within_reason() {
        let mut survey = survey(3).unwrap();
        survey.add(&vec![None, Some("給与明細".to_owned()), Some("x".repeat(500))]).unwrap();
        assert_eq!(survey.widths, [5, 10, WIDEST]);
    }

    #[test]
    fn excels_limits_are_met_exactly() {
        assert!(survey(MOST_COLUMNS).is_ok() && survey(MOST_COLUMNS + 1).is_err());
        let fits = |text: String| survey(1).unwrap().add(&vec![Some(text)]).is_ok();
        assert!(fits("é".repeat(LONGEST_TEXT)) && !fits("x".repeat(LONGEST_TEXT + 1)));
        assert!(!fits("😀".repeat(LONGEST_TEXT / 2 + 1)));
    }
}
