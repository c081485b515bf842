//! Helpers for the readers' tests.

use std::io::{Cursor, Write};

use itertools::Itertools;

use super::ExtractError;
use crate::model::grid::{Extraction, Grid};

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Extraction, ExtractError> {
    super::read(
        name,
        bytes.as_ref().to_vec(),
        &super::Options { ocr: true, ..Default::default() },
        &|_| {},
    )
}

/// Each row, with `|` between its cells.
pub fn rows(grid: &Grid) -> Vec<String> {
    (0..grid.height()).map(|row| grid.row(row).join("|")).collect()
}

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
