//! Reads a long regular CSV into a spool, with memory that does not grow with its length.
//!
//! It goes by the formats of the file's first rows, and gathers an excerpt of the rest as it goes.
//! If that calls for other formats, it reads the file once more. If it is no regular table, it gives up.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use itertools::Itertools;

use super::Request;
use crate::extract::{self, ExtractError, Options, Record, Stream, limits};
use crate::model::correction::{Correction, Offered};
use crate::model::listing::{Stage, Step};
use crate::model::stats::ColumnStats;
use crate::model::summary::Tally;
use crate::model::table::{Piece, Reading, Spooled};
use crate::model::texts::Texts;
use crate::pipeline::portions::rows_per_portion;
use crate::store::files;
use crate::store::spool::Spool;
use crate::tidy::{Pass, Regular};

/// The cells in an excerpt's even sample of rows. It also has the first rows and the last.
const SAMPLED_CELLS: usize = 40_000;
const FIRST_ROWS: usize = 500;
const LAST_ROWS: usize = 20;
/// A file that needs a larger excerpt than this has too many kinds of row to be regular.
const EXCERPT_BYTES: usize = 16 << 20;
/// A piece of long texts ends here, however few its rows.
const PIECE_BYTES: usize = 24 << 20;
/// The first excerpt may be wrong about a format. The second has seen the whole file.
const MOST_PASSES: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("its rows cannot be set aside for loading ({0})")]
    Disk(#[from] io::Error),
    #[error(transparent)]
    Refused(#[from] ExtractError),
}

/// None if the file has to be read whole.
pub fn read(
    file: &Path,
    spool: &Path,
    request: &Request,
    report: &dyn Fn(Step),
) -> Result<Option<Reading>, Failure> {
    let is_of_file = |one: &Offered| matches!(&one.correction, Correction::Layout { change, .. } if change.is_of_file());
    let mut excerpt = Excerpt::default();
    let starts_well = Stream::new(File::open(file)?).advance(|record| {
        if excerpt.0.len() < FIRST_ROWS {
            excerpt.0.insert(excerpt.0.len(), record.text.to_owned());
        }
        true
    })?;
    let first = (starts_well && !request.corrections.iter().any(is_of_file))
        .then(|| excerpt.judge(request));
    let Some((mut regular, header_rows)) = first.flatten() else { return Ok(None) };
    for _ in 0..MOST_PASSES {
        let mut run = Run::new(&regular, header_rows, Spool::begin(spool)?, &mut excerpt);
        if !run.through(file, report)? {
            return Ok(None);
        }
        let Run { pass, spool, pieces, stats, tallies, .. } = run;
        let judged = excerpt.judge(request).filter(|(_, rows)| *rows == header_rows);
        let Some((judged, _)) = judged else { return Ok(None) };
        if !judged.agrees_with(&regular) {
            regular = judged;
            continue;
        }
        if !pass.ends_well(&judged) {
            break;
        }
        let mut reading = judged.into_reading(stats);
        reading.recipe.vocabulary = request.packs.digest();
        let table = &mut reading.tables[0];
        let pages = std::iter::repeat_n(table.row_pages[0], pieces.iter().map(|of| of.rows).sum());
        let digests = table.digests_of(pages, |column, hasher| {
            report(Step::pages(Stage::Tidy, 1, 1));
            spool.hash_into(&pieces, column, hasher)
        })?;
        table.spooled = Some(Spooled { pieces, digests, tallies });
        return Ok(Some(reading));
    }
    Ok(None)
}

/// Some of the file's records, by their numbers.
#[derive(Debug, Default)]
struct Excerpt(BTreeMap<usize, String>);

impl Excerpt {
    /// With the number of records above the table's rows. Each of the others must be one row, as it is printed.
    fn judge(&self, request: &Request) -> Option<(Regular, usize)> {
        let text = self.0.values().join("");
        let extraction =
            extract::read(&request.name, text.clone().into(), &Options::default(), &drop).ok()?;
        let regular = Regular::of(extraction, &request.corrections)?;
        let (table, mut row) = (regular.table(), 0_usize);
        let header_rows = self.0.len().checked_sub(table.rows())?;
        let mut is_printed = |record: Record<'_>| {
            row += 1;
            let Some(row) = (row - 1).checked_sub(header_rows) else { return true };
            let printed =
                table.columns.iter().filter(|_| row < table.rows()).map(|of| &of.printed[row]);
            cells(&record, table.columns.len()).is_some_and(|cells| cells.eq(printed))
        };
        let mut stream = Stream::new(text.as_bytes());
        while !stream.has_ended() {
            stream.advance(&mut is_printed).ok().filter(|&accepted| accepted)?;
        }
        Some((regular, header_rows))
    }
}

