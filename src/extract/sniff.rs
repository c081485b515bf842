//! Tells what a file is from its content.

use std::path::Path;

use super::ExtractError;
use super::package::Package;
use super::sheet::Workbook;

/// PDF viewers accept this much rubbish before the signature.
const PDF_PREAMBLE: usize = 1024;

const TAR_SIGNATURE_AT: usize = 257;

const SAVE_AS_TABLE: &str = "save it as CSV or XLSX";
const UNPACK: &str = "unpack it first";
const CONVERT: &str = "convert it to PDF";

/// Only text is read out of a gzip archive.
pub const PACKED_DOCUMENT: ExtractError =
    ExtractError::Unsupported { found: "a gzip archive", remedy: UNPACK };

/// Formats that are not read: the signature, the name and what to do instead.
const FOREIGN: &[(&[u8], &str, &str)] = &[
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (b"Rar!\x1a", "a RAR archive", UNPACK),
    (b"\x89PNG", "a PNG image", CONVERT),
    (b"\xff\xd8\xff", "a JPEG image", CONVERT),
    (b"II*\0", "a TIFF image", CONVERT),
    (b"MM\0*", "a TIFF image", CONVERT),
    (b"{\\rtf", "an RTF document", "save it as DOCX"),
    (b"PAR1\x15", "a Parquet file", SAVE_AS_TABLE),
    (b"SQLite format 3\0", "a SQLite database", SAVE_AS_TABLE),
    (b"version https://git-lfs.", "a Git LFS pointer", "fetch the file with `git lfs pull`"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    Pdf,
    Docx,
    Workbook(Workbook),
    Gzip,
    /// Anything else, which may yet prove not to be text.
    Text,
}

pub fn format(bytes: &[u8]) -> Result<FileFormat, ExtractError> {
    if bytes.starts_with(b"PK\x03\x04") {
        zipped_format(bytes)
    } else if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        compound_format(bytes)
    } else if bytes.starts_with(b"\x1f\x8b") {
        Ok(FileFormat::Gzip)
    } else if bytes.get(TAR_SIGNATURE_AT..).is_some_and(|rest| rest.starts_with(b"ustar"))
        && bytes[TAR_SIGNATURE_AT - 1] == 0
    {
        Err(ExtractError::Unsupported { found: "a tar archive", remedy: UNPACK })
    } else if let Some(&(_, found, remedy)) = FOREIGN.iter().find(|f| bytes.starts_with(f.0)) {
        Err(ExtractError::Unsupported { found, remedy })
    } else if is_pdf(bytes) {
        Ok(FileFormat::Pdf)
    } else {
        Ok(FileFormat::Text)
    }
}

fn is_pdf(bytes: &[u8]) -> bool {
    let (head, tail) = bytes.split_at(bytes.len().min(PDF_PREAMBLE));
    // A table may well mention the signature, but will not hold PDF objects too.
    head.trim_ascii_start().starts_with(b"%PDF-")
        || contains(head, b"%PDF-") && (contains(head, b"endobj") || contains(tail, b"endobj"))
}

fn zipped_format(bytes: &[u8]) -> Result<FileFormat, ExtractError> {
    let package = Package::open(bytes, &|_| {})?;
    let has = |part| package.has(part);
    if has("word/document.xml") || has("word/document2.xml") {
        Ok(FileFormat::Docx)
    } else if has("xl/workbook.xml") {
        Ok(FileFormat::Workbook(Workbook::Xlsx))
    } else if has("xl/workbook.bin") {
        Ok(FileFormat::Workbook(Workbook::Xlsb))
    } else if has("content.xml") {
        Ok(FileFormat::Workbook(Workbook::Ods))
    } else if has("ppt/presentation.xml") {
        Err(ExtractError::Unsupported { found: "a slide deck", remedy: CONVERT })
    } else {
        Err(ExtractError::Unsupported { found: "a ZIP archive", remedy: UNPACK })
    }
}

/// Office's older container, which also wraps newer files that have a password.
fn compound_format(bytes: &[u8]) -> Result<FileFormat, ExtractError> {
    // Each 128-byte directory entry opens with its stream's name in UTF-16.
    let has = |stream: &str| {
        let name: Vec<u8> = stream.bytes().chain([0]).flat_map(|byte| [byte, 0]).collect();
        bytes.chunks(128).any(|entry| entry.starts_with(&name))
    };
    if has("EncryptedPackage") {
        Err(ExtractError::Encrypted)
    } else if has("WordDocument") && !has("Workbook") {
        Err(ExtractError::Unsupported { found: "a Word 97 document", remedy: "save it as DOCX" })
    } else {
        Ok(FileFormat::Workbook(Workbook::Xls))
    }
}

