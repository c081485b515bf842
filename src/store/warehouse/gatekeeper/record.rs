//! Each wait and hold goes into the catalog. One that cannot, as on a full disk, goes on without.

use std::sync::{Arc, Mutex, PoisonError};

use chrono::{DateTime, Utc};

use super::Purpose;
use crate::model::activity::{Foreigner, Mode};
use crate::store::Result;
use crate::store::catalog::{Catalog, Tx};
use crate::store::presence::Presence;

#[derive(Debug)]
pub struct Recorder {
    catalog: Arc<Catalog>,
    presence: Arc<Presence>,
    /// The holds whose ends the catalog has yet to take.
    ended: Mutex<Vec<(i64, DateTime<Utc>)>>,
}

/// One wait and its hold, which end when this is dropped.
pub struct RecordedHold<'r> {
    recorder: &'r Recorder,
    id: Option<i64>,
}

impl Recorder {
    pub fn new(catalog: Arc<Catalog>, presence: Arc<Presence>) -> Self {
        Self { catalog, presence, ended: Mutex::default() }
    }

    pub fn ask(
        &self,
        mode: Mode,
        Purpose { stage, subject, since, .. }: &Purpose,
    ) -> RecordedHold<'_> {
        let id = self
            .write(|tx| tx.ask_hold(self.presence.token(), mode, stage.word(), subject, *since));
        RecordedHold { recorder: self, id }
    }

    fn write<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Option<T> {
        let written = self.catalog.write(work);
        written.inspect_err(|cause| tracing::warn!(%cause, "a hold went unrecorded")).ok()
    }
}

impl RecordedHold<'_> {
    /// Remembers the other program that is in the way, so that the wait can be explained later.
    pub fn blame(&self, blocker: &Foreigner) {
        self.id.and_then(|id| self.recorder.write(|tx| tx.blame(id, blocker)));
    }

    pub fn open(&self, at: DateTime<Utc>) {
        self.id.and_then(|id| self.recorder.write(|tx| tx.open_hold(id, at)));
    }
}

impl Drop for RecordedHold<'_> {
    fn drop(&mut self) {
        let (Some(id), now) = (self.id, Utc::now()) else { return };
        let mut ended = self.recorder.ended.lock().unwrap_or_else(PoisonError::into_inner);
        ended.push((id, now));
        let close = |tx: &Tx<'_>| ended.iter().try_for_each(|&(id, at)| tx.close_hold(id, at));
        if self.recorder.write(close).is_some() {
            ended.clear();
        }
    }
}
