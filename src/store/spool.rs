//! The cells of a table that is too long for memory, between its reader and the warehouse.
//!
//! The file has no name, so it goes with its process however that ends. Each list of texts in it is
//! the ends of the texts, four bytes each, and then the texts.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::model::table::{Column, SpooledRows, Table};
use crate::model::texts::Texts;

const END_BYTES: usize = size_of::<u32>();

#[derive(Debug)]
pub struct Spool(File);

impl Spool {
    pub fn new_in(folder: &Path) -> io::Result<Self> {
        tempfile::tempfile_in(folder).map(Self)
    }

    /// By which a child of this process can [`Self::begin`] it.
    pub fn path(&self) -> PathBuf {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd()).into()
    }

    /// Opens it, and empties it.
    pub fn begin(path: &Path) -> io::Result<Self> {
        File::options().read(true).write(true).truncate(true).open(path).map(Self)
    }

    pub fn append(&mut self, columns: &[Column]) -> io::Result<SpooledRows> {
        let mut piece = SpooledRows { rows: 0, columns: Vec::new() };
        for Column { values, printed, .. } in columns {
            let first = self.write(values)?;
            let second = if printed == values { first.clone() } else { self.write(printed)? };
            piece.rows = values.len();
            piece.columns.push([first, second]);
        }
        Ok(piece)
    }

    /// One of the pieces of `table`, as a table of its own.
    pub fn read(&self, table: &Table, piece: &SpooledRows) -> io::Result<Table> {
        let row_pages = table.row_pages.repeat(piece.rows);
        let mut part = Table { row_pages, spooled: None, ..table.clone() };
        for (column, [values, printed]) in part.columns.iter_mut().zip(&piece.columns) {
            column.values = self.texts(values, piece.rows)?;
            column.printed = match printed == values {
                true => column.values.clone(),
                false => self.texts(printed, piece.rows)?,
            };
        }
        Ok(part)
    }

    /// Hashes a column's values and then its printed texts, as [`Texts::hash_into`] would each whole.
    pub fn hash_into(
        &self,
        pieces: &[SpooledRows],
        column: usize,
        hasher: &mut blake3::Hasher,
    ) -> io::Result<()> {
        let rows: u64 = pieces.iter().map(|piece| piece.rows as u64).sum();
        for side in [0, 1] {
            let places = pieces.iter().map(|piece| split(&piece.columns[column][side], piece.rows));
            hasher.update(&rows.to_le_bytes());
            let mut before = 0;
            for [ends, joined] in places.clone() {
                let mut bytes = self.bytes(ends)?;
                for end in bytes.as_chunks_mut::<END_BYTES>().0 {
                    *end = (u32::from_le_bytes(*end) + before).to_le_bytes();
                }
                hasher.update(&bytes);
                before += (joined.end - joined.start) as u32;
            }
            for [_, joined] in places {
                hasher.update(&self.bytes(joined)?);
            }
        }
        Ok(())
    }

    fn write(&mut self, texts: &Texts) -> io::Result<Range<u64>> {
        let ((joined, ends), start) = (texts.parts(), self.0.stream_position()?);
        let ends: Vec<_> = ends.iter().map(|end| end.to_le_bytes()).collect();
        self.0.write_all(ends.as_flattened())?;
        self.0.write_all(joined.as_bytes())?;
        Ok(start..self.0.stream_position()?)
    }

    fn texts(&self, place: &Range<u64>, rows: usize) -> io::Result<Texts> {
        let [ends, joined] = split(place, rows);
        let ends =
            self.bytes(ends)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let joined = String::from_utf8(self.bytes(joined)?).ok();
        let texts = joined.and_then(|joined| Texts::from_parts(joined, ends));
        texts.ok_or_else(|| io::ErrorKind::InvalidData.into())
    }

    fn bytes(&self, place: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (place.end - place.start) as usize];
        self.0.read_exact_at(&mut bytes, place.start).map(|()| bytes)
    }
}

/// Where the ends of so many texts are, and where the texts.
fn split(place: &Range<u64>, rows: usize) -> [Range<u64>; 2] {
    let middle = place.start + (rows * END_BYTES) as u64;
    [place.start..middle, middle..place.end]
}
