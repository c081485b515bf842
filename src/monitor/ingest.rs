//! Ingest progress, by stage.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::state::Ingest;
use crate::model::activity::elapsed;
use crate::model::listing::{DocumentRow, Stage};
use crate::store::catalog::Counters;

pub fn progress(
    documents: &[DocumentRow],
    counters: &Counters,
    attended: bool,
    now: DateTime<Utc>,
) -> Ingest {
    let mut ingest = Ingest { paused_at: counters.paused_at, attended, ..Ingest::default() };
    let wave = documents.iter().filter(|document| {
        document.added_at >= counters.wave_since || !document.stage.is_finished()
    });
    for document in wave {
        ingest.total += 1;
        ingest.pages += u64::from(match document.stage {
            Stage::Extract | Stage::Ocr => document.pages_done,
            Stage::Queued | Stage::Duplicate | Stage::Failed => 0,
            _ => document.pages,
        });
        *match document.stage {
            Stage::Queued => &mut ingest.queued,
            Stage::Extract | Stage::Ocr | Stage::Tidy => &mut ingest.reading,
            Stage::Load => &mut ingest.loading,
            Stage::Describe => &mut ingest.describing,
            Stage::Model => &mut ingest.modelling,
            Stage::Done | Stage::Duplicate => &mut ingest.done,
            Stage::Failed => &mut ingest.failed,
        } += 1;
    }
    let (unread, seconds) =
        (ingest.queued + ingest.reading, elapsed(counters.wave_since, now).as_secs_f64());
    if attended
        && ingest.paused_at.is_none()
        && unread > 0
        && unread < ingest.total
        && seconds > 0.0
    {
        let rate = (ingest.total - unread) as f64 / seconds;
        (ingest.rate, ingest.time_left) =
            (Some(rate), Duration::try_from_secs_f64(unread as f64 / rate).ok());
    }
    ingest
}
