//! The ZIP container of workbooks and Word documents.

use std::collections::HashMap;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};

use zip::ZipArchive;

use super::xml::{self, Element, XmlNode, corrupt};
use super::{ExtractError, OnProgress, PageProgress, limits};

/// Packed XML can take a second a megabyte to unpack and parse.
const BYTES_PER_REPORT: usize = 256 << 10;

pub struct Package<'a> {
    archive: ZipArchive<ReportingBytes<'a>>,
    /// The index of each part, by its [`key`].
    parts: HashMap<String, usize>,
}

impl<'a> Package<'a> {
    /// Refuses an archive that is cut short, locked or too large unpacked.
    pub fn open(bytes: &'a [u8], report: OnProgress<'a>) -> Result<Self, ExtractError> {
        let mut archive = ZipArchive::new(ReportingBytes::new(bytes, report)).map_err(|error| {
            if bytes.windows(4).rev().any(|window| window == b"PK\x05\x06") {
                corrupt(error)
            } else {
                ExtractError::Truncated("the end of its ZIP container is missing".to_owned())
            }
        })?;
        let (mut parts, mut unpacked) = (HashMap::new(), 0_u64);
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(corrupt)?;
            if part.encrypted() {
                return Err(ExtractError::Encrypted);
            }
            unpacked = unpacked.saturating_add(part.size());
            parts.insert(key(&String::from_utf8_lossy(part.name_raw())), index);
        }
        limits::check(unpacked, limits::MAX_UNPACKED_BYTES, "bytes when unpacked")?;
        Ok(Self { archive, parts })
    }

    pub fn has(&self, part: &str) -> bool {
        self.parts.contains_key(&key(part))
    }

    /// Visits the XML of a part, if there is such a part, but not its `skipped` elements.
    pub fn walk(
        &mut self,
        part: &str,
        skipped: &[&str],
        visit: impl FnMut(XmlNode) -> Result<(), ExtractError>,
    ) -> Result<(), ExtractError> {
        let Some(&index) = self.parts.get(&key(part)) else { return Ok(()) };
        let part = self.archive.by_index(index).map_err(corrupt)?;
        // The size in the directory is only a claim.
        xml::walk(BufReader::new(part.take(limits::MAX_UNPACKED_BYTES)), skipped, visit)
    }

    /// Visits the opening tags of a part.
    pub fn elements(
        &mut self,
        part: &str,
        mut visit: impl FnMut(&str, Element),
    ) -> Result<(), ExtractError> {
        self.walk(part, &[], |node| {
            if let XmlNode::Start(name, element) = node {
                visit(name, element);
            }
            Ok(())
        })
    }

    /// The parts that `part` refers to, by the ids that it gives them.
    pub fn relations(&mut self, part: &str) -> Result<HashMap<String, String>, ExtractError> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let mut relations = HashMap::new();
        self.elements(&format!("{folder}/_rels/{name}.rels"), |_, element| {
            if let (Some(id), Some(target)) = (element.get("Id"), element.get("Target")) {
                let from = if target.starts_with('/') { "" } else { folder };
                relations.insert(id.into_owned(), key(&format!("{from}/{target}")));
            }
        })?;
        Ok(relations)
    }
}

/// One spelling for a part's name, which writers give in any case and with either slash.
fn key(name: &str) -> String {
    let mut path = Vec::new();
    for step in name.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(step),
        }
    }
    path.join("/").to_ascii_lowercase()
}

/// A file's bytes, which give signs of life while a library works through them.
#[derive(Clone)]
pub struct ReportingBytes<'a> {
    bytes: Cursor<&'a [u8]>,
    unreported: usize,
    report: OnProgress<'a>,
}

impl<'a> ReportingBytes<'a> {
    pub fn new(bytes: &'a [u8], report: OnProgress<'a>) -> Self {
        Self { bytes: Cursor::new(bytes), unreported: 0, report }
    }
}

impl Read for ReportingBytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.unreported += count;
        if self.unreported >= BYTES_PER_REPORT {
            self.unreported = 0;
            (self.report)(PageProgress::BUSY);
        }
        Ok(count)
    }
}

impl Seek for ReportingBytes<'_> {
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
        assert!(matches!(Package::open(&archive, &|_| {}), Err(ExtractError::TooLarge { .. })));
    }
}
