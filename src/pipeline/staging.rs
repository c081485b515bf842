//! Loads a batch that is too large for one hold. Its rows are staged a portion to a hold, out of
//! every view, and one last hold commits its intent. If anything is amiss by then, they are deleted.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::write_hold::{self, Ready, RowsAre, StagedRows};
use super::{Kb, portions};
use crate::child::failpoint;
use crate::model::activity::{Mode, ProcessState, Severity};
use crate::model::ids::FamilyId;
use crate::model::listing::{DocumentProgress, Stage};
use crate::store::catalog::StagedLoad;
use crate::store::presence::pid_of;
use crate::store::warehouse::{HoldStage, Purpose};
use crate::store::{Result, StoreError, processes};

/// How often a load asks whether the one before it has ended.
const TURN_POLL: Duration = Duration::from_millis(250);

/// Loads the batch in as many holds as it needs. A lock never fails it.
pub fn load(kb: &Kb, subject: &str, batch: &[Ready], cancel: &CancellationToken) -> Result<()> {
    let staging = Staging { kb, subject, batch, cancel };
    loop {
        let loaded = staging.attempt();
        // After a commit there is nothing to abandon. If this fails, the next attempt does it.
        let _ = kb.catalog.write(|tx| tx.abandon_staging(kb.presence.token()));
        if loaded? {
            return Ok(());
        }
    }
}

struct Staging<'a> {
    kb: &'a Kb,
    subject: &'a str,
    batch: &'a [Ready],
    cancel: &'a CancellationToken,
}

impl Staging<'_> {
    /// False if it must start again: a document was removed or renamed meanwhile, or the rows went.
    fn attempt(&self) -> Result<bool> {
        let (kb, staged) = (self.kb, self.begin()?);
        let (plan, readings) =
            kb.catalog.rehearse(|tx| write_hold::plan(tx, self.batch, staged.first_load))?;
        let known = kb.catalog.read(|tx| tx.known_among(staged.families.iter()))?;
        let portions = portions::cut(write_hold::tables_to_load(&plan, &readings));
        for (done, portion) in portions.iter().enumerate() {
            if self.cancel.is_cancelled() {
                return Err(StoreError::Cancelled);
            }
            self.show_progress(done, portions.len())?;
            let arrivals = tokio::task::block_in_place(|| portion.arrivals())?;
            let purpose = self.purpose(&format!("part {} of {}", done + 1, portions.len()));
            let stands = write_hold::patiently(|| {
                kb.gatekeeper.hold(Mode::Write, &purpose, |warehouse| {
                    let stands = kb.catalog.read(|tx| tx.staged())?.as_ref() == Some(&staged);
                    if stands {
                        warehouse.stage(&arrivals, &known)?;
                        warehouse.checkpoint()?;
                    }
                    Ok(stands)
                })
            })?;
            kb.catalog.write(|tx| tx.set_seal(&kb.gatekeeper.seal()))?;
            failpoint::reach("stage", &(done + 1).to_string());
            if !stands {
                return Ok(false);
            }
        }
        drop(portions);
        let (placed, purpose) = (StagedRows::new(staged, &plan), self.purpose("the commit"));
        drop(plan);
        write_hold::patiently(|| {
            write_hold::write_with(kb, &purpose, self.batch, RowsAre::Staged(&placed))
        })
    }

    /// Waits until no other load is staged. One whose process is stopped loses its turn.
    fn begin(&self) -> Result<StagedLoad> {
        let (kb, me) = (self.kb, self.kb.presence.token());
        let tables = self.batch.iter().flat_map(|ready| &ready.new.reading.tables);
        let families: BTreeSet<FamilyId> = tables.map(|table| table.family()).collect();
        let is_stopped = |process: &str| {
            let found = pid_of(process).and_then(processes::look_up);
            found.is_some_and(|found| found.state == ProcessState::Stopped)
        };
        let mut awaited = None;
        while !self.cancel.is_cancelled() {
            let turn = kb.catalog.write_durably(|tx| match tx.staged()? {
                None => tx.begin_staging(me, families.clone()).map(Ok),
                Some(other) => Ok(Err(other.process)),
            });
            match turn? {
                Ok(staged) => return Ok(staged),
                Err(None) => {
                    let purpose = self.purpose("clearing an earlier load");
                    write_hold::patiently(|| write_hold::write(kb, &purpose))?;
                }
                Err(Some(other)) if other == me || is_stopped(&other) => {
                    kb.catalog.write(|tx| tx.abandon_staging(&other))?
                }
                Err(Some(other)) => {
                    if awaited.replace(other.clone()).as_ref() != Some(&other) {
                        let pid = pid_of(&other).unwrap_or_default();
                        let message =
                            format!("{} waits for the large load of PID {pid}", self.subject);
                        kb.catalog.write(|tx| tx.log(Severity::Warning, "document", &message))?;
                    }
                    tokio::task::block_in_place(|| std::thread::sleep(TURN_POLL));
                }
            }
        }
        Err(StoreError::Cancelled)
    }

    fn show_progress(&self, done: usize, portions: usize) -> Result<()> {
        self.kb.catalog.write(|tx| {
            self.batch.iter().try_for_each(|Ready { claim, new, .. }| {
                let step =
                    DocumentProgress::pages(Stage::Load, new.reading.pages, new.reading.pages);
                tx.advance(claim, step.with_share(done as u64, portions as u64))
            })
        })
    }

    fn purpose(&self, part: &str) -> Purpose {
        Purpose::new(HoldStage::Load, format!("{}, {part}", self.subject), self.cancel)
    }
}
