//! Reads CSV, TSV and their kin.

mod records;
mod separator;

use std::borrow::Cow;
use std::collections::HashMap;

use self::records::{OpenQuote, Records};
use super::regions::{self, Content};
use super::{ExtractError, Progress, Report, limits};
use crate::model::diagnostic::Diagnostic;
use crate::model::grid::{Extraction, Grid, SourceKind};

/// About a tenth of a second's work.
const RECORDS_PER_REPORT: usize = 100_000;

/// Rows of one width that make it the file's rule, and any other an exception.
const REGULAR_ROWS: usize = 3;

pub fn read(text: &str, report: Report) -> Result<Extraction, ExtractError> {
    let (text, body) = unfence(text);
    let (separator, body) = separator::find(body);
    let file = Delimited { text, start: text.len() - body.len(), separator, report };
    // Rows may be ragged, so one pass finds the width and a second fills the grid.
    let shape = file.measure()?;
    limits::check(shape.rows.saturating_mul(shape.width), limits::MAX_CELLS, "cells")?;
    limits::check(text.len(), limits::MAX_TEXT_BYTES, "bytes of text")?;
    if shape.width == 0 {
        return Err(ExtractError::Empty);
    }
    let mut grid = Grid { page: 1, width: shape.width, ..Grid::default() };
    let (mut row, mut line) = (0, file.line(0) - 1);
    file.each_record(|_, fields| {
        grid.places.rows.set(row, line);
        // A quoted field may run over several lines.
        let breaks: usize =
            fields.iter().map(|field| field.bytes().filter(|&b| b == b'\n').count()).sum();
        (row, line) = (row + 1, line + 1 + breaks);
        (0..grid.width).for_each(|col| grid.cells.push(fields.get(col).map_or("", |f| f.trim())));
    })?;
    file.refuse_cut_row(&shape, &grid)?;

    let mut extraction =
        super::unpaged(SourceKind::Csv, None, regions::split(grid, &Default::default()));
    if extraction.grids.len() == 1 {
        extraction.diagnostics.extend(file.overflow_warning(&shape).map(Diagnostic::remark));
    }
    Ok(extraction)
}

/// Text pasted from a chat or a README comes between code fences. Gives it without the closing
/// one, and without both.
fn unfence(text: &str) -> (&str, &str) {
    let open = text.trim_end().strip_suffix("```").filter(|open| open.starts_with("```"));
    open.and_then(|open| Some((open, open.split_once('\n')?.1))).unwrap_or((text, text))
}

struct Delimited<'a> {
    text: &'a str,
    /// Where the records begin.
    start: usize,
    separator: Option<u8>,
    report: Report<'a>,
}

#[derive(Default)]
struct Shape {
    rows: usize,
    /// Up to the last field that is filled in any row.
    width: usize,
    /// For each number of fields, how many records have it and the offset of the first.
    by_fields: HashMap<usize, (usize, usize)>,
    last_fields: usize,
}

impl Shape {
    /// The commonest number of fields, and how many records have it.
    fn usual(&self) -> Option<(usize, usize)> {
        let (count, fields) =
            self.by_fields.iter().map(|(&fields, seen)| (seen.0, fields)).max()?;
        (count >= REGULAR_ROWS).then_some((fields, count))
    }
}

