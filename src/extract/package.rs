//! The ZIP container of workbooks and Word documents, and the XML inside it.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};

use quick_xml::events::BytesStart;
use zip::ZipArchive;

use super::{ExtractError, Progress, Report, limits};

/// Packed XML can take a second a megabyte to unpack and parse.
const BYTES_PER_REPORT: usize = 256 << 10;

/// Opens an archive's directory, refusing one that is cut short, locked or too large unpacked.
pub fn inspect(bytes: &[u8]) -> Result<ZipArchive<Cursor<&[u8]>>, ExtractError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
        if bytes.windows(4).rev().any(|window| window == b"PK\x05\x06") {
            ExtractError::corrupt("Office file", error)
        } else {
            ExtractError::Truncated("the end of its ZIP container is missing".to_owned())
        }
    })?;
    let mut unpacked = 0_u64;
    for index in 0..archive.len() {
        let part =
            archive.by_index_raw(index).map_err(|e| ExtractError::corrupt("Office file", e))?;
        if part.encrypted() {
            return Err(ExtractError::Encrypted);
        }
        unpacked = unpacked.saturating_add(part.size());
    }
    limits::check(unpacked, limits::MAX_UNPACKED_BYTES, "bytes when unpacked")?;
    Ok(archive)
}

/// Streams the XML of the part called `name` to `parse`. Gives `None` if there is no such part.
pub fn parse_part<T>(
    source: Source,
    name: &str,
    parse: impl FnOnce(quick_xml::Reader<&mut dyn BufRead>) -> Result<T, ExtractError>,
) -> Result<Option<T>, ExtractError> {
    let corrupt = |error| ExtractError::corrupt("Office file", error);
    let mut archive = ZipArchive::new(source).map_err(corrupt)?;
    let Some(index) = archive.index_for_name(name) else { return Ok(None) };
    let part = archive.by_index(index).map_err(corrupt)?;
    // The size in the directory is only a claim.
    let mut part = BufReader::new(part.take(limits::MAX_UNPACKED_BYTES));
    let mut reader = quick_xml::Reader::from_reader(&mut part as &mut dyn BufRead);
    reader.config_mut().expand_empty_elements = true;
    parse(reader).map(Some)
}

/// An attribute as written, whatever its namespace.
pub fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.attributes().flatten();
    attributes.find(|a| a.key.local_name().as_ref() == name).map(|a| a.value.into_owned())
}

pub fn count_attribute(element: &BytesStart, name: &str) -> Option<usize> {
    attribute(element, name)?.parse::<u32>().ok().map(|count| count as usize)
}

/// A file's bytes, which give signs of life while a library works through them.
#[derive(Clone)]
pub struct Source<'a> {
    bytes: Cursor<&'a [u8]>,
    unreported: usize,
    report: Report<'a>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8], report: Report<'a>) -> Self {
        Self { bytes: Cursor::new(bytes), unreported: 0, report }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.unreported += count;
        if self.unreported >= BYTES_PER_REPORT {
            self.unreported = 0;
            (self.report)(Progress::BUSY);
        }
        Ok(count)
    }
}

impl Seek for Source<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::fixtures::zip;

    #[test]
    fn an_archive_too_large_to_unpack_is_refused_from_its_directory() {
        let mut archive = zip(&[("word/document.xml", "<document/>")]);
        let entry = archive.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
        archive[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
        assert!(matches!(inspect(&archive), Err(ExtractError::TooLarge { .. })));
    }
}
