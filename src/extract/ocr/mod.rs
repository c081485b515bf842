//! Reads scanned pages into the same geometry that a PDF's own text gives.
//!
//! A page's image is whitened (`paper`), turned level (`upright`) and taken apart into ruling
//! lines (`rules`) and `phrases`. If their layout leaves room for a table (`triage`), the phrases
//! are set on a `galley`, which `tesseract` reads.

mod blobs;
mod galley;
mod image;
mod paper;
mod phrases;
mod rules;
mod scan;
mod tesseract;
#[cfg(test)]
mod tests;
mod triage;
mod upright;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::{iter, panic, thread};

use hayro::hayro_syntax::Pdf;
use itertools::Itertools;

use self::scan::Scan;
use self::tesseract::Tesseract;
use super::layout::page::Page;
use super::{Progress, Report};
use crate::model::recipe::Ocr;

const PROGRAM: &str = "tesseract";

/// Each page in progress holds about 100 MB, and other documents are being read meanwhile.
const MOST_THREADS: usize = 4;

#[derive(Debug, Default)]
pub struct Scans {
    /// In order, without the pages that cannot hold a table or could not be read.
    pub pages: Vec<Page>,
    pub warnings: Vec<String>,
    pub ocr: Ocr,
}

/// Whether this machine can read scans.
pub fn has_tesseract() -> bool {
    Tesseract::find(PROGRAM, &|| {}).is_some()
}

/// Reads the pages of `pdf` that have the indices `pages`, which ascend from 0.
pub fn read_scans(pdf: &Pdf, pages: &[usize], allowed: bool, report: Report) -> Scans {
    let mut scans = Scans::default();
    if pages.is_empty() {
        return scans;
    }
    let done = AtomicU32::new(0);
    let beat =
        || report(Progress { done: done.load(Relaxed), total: pages.len() as u32, ocr: true });
    let Some(tesseract) = allowed.then(|| Tesseract::find(PROGRAM, &beat)).flatten() else {
        scans.ocr = Ocr::Absent;
        let pages = name_pages(pages);
        scans
            .warnings
            .push(format!("{pages}: scanned, and not read; install tesseract-ocr and retry"));
        return scans;
    };
    scans.ocr = Ocr::Ran;
    let mut troubles: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let outcomes = in_parallel(pages, |index| {
        let outcome = scan::read(&pdf.pages()[index], index as u32 + 1, tesseract);
        done.fetch_add(1, Relaxed);
        beat();
        outcome
    });
    for (index, outcome) in outcomes {
        let mut note = |trouble| troubles.entry(trouble).or_default().push(index);
        match outcome {
            Ok(Some(Scan { page, legible })) => {
                // The pictured cover of a text document is no scan, and has no table to lose.
                let is_cover = index == 0 && pages.len() < pdf.pages().len() / 2;
                if !legible && !is_cover {
                    note(
                        "the scan is barely legible; check its tables against the page".to_owned(),
                    );
                }
                scans.pages.push(page);
            }
            Ok(None) => {}
            Err(failure) => {
                scans.ocr = Ocr::Failed;
                note(format!("not read, because {failure}"));
            }
        }
    }
    let warn =
        |(trouble, pages): (String, Vec<usize>)| format!("{}: {trouble}", name_pages(&pages));
    scans.warnings = troubles.into_iter().map(warn).collect();
    scans
}

fn in_parallel<T: Send>(pages: &[usize], read: impl Fn(usize) -> T + Sync) -> BTreeMap<usize, T> {
    let next = AtomicUsize::new(0);
    let read_next = || pages.get(next.fetch_add(1, Relaxed)).map(|&index| (index, read(index)));
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
    thread::scope(|scope| {
        let spawn = |_| scope.spawn(|| iter::from_fn(&read_next).collect_vec());
        let workers = (0..threads.min(pages.len())).map(spawn).collect_vec();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined.flat_map(|read| read.unwrap_or_else(|cause| panic::resume_unwind(cause))).collect()
    })
}

/// Such as "pages 1-3, 7", from ascending indices.
fn name_pages(indices: &[usize]) -> String {
    let runs = indices.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (run[0] + 1).to_string(),
    });
    format!("{} {}", if indices.len() == 1 { "page" } else { "pages" }, runs.format(", "))
}
