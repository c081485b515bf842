//! The way into the warehouse: a process lock, a turn at the turnstile, and DuckDB's own lock.
//!
//! Behind Strata's own holds, which end, a waiter keeps its turn. Behind another program's it stands
//! aside between tries, so that a writer who cannot get in keeps no reader out.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use super::record::RecordedHold;
use super::step::Stepped;
use super::turnstile::{Passed, ProcessLock, Turnstile};
use super::{Gatekeeper, Purpose};
use crate::model::activity::{Foreigner, Mode};
use crate::store::locks::LockTable;
use crate::store::warehouse::foreign;
use crate::store::{Result, StoreError};

/// Strata's own holds take tens of milliseconds, so polling starts well below that.
const FIRST_POLL: Duration = Duration::from_millis(2);
/// A failed open costs milliseconds of CPU, so a long wait polls no faster than this.
const SLOWEST_POLL: Duration = Duration::from_millis(100);
/// A step copies much of the file even if it fails, so one wait does not try it again sooner.
const STEP_RETRY: Duration = Duration::from_secs(5);

/// An open warehouse. The fields drop in order: the file closes before the process lock is free.
pub struct OpenWarehouse<O> {
    pub opened: O,
    pub opened_at: DateTime<Utc>,
    _stepped: Option<Stepped>,
    _passed: Passed,
    _process_lock: ProcessLock,
}

impl Gatekeeper {
    pub(super) fn enter<O>(
        &self,
        record: &RecordedHold<'_>,
        mode: Mode,
        purpose: &Purpose,
        open: impl Fn() -> Result<O>,
    ) -> Result<OpenWarehouse<O>> {
        let mut wait = Wait::new(self, record, purpose);
        let mut next_step = Instant::now();
        loop {
            let process_lock = wait.until(|| ProcessLock::take(&self.file))?;
            let turnstile = Turnstile::of(&self.file, self.catalog.is_writable())?;
            wait.until(|| turnstile.take_turn().then_some(()))?;
            let mut stepped = None;
            loop {
                let opened_at = Utc::now();
                let reported = match open() {
                    Ok(opened) => {
                        if mode == Mode::Write {
                            self.clear_unfinished_step();
                        }
                        let (_stepped, _passed, _process_lock) =
                            (stepped, turnstile.pass(), process_lock);
                        return Ok(OpenWarehouse {
                            opened,
                            opened_at,
                            _stepped,
                            _passed,
                            _process_lock,
                        });
                    }
                    Err(error) => foreign::from_error(&error.to_string(), mode).ok_or(error)?,
                };
                let foreigners = wait.foreigners(turnstile.nobody_is_past().then_some(reported))?;
                let steps = mode == Mode::Write
                    && Instant::now() >= next_step
                    && self.is_out_of_patience(&foreigners, purpose.since)?;
                if steps && turnstile.nobody_is_past() {
                    stepped = self.step_round(&foreigners)?;
                    next_step = Instant::now() + STEP_RETRY;
                } else if steps || foreigners.is_empty() {
                    wait.pause()?;
                } else {
                    break;
                }
            }
            drop((stepped, turnstile, process_lock));
            wait.pause()?;
        }
    }
}

/// One attempt's wait.
struct Wait<'a> {
    gatekeeper: &'a Gatekeeper,
    record: &'a RecordedHold<'a>,
    purpose: &'a Purpose,
    deadline: Instant,
    poll: Duration,
    blocker: Option<Foreigner>,
}

impl<'a> Wait<'a> {
    fn new(gatekeeper: &'a Gatekeeper, record: &'a RecordedHold<'a>, purpose: &'a Purpose) -> Self {
        let deadline = Instant::now() + purpose.patience;
        Self { gatekeeper, record, purpose, deadline, poll: FIRST_POLL, blocker: None }
    }

    fn until<T>(&mut self, attempt: impl Fn() -> Option<T>) -> Result<T> {
        loop {
            match attempt() {
                Some(value) => return Ok(value),
                None => self.pause()?,
            }
        }
    }

    fn pause(&mut self) -> Result<()> {
        if self.purpose.cancel.is_cancelled() {
            return Err(StoreError::Cancelled);
        }
        if Instant::now() >= self.deadline {
            let holder = self.blocker.as_ref().map(Foreigner::to_string);
            let holder = holder.unwrap_or_else(|| "another Strata process".to_owned());
            return Err(StoreError::Busy { holder });
        }
        std::thread::sleep(self.poll);
        self.poll = (self.poll * 3 / 2).min(SLOWEST_POLL);
        Ok(())
    }

    /// The other programs in the way. They are not looked for while a wait is as short as most are.
    fn foreigners(&mut self, reported: Option<Foreigner>) -> Result<Vec<Foreigner>> {
        if self.poll < SLOWEST_POLL {
            return Ok(Vec::new());
        }
        let Gatekeeper { file, catalog, .. } = self.gatekeeper;
        let (locks, open) = (LockTable::read(), catalog.read(|tx| tx.open_holds())?);
        let is_strata = |pid| open.iter().any(|(_, hold)| hold.pid == pid);
        let mut foreigners = foreign::foreign_holders(&locks, file, is_strata);
        if foreigners.is_empty() {
            // The table lacks a holder in another container.
            let is_unseen = |pid| !locks.sees(pid) && !is_strata(pid);
            foreigners.extend(reported.filter(|holder| holder.pid.is_none_or(is_unseen)));
        }
        if let Some(first) = foreigners.first().filter(|_| self.blocker.is_none()) {
            self.record.blame(first);
            self.blocker = Some(first.clone());
        }
        Ok(foreigners)
    }
}
