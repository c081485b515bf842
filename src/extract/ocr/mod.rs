//! Reads scanned pages into the same geometry that a PDF's own text gives.
//!
//! A page's image is whitened (`paper`), turned level (`upright`) and taken apart into ruling
//! lines (`rules`) and `phrases`. If their layout leaves room for a table (`triage`), the phrases
//! are set on a `montage`, which `tesseract` reads.

mod blobs;
mod image;
mod montage;
mod paper;
mod phrases;
mod rules;
mod sample;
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

use self::sample::OcrSample;
use self::scan::Scan;
use self::tesseract::{Tesseract, TesseractFailure};
use super::layout::page::Page;
use super::troubles::{Trouble, Troubles};
use super::{OnProgress, PageProgress};
use crate::model::recipe::Ocr;

const PROGRAM: &str = "tesseract";

/// Each page in progress holds about 100 MB, and other documents are being read meanwhile.
const MOST_THREADS: usize = 4;

/// In a shorter document, a scanned first page is as likely its table as its cover.
const FEWEST_PAGES_WITH_COVER: usize = 4;

#[derive(Debug, Default)]
pub struct Scans {
    /// In order, without the pages that cannot hold a table or could not be read.
    pub pages: Vec<Page>,
    pub troubles: Troubles,
    pub ocr: Ocr,
}

/// Whether this machine can read scans.
pub fn has_tesseract() -> bool {
    Tesseract::find(PROGRAM, &|| {}).is_some()
}

/// Reads the pages of `pdf` that have the indices `pages`, which ascend from 0. `own_words` are
/// those that the document has as text.
pub fn read_scans<'w>(
    pdf: &Pdf,
    pages: &[usize],
    own_words: impl Iterator<Item = &'w str>,
    allowed: bool,
    report: OnProgress,
) -> Scans {
    if pages.is_empty() {
        return Scans::default();
    }
    let done = AtomicU32::new(0);
    let beat =
        || report(PageProgress { done: done.load(Relaxed), total: pages.len() as u32, ocr: true });
    let Some(tesseract) = allowed.then(|| Tesseract::find(PROGRAM, &beat)).flatten() else {
        let mut scans = Scans { ocr: Ocr::Absent, ..Scans::default() };
        let is_cover = pages == [0] && pdf.pages().len() >= FEWEST_PAGES_WITH_COVER;
        let trouble = if is_cover { Trouble::NoOcrForCover } else { Trouble::NoOcr };
        pages.iter().for_each(|&index| scans.troubles.add(index as u32 + 1, trouble.clone()));
        return scans;
    };

    let mut scans = Scans { ocr: Ocr::Ran, ..Scans::default() };
    for (index, outcome) in recognise(pdf, pages, OcrSample::of(own_words), tesseract, &done) {
        let number = index as u32 + 1;
        match outcome {
            Ok(Some(Scan { page, legible, has_figures })) => {
                // A photograph or a page of signatures in a text document has no table to lose.
                if !legible && (has_figures || 2 * pages.len() > pdf.pages().len()) {
                    scans.troubles.add(number, Trouble::Illegible);
                }
                scans.pages.push(page);
            }
            Ok(None) => {}
            Err(failure) => {
                scans.ocr = Ocr::Failed;
                scans.troubles.add(number, Trouble::OcrFailed(failure.to_string()));
            }
        }
    }
    scans
}

/// Reads in the document's language. While the `sample` is too small to show it, pages are read in
/// tesseract's own to add to the sample, and are read again if the language turns out to be another.
fn recognise(
    pdf: &Pdf,
    pages: &[usize],
    mut sample: OcrSample,
    tesseract: Tesseract<'_>,
    done: &AtomicU32,
) -> BTreeMap<usize, Result<Option<Scan>, TesseractFailure>> {
    let read = |pages: &[usize], tesseract: Tesseract<'_>| {
        in_parallel(pages, |index| {
            let outcome = scan::read(&pdf.pages()[index], index as u32 + 1, tesseract);
            done.fetch_add(1, Relaxed);
            (tesseract.beat)();
            outcome
        })
    };
    let (mut outcomes, mut batches) = (BTreeMap::new(), pages.chunks(MOST_THREADS));
    let others = tesseract.other_languages();
    while !others.is_empty()
        && !sample.is_enough()
        && let Some(batch) = batches.next()
    {
        let batch = read(batch, tesseract);
        let words = batch.values().flatten().flatten().flat_map(|scan| &scan.page.words);
        sample.extend(words.map(|word| word.text.as_str()));
        outcomes.extend(batch);
    }
    let language = sample.language().filter(|language| others.contains(language));
    if language.is_some() {
        outcomes.retain(|_, outcome| matches!(outcome, Ok(None)));
        done.store(outcomes.len() as u32, Relaxed);
    }
    let rest = pages.iter().copied().filter(|index| !outcomes.contains_key(index)).collect_vec();
    outcomes.extend(read(&rest, Tesseract { language: language.as_deref(), ..tesseract }));
    outcomes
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