fn contains(bytes: &[u8], needle: &[u8]) -> bool {
    bytes.windows(needle.len()).any(|window| window == needle)
}

pub fn is_html(text: &str) -> bool {
    const TAGS: [&[u8]; 8] =
        [b"<!doctype html", b"<html", b"<head", b"<body", b"<table", b"<div", b"<h1", b"<p>"];
    let mut positions = text.match_indices('<').map(|(at, _)| &text.as_bytes()[at..]);
    text.trim_start().starts_with('<')
        && !opens_with_bracketed_header(text)
        && positions.any(|rest| {
            TAGS.iter()
                .any(|tag| rest.get(..tag.len()).is_some_and(|s| s.eq_ignore_ascii_case(tag)))
        })
}

/// Such as `<name>,price`.
fn opens_with_bracketed_header(text: &str) -> bool {
    text.split_once('>').is_some_and(|(_, rest)| rest.starts_with([',', ';', '|']))
}

/// Refuses text that would otherwise be misread as a table.
pub fn refuse_unreadable_text(text: &str) -> Result<(), ExtractError> {
    let start = text.trim_start();
    let unsupported = |found| Err(ExtractError::Unsupported { found, remedy: SAVE_AS_TABLE });
    if start.is_empty() {
        Err(ExtractError::Empty)
    } else if let Some(line) = merge_conflict(text) {
        Err(ExtractError::MergeConflict { line })
    } else if start.starts_with("<?xml") && is_bare_xml(start) {
        unsupported("XML")
    } else if is_json(start) {
        unsupported("JSON")
    } else if start.starts_with("MIME-Version:") {
        unsupported("a web archive")
    } else {
        Ok(())
    }
}

/// Excel's XML format has a `Table` element, which must not pass for HTML.
fn is_bare_xml(text: &str) -> bool {
    text.contains("<Workbook") || !is_html(text)
}

fn is_json(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    text.starts_with(['{', '[']) && values.all(|value| value.is_ok())
}

/// The line on which a conflict opens.
fn merge_conflict(text: &str) -> Option<usize> {
    let marker = |marker| {
        let mut found = text.match_indices(marker).map(|(at, _)| at);
        found.find(|&at| at == 0 || text[..at].ends_with(['\n', '\r']))
    };
    let opening = marker("<<<<<<<")?;
    marker(">>>>>>>").map(|_| text[..opening].lines().count() + 1)
}

/// What a file's name leads one to expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    /// A format that is never text.
    Document(&'static str),
    /// Many programs export HTML or delimited text under a workbook's name.
    Workbook,
    Delimited,
    Nothing,
}

impl Promise {
    pub fn of(name: &str) -> Self {
        let ending = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str() {
            Some("pdf") => Self::Document("PDF"),
            Some("docx") => Self::Document("Word document"),
            Some("xls" | "xlsx" | "xlsm" | "xlsb" | "ods") => Self::Workbook,
            Some("csv" | "tsv") => Self::Delimited,
            _ => Self::Nothing,
        }
    }

    /// Refuses text, described by `found`, that stands where something else was promised.
    pub fn check(self, tabular: bool, found: &str) -> Result<(), ExtractError> {
        let promised = match self {
            Self::Document(kind) => kind,
            Self::Workbook if !tabular => "workbook",
            Self::Delimited if !tabular => "table",
            _ => return Ok(()),
        };
        Err(ExtractError::Impostor { found: found.to_owned(), promised })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_office_file_with_a_password_says_so() {
        let mut file = b"\xd0\xcf\x11\xe0".to_vec();
        file.resize(1024, 0);
        file.extend("EncryptedPackage\0".bytes().flat_map(|byte| [byte, 0]));
        assert_eq!(format(&file), Err(ExtractError::Encrypted));
    }

    #[test]
    fn a_table_that_mentions_other_formats_is_still_text() {
        let table = "[id],signature\n1,%PDF-1.4\n2,<table>\n";
        assert_eq!(format(table.as_bytes()), Ok(FileFormat::Text));
        assert_eq!(refuse_unreadable_text(table), Ok(()));
        assert!(!is_html(table) && !is_html("<id>,body\n1,<p>Hello"));
    }

    #[test]
    fn a_pdf_may_have_rubbish_before_its_signature() {
        assert_eq!(format(b"HTTP/1.1 200 OK\n\n%PDF-1.4\n1 0 obj endobj"), Ok(FileFormat::Pdf));
    }
}
