//! The reader's own side: what a child makes of one request.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::request::{ReadAnswer, ReadRequest, ReadTask};
use super::{redecode, stream};
use crate::child::{self, failpoint};
use crate::extract::{self, Options, PageProgress};
use crate::model::correction::{Offered, pages_to_read};
use crate::model::grid::{Extraction, SourceKind};
use crate::model::listing::{DocumentProgress, Stage};
use crate::model::preview::Preview;
use crate::model::source::SourceMap;
use crate::pipeline::wire::{decode, encode};
use crate::tidy::tidy;
use crate::vocabulary::{Pack, Vocabulary};

/// Several times what the largest file within the limits needs.
const MEMORY_LIMIT: u64 = 6 << 30;

/// Well within the shortest page time-out.
const REPORT_EVERY: Duration = Duration::from_millis(100);

pub const READS_OTHERWISE: &str =
    "it no longer reads as it did when it was stored; `strata reread` stores it as it reads now";

/// The child's whole life.
pub fn serve() {
    child::serve(MEMORY_LIMIT, |mut body, report| {
        let Ok((request, rest)) = postcard::take_from_bytes::<ReadRequest>(&body) else {
            return encode(&Err::<(), _>("the request was garbled"));
        };
        body.drain(..body.len() - rest.len());
        failpoint::reach("parse", &request.name);
        let reader = Reader { request: &request, report };
        match request.packs.0.iter().map(|text| Pack::parse(text)).try_collect::<_, Vec<_>, _>() {
            Ok(added) if added.is_empty() => reader.answer(body),
            Ok(added) => Vocabulary::with(&added).apply(|| reader.answer(body)),
            Err(cause) => encode(&Err::<(), _>(format!("one of its packs is refused at {cause}"))),
        }
    });
}

struct Reader<'a> {
    request: &'a ReadRequest,
    report: &'a (dyn Fn(&[u8]) + Sync),
}

impl Reader<'_> {
    fn answer(&self, body: Vec<u8>) -> Vec<u8> {
        let ReadRequest { task, corrections, ocr, .. } = self.request;
        match task {
            ReadTask::Grids => {
                encode(&self.extract(body, &Options { ocr: *ocr, ..Options::default() }))
            }
            ReadTask::Tables => {
                encode(&self.read(body, corrections, |kind| kind == SourceKind::Pdf))
            }
            ReadTask::Stream { file, spool } => {
                let report = |step| (self.report)(&encode(&step));
                let read = stream::read(file.as_ref(), spool.as_ref(), self.request, &report);
                encode(&match read {
                    Ok(reading) => Ok(Ok(reading)),
                    Err(stream::StreamFailure::Irregular(why)) => Ok(Err(why)),
                    Err(cause) => Err(cause.to_string()),
                })
            }
            ReadTask::Show(sought) => encode(&self.read(body, corrections, |_| true).map(|read| {
                let (map, mut grids) = read.source_map?;
                map.show(sought, |grid| grids.get_mut(grid as usize).map(std::mem::take))
            })),
            ReadTask::Preview { digests } => encode(&self.preview(body, digests)),
            ReadTask::Picture { page, marked } => {
                encode(&extract::picture(body, *page, *marked).map_err(|cause| cause.to_string()))
            }
        }
    }

    fn preview(&self, body: Vec<u8>, digests: &[String]) -> Result<Preview, String> {
        let all = &self.request.corrections[..];
        let earlier = &all[..all.len().saturating_sub(1)];
        let before = self.read(body.clone(), earlier, |_| false)?.reading;
        let is_stored = before.tables.len() == digests.len()
            && before
                .tables
                .iter()
                .zip(digests)
                .all(|(table, stored)| table.digests().contains(stored));
        if !is_stored && !digests.is_empty() {
            return Err(READS_OTHERWISE.to_owned());
        }
        Preview::between(&before, &self.read(body, all, |_| false)?.reading)
    }

    fn read(
        &self,
        body: Vec<u8>,
        corrections: &[Offered],
        is_mapped: fn(SourceKind) -> bool,
    ) -> Result<ReadAnswer, String> {
        let options = Options {
            ocr: self.request.ocr,
            pages: pages_to_read(corrections),
            ..Options::default()
        };
        let mut read = redecode::read(body, options, corrections, |body, options| {
            Ok(self.tidy(self.extract(body, options)?, corrections, is_mapped))
        })?;
        read.reading.recipe.vocabulary = self.request.packs.digest();
        Ok(read)
    }

    fn extract(&self, body: Vec<u8>, options: &Options) -> Result<Extraction, String> {
        if self.request.extracted {
            return decode(&body);
        }
        let pages = AtomicU32::new(0);
        let progress = |PageProgress { done, total, ocr }| {
            // OCR counts only the scanned pages, and comes after all the others.
            let pages = pages.fetch_max(total, Ordering::Relaxed).max(total);
            let (stage, done) =
                if ocr { (Stage::Ocr, pages - total + done) } else { (Stage::Extract, done) };
            (self.report)(&encode(&DocumentProgress::pages(stage, done, pages)));
        };
        extract::read(&self.request.name, body, options, &progress)
            .map_err(|cause| cause.to_string())
    }

    fn tidy(
        &self,
        extraction: Extraction,
        corrections: &[Offered],
        is_mapped: fn(SourceKind) -> bool,
    ) -> ReadAnswer {
        let pages = extraction.pages;
        let last = Cell::new(None::<Instant>);
        let report = || {
            if last.get().is_none_or(|at| at.elapsed() >= REPORT_EVERY) {
                last.set(Some(Instant::now()));
                (self.report)(&encode(&DocumentProgress::pages(Stage::Tidy, pages, pages)));
            }
        };
        report();
        let printed = is_mapped(extraction.kind).then(|| extraction.clone());
        let (reading, _) = tidy(extraction, corrections, &report);
        ReadAnswer { source_map: printed.map(|printed| SourceMap::new(printed, &reading)), reading }
    }
}
