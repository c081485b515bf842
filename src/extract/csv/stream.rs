//! Reads delimited text a stretch at a time, for as long as it needs no judgement.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};

use super::dialect;
use super::records::{CsvDialect, Records};
use crate::extract::{decode, sniff};

/// Read at a time. A record is taken only once a quarter as much has been read beyond its start, so
/// that none is cut short.
const STRETCH_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct Stream<R> {
    source: R,
    /// Bytes after the last line break, and then the text before it that has not been taken.
    undecoded: Vec<u8>,
    text: String,
    /// None while all has been ASCII.
    encoding: Option<&'static Encoding>,
    dialect: Option<CsvDialect>,
    has_ended: bool,
    pub bytes_read: u64,
}

#[derive(Debug)]
pub struct CsvRecord<'r> {
    /// With its line ending.
    pub text: &'r str,
    pub fields: &'r [Cow<'r, str>],
}

impl<'r> CsvRecord<'r> {
    /// Its first cells, unless it has fewer, or more that are filled.
    pub fn cells(&self, width: usize) -> Option<impl Iterator<Item = &'r str> + use<'r>> {
        let (own, beyond) = self.fields.split_at_checked(width)?;
        beyond
            .iter()
            .all(|field| field.trim().is_empty())
            .then(|| own.iter().map(|field| field.trim()))
    }

    pub fn is_blank(&self) -> bool {
        self.cells(0).is_some()
    }

    /// Such a row may stand under another.
    pub fn is_indented(&self) -> bool {
        self.fields.first().is_some_and(|first| super::is_indented(first))
    }
}

impl<R: Read> Stream<R> {
    pub fn new(source: R) -> Self {
        let (undecoded, text) = Default::default();
        Self {
            source,
            undecoded,
            text,
            encoding: None,
            dialect: None,
            has_ended: false,
            bytes_read: 0,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Visits the records of the next stretch. Returns false if only a reader of the whole file could
    /// tell what they are.
    pub fn advance<E: From<io::Error>>(
        &mut self,
        mut visit: impl FnMut(CsvRecord<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        if !self.fill()? {
            return Ok(false);
        }
        let text = self.text.as_str();
        let dialect = *self.dialect.get_or_insert_with(|| dialect::find(text, None).0);
        let margin = if self.has_ended { 0 } else { STRETCH_BYTES as usize / 4 };
        let mut records = Records::new(text, dialect);
        while records.offset() + margin < text.len() {
            let start = records.offset();
            records.read();
            let record =
                CsvRecord { text: &text[start..records.offset()], fields: records.fields() };
            let is_cut = !self.has_ended && records.offset() == text.len();
            if is_cut || !records.strays.is_empty() {
                return Ok(false);
            }
            visit(record)?;
        }
        let taken = records.offset();
        self.text.drain(..taken);
        Ok(true)
    }

    /// Decodes further whole lines. Returns false if they are not text in the encoding so far.
    fn fill(&mut self) -> io::Result<bool> {
        let read = self.source.by_ref().take(STRETCH_BYTES).read_to_end(&mut self.undecoded)?;
        let is_first = self.bytes_read == 0;
        (self.bytes_read, self.has_ended) =
            (self.bytes_read + read as u64, (read as u64) < STRETCH_BYTES);
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let line_end = || self.undecoded.iter().rposition(is_break);
        let end =
            if self.has_ended { Some(self.undecoded.len()) } else { line_end().map(|at| at + 1) };
        let Some(mut lines) = end.map(|end| &self.undecoded[..end]) else { return Ok(false) };
        // An encoding is judged by what follows the first sign of it, so that waits for the next stretch.
        let ascii = &lines[..Encoding::ascii_valid_up_to(lines)];
        if self.encoding.is_none()
            && !self.has_ended
            && ascii.len() > lines.len() / 2
            && ascii.len() < lines.len()
        {
            lines = &lines[..ascii.iter().rposition(is_break).map_or(0, |at| at + 1)];
        }
        if lines.contains(&0) || is_first && sniff::format(lines) != Ok(sniff::FileFormat::Text) {
            return Ok(false);
        }
        if self.encoding.is_none() && !lines.is_ascii() {
            let is_unicode = str::from_utf8(lines).is_ok();
            self.encoding = Some(if is_unicode { UTF_8 } else { decode::guess(lines) });
        }
        let encoding = self.encoding.unwrap_or(UTF_8);
        let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(lines) else {
            return Ok(false);
        };
        self.text.push_str(text.strip_prefix('\u{feff}').filter(|_| is_first).unwrap_or(&text));
        self.undecoded.drain(..lines.len());
        Ok(true)
    }
}
