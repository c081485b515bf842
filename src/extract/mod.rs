//! A file's bytes become grids, as printed.

mod blocks;
mod csv;
mod decode;
#[cfg(test)]
mod fixtures;
mod glance;
mod layout;
pub mod limits;
mod markup;
mod ocr;
mod package;
mod pdf;
mod raster;
mod regions;
mod runs;
mod sheet;
mod sniff;
mod sparse;
mod symbols;
mod troubles;
mod units;
mod xml;

use std::io::Read;

use flate2::read::MultiGzDecoder;

pub use self::csv::{CsvRecord, Stream};
pub use self::ocr::has_tesseract;
use self::package::ReportingBytes;
pub use self::pdf::picture;
use self::sniff::{FileFormat, Promise};
use crate::model::grid::{Extraction, Grid, SourceKind};
use crate::model::recipe::Ocr;

/// The lower-case endings of the files that a walk through a folder picks up.
pub const EXTENSIONS: &[&str] =
    &["pdf", "csv", "tsv", "html", "htm", "xlsx", "xlsm", "xlsb", "xls", "ods", "docx"];

/// How far a reader has come. Each report also tells the supervisor that the reader still lives,
/// so a reader reports at least once a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PageProgress {
    pub done: u32,
    pub total: u32,
    /// The pages being counted are scans going through OCR.
    pub ocr: bool,
}

impl PageProgress {
    /// A sign of life from a file that has no pages to count.
    const BUSY: Self = Self { done: 0, total: 1, ocr: false };
}

pub type OnProgress<'a> = &'a (dyn Fn(PageProgress) + Sync);

