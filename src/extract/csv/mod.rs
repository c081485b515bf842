//! Reads CSV, TSV and their kin.

mod dialect;
mod fixed;
mod ragged;
mod records;
mod stream;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashMap;

use self::fixed::FixedColumns;
use self::ragged::{Unnamed, Widths};
use self::records::{CsvDialect, Records};
pub use self::stream::{CsvRecord, Stream};
use super::glance::Glance;
use super::regions::{self, DefinedHeaders};
use super::{ExtractError, OnProgress, PageProgress, limits, runs};
use crate::model::diagnostic::Diagnostic;
use crate::model::grid::{Extraction, Grid, RowStyle, SourceKind};
use crate::vocabulary::Term;

/// About a tenth of a second's work.
const RECORDS_PER_REPORT: usize = 100_000;

/// Rows of one width that make it the file's rule, and any other an exception.
const REGULAR_ROWS: usize = 3;

/// So many rows are looked at to tell which column a short header leaves out.
const SAMPLE_ROWS: usize = 100;

/// Without a `separator`, it finds one.
pub fn read(
    text: &str,
    separator: Option<u8>,
    report: OnProgress,
) -> Result<Extraction, ExtractError> {
    limits::check(text.len(), limits::MAX_TEXT_BYTES, "bytes of text")?;
    let (text, body) = unfence(text);
    let (dialect, body) = dialect::find(body, separator);
    let file = Delimited { text, start: text.len() - body.len(), dialect, report };
    // Rows may be ragged, so one pass finds the width and a second fills the grid.
    let shape = file.measure();
    if shape.width == 0 {
        return Err(ExtractError::Empty);
    }
    limits::check(shape.width, limits::MAX_COLUMNS, "columns")?;
    // The commas of `1,200` split some lines of a lined-up table, but not its header.
    let is_delimited = separator.is_some()
        || shape.usual().is_some_and(|(usual, _)| usual > 1) && !shape.by_fields.contains_key(&1);
    let (grids, diagnostics) = match (!is_delimited).then(|| FixedColumns::find(body)).flatten() {
        Some(columns) if !file.splits_header(&columns) => (file.lined_up(&columns)?, Vec::new()),
        _ => file.separated(&shape)?,
    };
    Ok(Extraction { diagnostics, ..super::unpaged(SourceKind::Csv, None, grids) })
}

/// Two spaces or more before a row's label indent it.
fn is_indented(first_field: &str) -> bool {
    first_field.starts_with("  ") && first_field.contains(char::is_alphabetic)
}

/// Adds a row, padded to the grid's width.
fn push_row<'a>(grid: &mut Grid, fields: impl Iterator<Item = &'a str>) {
    let mut fields = fields.peekable();
    if let Some(label) = fields.peek().filter(|first| is_indented(first)) {
        grid.row_styles.resize(grid.height(), RowStyle::default());
        grid.row_styles.push(RowStyle { indent: runs::indent(label), bold: false });
    }
    (0..grid.width).for_each(|_| grid.cells.push(fields.next().map_or("", str::trim)));
}

fn tables(mut grid: Grid) -> Vec<Grid> {
    if !grid.row_styles.is_empty() {
        grid.row_styles.resize(grid.height(), RowStyle::default());
    }
    regions::split(grid, &DefinedHeaders::new())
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
    dialect: CsvDialect,
    report: OnProgress<'a>,
}

#[derive(Default)]
struct Shape {
    rows: usize,
    /// Up to the last field that is filled in any row.
    width: usize,
    /// For each number of fields, how many records have it and the offset of the first.
    by_fields: HashMap<usize, (usize, usize)>,
    last_fields: usize,
    /// The offsets of the quotes that are never closed.
    strays: Vec<usize>,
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
    fn lined_up(&self, columns: &FixedColumns) -> Result<Vec<Grid>, ExtractError> {
        let lines = self.text[self.start..].split(self.line_ending()).map(str::trim_end);
        let mut grid = Grid { page: 1, width: columns.count(), ..Grid::default() };
        limits::check(
            lines.clone().count().saturating_mul(grid.width),
            limits::MAX_CELLS,
            "cells",
        )?;
        grid.places.rows.set(0, self.line(0) - 1);
        lines.for_each(|line| push_row(&mut grid, columns.split(line).into_iter()));
        Ok(tables(grid))
    }

    /// Whether the first line that is lined up has the separator too, as padded fields do.
    fn splits_header(&self, columns: &FixedColumns) -> bool {
        let mut lines = self.text[self.start..].split(['\n', '\r']);
        let header =
            lines.find(|line| columns.split(line).iter().skip(1).any(|cell| !cell.is_empty()));
        header.zip(self.dialect.separator).is_some_and(|(line, separator)| {
            line.split(char::from(separator)).count() >= columns.count() && separator != b' '
        })
    }

