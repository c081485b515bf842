//! The pages of a PDF that were not read in full, gathered into one diagnostic for each cause.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::layout::Loss;
use crate::model::diagnostic::{Diagnostic, FindingKind};

/// The catalog's migration knows the first three by their wording.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Trouble {
    #[error("scanned, and not read; install tesseract-ocr and retry")]
    NoOcr,
    /// The same for a pictured cover of a text document, which has no table to lose.
    #[error("scanned, and not read; install tesseract-ocr and retry")]
    NoOcrForCover,
    #[error("not read, because {0}")]
    OcrFailed(String),
    #[error("the scan is barely legible; check its tables against the page")]
    Illegible,
    #[error("a table is printed as a picture among text, and was not read")]
    Pictured,
    #[error("{}", match .0 {
        Loss::Whole => "rows of amounts are printed, but no table was found",
        Loss::Part => "some rows of amounts are in no table; check the tables against the page",
    })]
    Lost(Loss),
}

/// The first trouble that each page had, which explains any others.
#[derive(Debug, Default)]
pub struct Troubles(BTreeMap<u32, Trouble>);

impl Troubles {
    pub fn add(&mut self, page: u32, trouble: Trouble) {
        self.0.entry(page).or_insert(trouble);
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let causes = self.0.into_iter().map(|(page, trouble)| (trouble, page)).into_group_map();
        let causes = causes.into_iter().sorted_by_key(|(_, pages)| pages[0]);
        let diagnose = |(trouble, pages): (Trouble, Vec<u32>)| {
            let message = format!("{}: {trouble}", name_pages(&pages));
            match trouble {
                Trouble::NoOcrForCover => Diagnostic::remark(message),
                _ => Diagnostic::finding(FindingKind::UnreadPage, pages[0], message),
            }
        };
        causes.map(diagnose).collect()
    }
}

/// Such as "pages 1-3, 7", from ascending numbers.
fn name_pages(pages: &[u32]) -> String {
    let runs = pages.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("{} {}", if pages.len() == 1 { "page" } else { "pages" }, runs.format(", "))
}