impl Delimited<'_> {
    fn each_record(&self, mut visit: impl FnMut(usize, &[Cow<str>])) -> Result<(), ExtractError> {
        let mut records = Records::new(&self.text[self.start..], self.separator);
        for count in 1.. {
            let offset = records.offset();
            match records.read() {
                Ok(Some(fields)) => visit(offset, fields),
                Ok(None) => break,
                Err(OpenQuote(at)) => {
                    let line = self.line(at);
                    let cause = format!("the quote that opens on line {line} is never closed");
                    return Err(ExtractError::corrupt("CSV file", cause));
                }
            }
            if count % RECORDS_PER_REPORT == 0 {
                (self.report)(Progress::BUSY);
            }
        }
        Ok(())
    }

    fn measure(&self) -> Result<Shape, ExtractError> {
        let mut shape = Shape::default();
        self.each_record(|offset, fields| {
            shape.rows += 1;
            shape.last_fields = fields.len();
            if let Some(last) = fields.iter().rposition(|field| !field.trim().is_empty()) {
                shape.width = shape.width.max(last + 1);
                shape.by_fields.entry(fields.len()).or_insert((0, offset)).0 += 1;
            }
        })?;
        Ok(shape)
    }

    /// Refuses a regular file that stops, with no line ending, part of the way through a row like
    /// the others. A short closing note or total is no such row.
    fn refuse_cut_row(&self, shape: &Shape, grid: &Grid) -> Result<(), ExtractError> {
        let Some((usual, _)) = shape.usual() else { return Ok(()) };
        let (fields, last) = (shape.last_fields, grid.height() - 1);
        let is_cut = !self.text.ends_with(['\n', '\r'])
            && (2..usual.min(grid.width)).contains(&fields)
            && shape.by_fields.get(&fields).is_some_and(|&(count, _)| count == 1)
            && !grid.row(last).any(|cell| cell.to_lowercase().contains("total"))
            && grid.row(last).zip(grid.row(last - 1)).take(fields).all(|(cell, above)| {
                cell.is_empty() || Content::of(cell).is_figure() == Content::of(above).is_figure()
            });
        if is_cut {
            let line = self.line(self.text.len() - self.start);
            return Err(ExtractError::Truncated(format!(
                "line {line} stops after {fields} of {usual} fields; if it is complete, end it with a line break"
            )));
        }
        Ok(())
    }

    /// An unquoted separator inside a value pushes the rest of its row into the wrong columns.
    fn overflow_warning(&self, shape: &Shape) -> Option<String> {
        let (usual, _) = shape.usual().filter(|&(usual, _)| usual < shape.width)?;
        let first_usual = shape.by_fields[&usual].1;
        let wider = shape.by_fields.iter().filter(|&(&fields, _)| fields > usual);
        let first = wider.clone().map(|(_, seen)| seen.1).min().filter(|&at| at > first_usual)?;
        Some(format!(
            "more than the usual {usual} fields on line {} ({} in all): a value that holds the separator needs quotes",
            self.line(first),
            wider.map(|(_, seen)| seen.0).sum::<usize>(),
        ))
    }

    /// The line, from 1, at an offset into the records.
    fn line(&self, offset: usize) -> usize {
        let before = &self.text[..self.start + offset];
        1 + before.matches(if before.contains('\n') { '\n' } else { '\r' }).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::fixtures::rows;

    fn table(text: &str) -> Vec<String> {
        let found = read(text, &|_| {}).unwrap();
        assert_eq!(found.grids.len(), 1, "{text:?}");
        rows(&found.grids[0]).into_iter().filter(|row| row.contains(|c| c != '|')).collect()
    }

    #[test]
    fn every_separator_and_line_ending_gives_the_same_table() {
        for separator in [",", ";", "\t", "|"] {
            for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
                let text = "name~pay\n\"Lee, A; B\"~\"1,5\"\nBo~2\n";
                let text = text.replace('~', separator).replace('\n', ending);
                assert_eq!(table(&text), ["name|pay", "Lee, A; B|1,5", "Bo|2"]);
            }
        }
    }

    #[test]
    fn decimal_commas_and_titles_do_not_mislead() {
        assert_eq!(table("Pay, 2024\n\nA;1,5\nB;2,5\nC;3,5\n")[1..], ["A|1,5", "B|2,5", "C|3,5"]);
        assert_eq!(table("Pay\nby grade\nin full\na,b\n1,2\n")[3..], ["a|b", "1|2"]);
    }

    #[test]
    fn inch_marks_are_not_taken_for_cut_quotes() {
        let text = format!("<name>,size\n{}", "\"24\"\" screen\",\"24\"\"\"\n".repeat(5));
        assert_eq!(table(&text)[1], "24\" screen|24\"");
    }

    #[test]
    fn a_single_column_stays_whole() {
        assert_eq!(table("name\nx\na;b\n"), ["name", "x", "a;b"]);
        assert_eq!(table("rate\n1,5\n2,25\n"), ["rate", "1,5", "2,25"]);
    }

    #[test]
    fn code_fences_are_not_rows() {
        assert_eq!(table("```csv\na,b\n1,2\n```\n"), ["a|b", "1|2"]);
    }

    #[test]
    fn rows_are_numbered_by_the_files_own_lines() {
        let found = read("sep=,\r\na,b\r\n\"x\r\ny\",1\r\n\r\nz,2\r\n", &|_| {}).unwrap();
        assert_eq!([1, 2, 3, 4].map(|row| found.grids[0].places.row_number(row)), [2, 3, 5, 6]);
    }

    #[test]
    fn a_declared_separator_is_obeyed() {
        assert_eq!(table("sep=:\r\na,b:c\r\n1,2:3"), ["a,b|c", "1,2|3"]);
    }

    #[test]
    fn quotes_are_read_as_people_write_them() {
        let text = "a, b\n\"x \"\"y\"\"\r\nz\", \"1,2\" \n\"Bud\" Jones,5\" nail\n=\"007\",\"a \\\"b\\\" c\"\n";
        assert_eq!(
            table(text),
            ["a|b", "x \"y\"\nz|1,2", "\"Bud\" Jones|5\" nail", "007|a \"b\" c"]
        );
    }

    #[test]
    fn a_quote_left_open_names_its_line() {
        for text in ["a,b\n1,\"2\n3,4\n", "a,b\n1,\"2\n3,\"4\"\n"] {
            assert!(
                read(text, &|_| {}).unwrap_err().to_string().contains("line 2 is never closed")
            );
        }
    }

    #[test]
    fn ragged_rows_keep_every_field_and_an_overflow_is_pointed_out() {
        let text = "a,b\n1,2\n3\n4,5\n6,7,8\n";
        assert_eq!(table(text), ["a|b|", "1|2|", "3||", "4|5|", "6|7|8"]);
        assert!(read(text, &|_| {}).unwrap().diagnostics[0].message.contains("line 5"));
    }

    #[test]
    fn a_file_cut_in_mid_row_is_refused_but_a_short_total_is_not() {
        let whole = "name,days,pay\nAnn,1,10\nBo,2,20\n";
        assert!(matches!(read(&format!("{whole}Cy,3"), &|_| {}), Err(ExtractError::Truncated(_))));
        assert_eq!(table(&format!("{whole}Total,3")).len(), 4);
    }

    #[test]
    fn a_late_odd_value_survives_exactly() {
        let text = format!("code,amount\n{}007,25.75\n", "1,2\n".repeat(21_000));
        assert_eq!(table(&text).last().unwrap(), "007|25.75");
    }
}