    fn separated(&self, shape: &Shape) -> Result<(Vec<Grid>, Vec<Diagnostic>), ExtractError> {
        limits::check(shape.rows.saturating_mul(shape.width), limits::MAX_CELLS, "cells")?;
        let short_header = self.short_header(shape);
        let shifted =
            short_header.filter(|header| header.1 != Unnamed::Last).map(|header| header.0);
        let mut grid = Grid { page: 1, width: shape.width, ..Grid::default() };
        let (mut row, mut line, mut widths) = (0, self.line(0) - 1, Widths::default());
        self.each_record(|offset, fields| {
            grid.places.rows.set(row, line);
            widths.set(line, fields.len());
            // A quoted field may run over several lines.
            let breaks: usize =
                fields.iter().map(|field| field.bytes().filter(|&b| b == b'\n').count()).sum();
            (row, line) = (row + 1, line + 1 + breaks);
            let corner = (shifted == Some(offset)).then_some("");
            push_row(&mut grid, corner.into_iter().chain(fields.iter().map(AsRef::as_ref)));
        });
        self.refuse_cut_row(shape, &grid)?;

        let grids = tables(grid);
        let mut diagnostics = ragged::findings(&grids, &widths);
        diagnostics.extend(short_header.and_then(|(at, unnamed)| unnamed.finding(self.line(at))));
        diagnostics.extend(shape.strays.first().map(|&first| {
            Diagnostic::remark(format!(
                "the quote that opens on line {} is never closed, and was read as text ({} in all)",
                self.line(first),
                shape.strays.len()
            ))
        }));
        Ok((grids, diagnostics))
    }

    /// Visits each record with its offset, and gives the offsets of the stray quotes.
    fn each_record(&self, mut visit: impl FnMut(usize, &[Cow<str>])) -> Vec<usize> {
        let mut records = Records::new(&self.text[self.start..], self.dialect);
        for count in 1.. {
            let offset = records.offset();
            let Some(fields) = records.read() else { break };
            visit(offset, fields);
            if count % RECORDS_PER_REPORT == 0 {
                (self.report)(PageProgress::BUSY);
            }
        }
        records.strays
    }

    fn measure(&self) -> Shape {
        let mut shape = Shape::default();
        shape.strays = self.each_record(|offset, fields| {
            shape.rows += 1;
            shape.last_fields = fields.len();
            if let Some(last) = fields.iter().rposition(|field| !field.trim().is_empty()) {
                shape.width = shape.width.max(last + 1);
                shape.by_fields.entry(fields.len()).or_insert((0, offset)).0 += 1;
            }
        });
        shape
    }

    /// The offset of a header that is one field short of the rows under it, and what it lacks.
    fn short_header(&self, shape: &Shape) -> Option<(usize, Unnamed)> {
        let (usual, _) = shape.usual()?;
        let &(_, at) = shape
            .by_fields
            .get(&(usual - 1))
            .filter(|short| short.1 < shape.by_fields[&usual].1)?;
        let mut records = Records::new(&self.text[self.start + at..], self.dialect);
        let mut rows = std::iter::from_fn(|| {
            Some(records.read()?.iter().map(|field| field.trim().to_owned()).collect::<Vec<_>>())
        });
        let header = rows.next()?;
        let rows: Vec<_> = rows.take_while(|row| row.len() == usual).take(SAMPLE_ROWS).collect();
        Some((at, Unnamed::of(&header, &rows)?))
    }

    /// Refuses a regular file that stops, with no line ending, part of the way through a row like
    /// the others. A short closing note or total is no such row.
    fn refuse_cut_row(&self, shape: &Shape, grid: &Grid) -> Result<(), ExtractError> {
        let is_last = |&&at: &&usize| !self.text[self.start + at..].contains(['\n', '\r']);
        if let Some(&at) = shape.strays.last().filter(is_last) {
            let line = self.line(at);
            return Err(ExtractError::Truncated(format!("line {line} stops inside quotes")));
        }
        let Some((usual, _)) = shape.usual() else { return Ok(()) };
        let (fields, last) = (shape.last_fields, grid.height() - 1);
        let is_cut = !self.text.ends_with(['\n', '\r'])
            && (2..usual.min(grid.width)).contains(&fields)
            && shape.by_fields.get(&fields).is_some_and(|&(count, _)| count == 1)
            && !grid.row(last).any(|cell| Term::Total.is_in(cell))
            && grid.row(last).zip(grid.row(last - 1)).take(fields).all(|(cell, above)| {
                cell.is_empty() || Glance::of(cell).is_figures() == Glance::of(above).is_figures()
            });
        if is_cut {
            let line = self.line(self.text.len() - self.start);
            return Err(ExtractError::Truncated(format!(
                "line {line} stops after {fields} of {usual} fields; if it is complete, end it with a line break"
            )));
        }
        Ok(())
    }

    fn line_ending(&self) -> char {
        if self.text.contains('\n') { '\n' } else { '\r' }
    }

    /// The line, from 1, at an offset into the records.
    fn line(&self, offset: usize) -> usize {
        1 + self.text[..self.start + offset].matches(self.line_ending()).count()
    }
}