/// A row's cells, unless it has too few, too many, or none that is filled.
fn cells<'r>(record: &Record<'r>, width: usize) -> Option<impl Iterator<Item = &'r str> + use<'r>> {
    let (own, beyond) = record.fields.split_at_checked(width)?;
    let is_blank = |fields: &[_]| {
        fields.iter().all(|field: &std::borrow::Cow<'_, str>| field.trim().is_empty())
    };
    (is_blank(beyond) && !is_blank(own)).then(|| own.iter().map(|field| field.trim()))
}

/// One pass over the file.
struct Run<'r, 'e> {
    pass: Pass<'r>,
    header_rows: usize,
    spool: Spool,
    excerpt: &'e mut Excerpt,
    /// How many fields the first row has, with any blanks beyond the columns.
    fields: Option<usize>,
    /// The rows that wait to be read: as they are written, and by column.
    records: Texts,
    printed: Vec<Texts>,
    rows_read: usize,
    /// One row in so many is sampled.
    stride: usize,
    pieces: Vec<Piece>,
    stats: Vec<ColumnStats>,
    tallies: Vec<Vec<Tally>>,
}

impl<'r, 'e> Run<'r, 'e> {
    fn new(
        regular: &'r Regular,
        header_rows: usize,
        spool: Spool,
        excerpt: &'e mut Excerpt,
    ) -> Self {
        let width = regular.table().columns.len();
        Self {
            pass: Pass::new(regular),
            header_rows,
            spool,
            excerpt,
            fields: None,
            records: Texts::default(),
            printed: vec![Texts::default(); width],
            rows_read: 0,
            stride: 0,
            pieces: Vec::new(),
            stats: vec![ColumnStats::default(); width],
            tallies: vec![Vec::new(); width],
        }
    }

    /// Returns whether every row was regular.
    fn through(&mut self, file: &Path, report: &dyn Fn(Step)) -> Result<bool, Failure> {
        let (size, width) = (files::size(file), self.printed.len());
        let (mut stream, mut above, mut blank_lines) =
            (Stream::new(File::open(file)?), self.header_rows, 0);
        while !stream.has_ended() {
            let mut outcome = Ok(true);
            let is_regular = stream.advance(|record| {
                if above > 0 {
                    above -= 1;
                    return true;
                }
                // Blank lines may end the file. Any before that part two tables.
                if record.fields.iter().all(|field| field.trim().is_empty()) {
                    blank_lines += 1;
                    return true;
                }
                let is_in_line = blank_lines == 0
                    && *self.fields.get_or_insert(record.fields.len()) == record.fields.len()
                    && !record.is_indented();
                let Some(cells) = cells(&record, width).filter(|_| is_in_line) else {
                    return false;
                };
                if self.records.len() == rows_per_portion(width)
                    || self.records.parts().0.len() > PIECE_BYTES
                {
                    outcome = self.read_piece(size, false);
                }
                self.printed.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
                self.records.push(record.text);
                matches!(outcome, Ok(true))
            })?;
            if !(outcome? && is_regular) {
                return Ok(false);
            }
            report(Step::pages(Stage::Extract, 0, 1).with_share(stream.bytes_read, size));
        }
        self.read_piece(size, true)
    }

    /// Spools the rows that wait, and adds to the excerpt. Returns whether they are regular.
    fn read_piece(&mut self, file_bytes: u64, is_last: bool) -> Result<bool, Failure> {
        let (records, width) = (std::mem::take(&mut self.records), self.printed.len());
        let (rows, before) = (records.len(), self.rows_read);
        limits::check((before + rows) * width, limits::MAX_CELLS, "cells")?;
        let printed = self.printed.iter_mut().map(std::mem::take).collect();
        let Some(read) = self.pass.read(printed) else { return Ok(false) };
        if self.stride == 0 {
            let expected_cells = file_bytes as usize / (records.parts().0.len() / rows) * width;
            self.stride = expected_cells.div_ceil(SAMPLED_CELLS.max(FIRST_ROWS * width));
        }
        let telling = read.telling.iter().copied().filter(|row| *row < rows);
        let last = (rows.saturating_sub(LAST_ROWS)..rows).filter(|_| is_last);
        for row in telling.chain((0..rows).step_by(self.stride)).chain(last) {
            self.excerpt.0.insert(self.header_rows + before + row, records[row].to_owned());
        }
        for (column, stats, tallies) in
            itertools::izip!(&read.columns, &mut self.stats, &mut self.tallies)
        {
            stats.merge(&column.stats);
            Tally::extend(tallies, column, 1, before);
        }
        self.pieces.push(self.spool.append(&read.columns)?);
        self.rows_read += rows;
        Ok(self.excerpt.0.values().map(String::len).sum::<usize>() <= EXCERPT_BYTES)
    }
}

#[cfg(test)]
mod tests;