/// Why a file cannot be read. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExtractError {
    #[error("it is empty")]
    Empty,
    #[error("it is password-protected; save a copy without the password")]
    Encrypted,
    #[error("it is not a readable {kind}: {cause}")]
    Corrupt { kind: &'static str, cause: String },
    #[error("it is truncated: {0}")]
    Truncated(String),
    #[error("it has an unresolved merge conflict at line {line}")]
    MergeConflict { line: usize },
    #[error("it holds binary data in no known format")]
    Binary,
    #[error("it is {found}; {remedy}")]
    Unsupported { found: &'static str, remedy: &'static str },
    #[error("it is {found}, not a {promised}; download it again")]
    Impostor { found: String, promised: &'static str },
    #[error("it has more than the limit of {limit} {what}")]
    TooLarge { what: &'static str, limit: u64 },
}

impl ExtractError {
    fn corrupt(kind: &'static str, cause: impl ToString) -> Self {
        Self::Corrupt { kind, cause: cause.to_string() }
    }
}

/// What is settled before a file is read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Without it, scanned pages are left as if there were no tesseract.
    pub ocr: bool,
    /// By its name. It holds for text that is not Unicode.
    pub encoding: Option<String>,
    pub separator: Option<u8>,
    /// The pages of a PDF whose lines are read as a table wherever no other is found.
    pub pages: Vec<u32>,
}

/// Reads a file by its content. `name` serves only to recognise a failed download, such as an
/// error page saved in place of a PDF.
pub fn read(
    name: &str,
    bytes: Vec<u8>,
    options: &Options,
    report: OnProgress,
) -> Result<Extraction, ExtractError> {
    limits::check(bytes.len(), limits::MAX_FILE_BYTES, "bytes")?;
    report(PageProgress::BUSY);
    let extraction = match sniff::format(&bytes)? {
        FileFormat::Pdf => pdf::read(bytes, options, report),
        FileFormat::Docx => markup::docx::read(&bytes, report),
        FileFormat::Workbook(format) => sheet::read(format, &bytes, report),
        FileFormat::Text => read_text(Promise::of(name), &bytes, options, report),
        FileFormat::Gzip => {
            let text = gunzip(&bytes, report)?;
            if sniff::format(&text) != Ok(FileFormat::Text) {
                return Err(sniff::PACKED_DOCUMENT);
            }
            read_text(Promise::of(name.trim_end_matches(".gz")), &text, options, report)
        }
    }?;
    let widest = extraction.grids.iter().map(|grid| grid.width).max().unwrap_or(0);
    limits::check(widest, limits::MAX_COLUMNS, "columns").map(|()| extraction)
}

fn gunzip(bytes: &[u8], report: OnProgress) -> Result<Vec<u8>, ExtractError> {
    let mut unpacked = Vec::new();
    let mut packed =
        MultiGzDecoder::new(ReportingBytes::new(bytes, report)).take(limits::MAX_FILE_BYTES + 1);
    packed
        .read_to_end(&mut unpacked)
        .map_err(|cause| ExtractError::corrupt("gzip archive", cause))?;
    limits::check(unpacked.len(), limits::MAX_FILE_BYTES, "bytes when unpacked")?;
    Ok(unpacked)
}

fn read_text(
    promise: Promise,
    bytes: &[u8],
    options: &Options,
    report: OnProgress,
) -> Result<Extraction, ExtractError> {
    let text = decode::text(bytes, options.encoding.as_deref())?;
    sniff::refuse_unreadable_text(&text)?;
    let (extraction, found) = if sniff::is_html(&text) {
        let page = markup::html::read(&text, report)?;
        let title = page.title.as_ref().map(|title| format!(" titled {title:?}"));
        (page, format!("a web page{}", title.unwrap_or_default()))
    } else {
        promise.check(true, "plain text")?;
        (csv::read(&text, options.separator, report)?, "plain text".to_owned())
    };
    let tabular = extraction.grids.iter().any(|grid| grid.width > 1);
    if extraction.kind == SourceKind::Html || promise != Promise::Delimited {
        promise.check(tabular, &found)?;
    }
    Ok(extraction)
}

/// The extraction of a file that has no pages.
fn unpaged(kind: SourceKind, title: Option<String>, grids: Vec<Grid>) -> Extraction {
    let (prose, diagnostics) = (Vec::new(), Vec::new());
    Extraction { kind, title, pages: 1, grids, prose, diagnostics, ocr: Ocr::Unneeded }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::Compression;
    use flate2::read::GzEncoder;

    use super::fixtures::{read, rows, zip};

    fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
        read(name, bytes).unwrap_err().to_string()
    }

    #[test]
    fn each_kind_of_bad_file_gets_its_own_reason() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<u8> = (0..5000).map(|_| random.u8(..)).collect();
        let document = zip(&[("word/document.xml", "<document/>")]);
        let conflict = "a,b\n<<<<<<< HEAD\n1,2\n=======\n1,3\n>>>>>>> other\n";
        for (reason, expected) in [
            (refusal("a.pdf", ""), "empty"),
            (refusal("a.csv", "\u{feff} \r\n"), "empty"),
            (refusal("a.xlsx", noise), "binary data"),
            (refusal("a.csv", conflict), "merge conflict at line 2"),
            (refusal("a.docx", &document[..document.len() / 2]), "truncated"),
            (refusal("a.xlsx", zip(&[("a.csv", "a,b")])), "ZIP archive"),
            (refusal("a.csv", "[{\"a\": 1, \"b\": 2}]"), "JSON"),
            (refusal("a.pdf", "<?xml version=\"1.0\"?><Error>Denied</Error>"), "XML"),
            (refusal("a.csv", "version https://git-lfs.github.com/spec/v1\n"), "Git LFS"),
            (refusal("a.xlsx", "Not found"), "plain text, not a workbook"),
        ] {
            assert!(reason.contains(expected), "{reason:?} should say {expected:?}");
        }
    }

    #[test]
    fn an_error_page_saved_as_a_document_says_so() {
        let page = "<!DOCTYPE html><title>404 Not Found</title><p>Sorry";
        assert_eq!(
            refusal("pay.PDF", page),
            "it is a web page titled \"404 Not Found\", not a PDF; download it again"
        );
        assert!(refusal("pay.csv", page).contains("web page"));
        assert!(read("pay.html", page).unwrap().grids.is_empty());
    }

    #[test]
    fn tables_saved_under_a_workbooks_name_are_read() {
        for content in ["<table><tr><td>a<td>b<tr><td>1<td>2</table>", "a\tb\n1\t2\n"] {
            assert_eq!(rows(&read("export.xls", content).unwrap().grids[0]), ["a|b", "1|2"]);
        }
    }

    #[test]
    fn gzipped_text_is_read_but_not_when_cut_short_or_a_document() {
        let gzip = |bytes: &[u8]| {
            let mut packed = Vec::new();
            GzEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap();
            packed
        };
        let packed = gzip(b"a,b\n1,2\n");
        assert_eq!(rows(&read("a.csv.gz", &packed).unwrap().grids[0]), ["a|b", "1|2"]);
        assert!(refusal("a.csv.gz", &packed[..packed.len() - 9]).contains("gzip"));
        assert!(refusal("a.pdf.gz", gzip(b"%PDF-1.4")).contains("unpack it"));
    }

    #[test]
    fn damaged_text_never_panics() {
        let pieces = [
            "\"",
            ",",
            ";",
            "\n",
            "\r",
            "é",
            "1",
            " ",
            "sep=",
            "'",
            "\\",
            "  ",
            "~",
            "<div>",
            "</div>",
            "<table>",
            "<tr>",
            "<td rowspan=3>",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let text: String =
                (0..random.usize(..30)).filter_map(|_| random.choice(pieces)).collect();
            for grid in read("a", &text).map(|found| found.grids).unwrap_or_default() {
                assert_eq!(grid.cells.len(), grid.width * grid.height(), "{text:?}");
            }
        }
    }
}
