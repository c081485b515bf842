//! Reads a long regular CSV into a spool, with memory that does not grow with its length.
//!
//! It goes by the formats of the file's first rows, and gathers an excerpt of the rest as it goes.
//! If that calls for other formats, it reads the file once more. If it is no regular table, it gives up.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::request::ReadRequest;
use crate::extract::{self, CsvRecord, ExtractError, Options, Stream, limits};
use crate::model::grid::SourceKind;
use crate::model::listing::{DocumentProgress, Stage};
use crate::model::stats::ColumnStats;
use crate::model::table::{Reading, Spooled, SpooledRows};
use crate::model::tally::Tally;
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
pub enum StreamFailure {
    #[error("its rows cannot be set aside for loading ({0})")]
    Disk(#[from] io::Error),
    #[error(transparent)]
    Refused(#[from] ExtractError),
    #[error(transparent)]
    Irregular(#[from] Irregular),
}

/// Why a file has to be read whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Irregular {
    #[error("it is not delimited text that can be read a stretch at a time")]
    Text,
    #[error("it has a title, a doubtful cell, a correction or rows that are not plain data")]
    Layout,
    #[error("a row is blank, indented or of another length")]
    Row,
    #[error("a row may be a total or a trailer")]
    Total,
    #[error("its cells are of too many kinds")]
    Mixed,
}

pub fn read(
    file: &Path,
    spool: &Path,
    request: &ReadRequest,
    report: &dyn Fn(DocumentProgress),
) -> Result<Reading, StreamFailure> {
    let mut excerpt = Excerpt::first_rows(file)?;
    let (mut regular, header_rows) = excerpt.judge(request)?;
    for _ in 0..MOST_PASSES {
        let mut run = FilePass::new(&regular, header_rows, Spool::begin(spool)?, &mut excerpt);
        run.through(file, report)?;
        let FilePass { pass, spool, pieces, stats, tallies, .. } = run;
        let (judged, rows_above) = excerpt.judge(request)?;
        require(rows_above == header_rows, Irregular::Layout)?;
        if !judged.agrees_with(&regular) {
            regular = judged;
            continue;
        }
        require(!pass.ends_in_a_total(), Irregular::Total)?;
        require(pass.is_shown_by(&judged), Irregular::Mixed)?;

        let mut reading = judged.into_reading(stats);
        reading.recipe.vocabulary = request.packs.digest();
        let table = &mut reading.tables[0];
        let pages = std::iter::repeat_n(table.row_pages[0], pieces.iter().map(|of| of.rows).sum());
        let digests = table.digests_of(pages, |column, hasher| {
            report(DocumentProgress::pages(Stage::Tidy, 1, 1));
            spool.hash_into(&pieces, column, hasher)
        })?;
        table.spooled = Some(Spooled { pieces, digests, tallies });
        return Ok(reading);
    }
    Err(Irregular::Mixed.into())
}

fn require(holds: bool, otherwise: Irregular) -> Result<(), StreamFailure> {
    holds.then_some(()).ok_or(otherwise.into())
}

/// Some of the file's records, by their numbers.
#[derive(Debug, Default)]
struct Excerpt(BTreeMap<usize, String>);

impl Excerpt {
    fn first_rows(file: &Path) -> Result<Self, StreamFailure> {
        let mut records = BTreeMap::new();
        let is_text = Stream::new(File::open(file)?).advance(|record| {
            records.extend(
                (records.len() < FIRST_ROWS).then(|| (records.len(), record.text.to_owned())),
            );
            io::Result::Ok(())
        });
        require(is_text?, Irregular::Text).map(|()| Self(records))
    }

    /// With the number of records above the table's rows. Each of the others must be one row, as it is printed.
    fn judge(&self, request: &ReadRequest) -> Result<(Regular, usize), StreamFailure> {
        let text = self.0.values().join("");
        let extraction =
            extract::read(&request.name, text.clone().into(), &Options::default(), &drop).ok();
        let extraction =
            extraction.filter(|found| found.kind == SourceKind::Csv).ok_or(Irregular::Text)?;
        let regular = Regular::of(extraction, &request.corrections).ok_or(Irregular::Layout)?;
        let table = regular.table();
        let header_rows = self.0.len().checked_sub(table.rows()).ok_or(Irregular::Layout)?;
        let mut rows = std::iter::repeat_n(None, header_rows).chain((0..table.rows()).map(Some));
        let mut compare = |record: CsvRecord<'_>| {
            let Some(row) = rows.next().ok_or(Irregular::Layout)? else { return Ok(()) };
            let printed = table.columns.iter().map(|column| &column.printed[row]);
            require(
                record.cells(table.columns.len()).is_some_and(|cells| cells.eq(printed)),
                Irregular::Layout,
            )
        };
        let mut stream = Stream::new(text.as_bytes());
        while !stream.has_ended() {
            require(stream.advance(&mut compare)?, Irregular::Text)?;
        }
        Ok((regular, header_rows))
    }
}

/// One pass over the file.
struct FilePass<'r, 'e> {
    pass: Pass<'r>,
    header_rows: usize,
    spool: Spool,
    excerpt: &'e mut Excerpt,
    /// The rows that wait to be read: as they are written, and by column.
    records: Texts,
    printed: Vec<Texts>,
    rows_read: usize,
    /// One row in so many is sampled.
    stride: usize,
    pieces: Vec<SpooledRows>,
    stats: Vec<ColumnStats>,
    tallies: Vec<Vec<Tally>>,
}

impl<'r, 'e> FilePass<'r, 'e> {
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
            records: Texts::default(),
            printed: vec![Texts::default(); width],
            rows_read: 0,
            stride: 0,
            pieces: Vec::new(),
            stats: vec![ColumnStats::default(); width],
            tallies: vec![Vec::new(); width],
        }
    }

    fn through(
        &mut self,
        file: &Path,
        report: &dyn Fn(DocumentProgress),
    ) -> Result<(), StreamFailure> {
        let (size, width) = (files::size(file), self.printed.len());
        let (mut stream, mut above) = (Stream::new(File::open(file)?), 0..self.header_rows);
        let (mut fields, mut after_blank) = (None, false);
        while !stream.has_ended() {
            let is_text = stream.advance(|record| {
                // Blank lines may end the file. Any before that part two tables.
                if above.next().is_some() || record.is_blank() {
                    after_blank = fields.is_some();
                    return Ok(());
                }
                let is_in_line = !after_blank
                    && *fields.get_or_insert(record.fields.len()) == record.fields.len()
                    && !record.is_indented();
                let cells = record.cells(width).filter(|_| is_in_line).ok_or(Irregular::Row)?;
                if self.records.len() == rows_per_portion(width)
                    || self.records.parts().0.len() > PIECE_BYTES
                {
                    self.read_piece(size, false)?;
                }
                self.printed.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
                self.records.push(record.text);
                Ok::<_, StreamFailure>(())
            });
            require(is_text?, Irregular::Text)?;
            report(
                DocumentProgress::pages(Stage::Extract, 0, 1).with_share(stream.bytes_read, size),
            );
        }
        self.read_piece(size, true)
    }

    /// Spools the rows that wait, and adds to the excerpt.
    fn read_piece(&mut self, file_bytes: u64, is_last: bool) -> Result<(), StreamFailure> {
        let (records, width) = (std::mem::take(&mut self.records), self.printed.len());
        let (rows, before) = (records.len(), self.rows_read);
        limits::check((before + rows) * width, limits::MAX_CELLS, "cells")?;
        let printed = self.printed.iter_mut().map(std::mem::take).collect();
        let read = self.pass.read(printed).ok_or(Irregular::Total)?;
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
        require(
            self.excerpt.0.values().map(String::len).sum::<usize>() <= EXCERPT_BYTES,
            Irregular::Mixed,
        )
    }
}

#[cfg(test)]
mod tests;
