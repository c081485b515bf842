//! What the stages of one process share, and the waits and retries that they have in common.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use color_eyre::eyre::{Report, Result, bail};
use itertools::Itertools;
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::jobs::{self, Worker};
use super::notifier::Notifier;
use super::{Advisors, Kb, Pace, originals, sources, takeover};
use crate::coord::CoordError;
use crate::coord::queue::{JobLane, JobProgress, Queue};
use crate::model::activity::{FaultSource, Severity};
use crate::model::ids::DocumentId;
use crate::model::recipe::Packs;
use crate::model::words::count;
use crate::store::StoreError;
use crate::store::catalog::{Tx, VersionCause};
use crate::{extract, store};

/// The pause before a stage that failed, or a job that was lost or refused, is tried again.
pub const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// What the stages share.
pub struct Shared {
    pub kb: Arc<Kb>,
    pub workers: usize,
    pub pace: watch::Sender<Pace>,
    pub advisors: Advisors,
    /// As they were when the process started.
    pub packs: Packs,
    pub notifier: Notifier,
    pub shutdown: CancellationToken,
    /// Documents that will soon be ready to load.
    pub reading: TaskCount,
    /// Rounds, which outlive the scheduler by the moment it takes to release the lease.
    pub rounds: TaskCount,
    pub round_asked: AtomicBool,
    pub queue: Queue,
    pub worker: Arc<Worker>,
    /// The last failure of a store, which no stage can get past by itself.
    pub trouble: watch::Sender<Option<String>>,
    redis_is_down: AtomicBool,
}

impl Shared {
    /// Without `reads`, the process adopts no documents and keeps its jobs to itself.
    pub fn new(kb: Arc<Kb>, workers: usize, reads: bool) -> Result<Arc<Self>> {
        let packs = if reads { kb.config.packs()? } else { Packs::default() };
        kb.recover(reads)?;
        kb.catalog.write(|tx| tx.keep_packs(&packs).and_then(|()| tx.resume()))?;
        originals::try_to_secure(&kb, &kb.catalog.read(|tx| tx.unsought_originals())?)?;
        let advisors = Advisors::new(&kb.config, Some(&kb.catalog))?;
        let worker = Worker::new(&kb.config, &advisors);
        let queue = match kb.config.redis_url.as_ref().filter(|_| reads) {
            Some(url) => Queue::redis(url),
            None => Queue::local(worker.clone(), jobs::slots(workers)),
        };
        Ok(Arc::new(Self {
            kb,
            workers,
            pace: watch::Sender::default(),
            advisors,
            packs,
            queue,
            worker,
            notifier: Notifier::default(),
            shutdown: CancellationToken::new(),
            reading: TaskCount::default(),
            rounds: TaskCount::default(),
            round_asked: AtomicBool::new(false),
            trouble: watch::Sender::default(),
            redis_is_down: AtomicBool::new(false),
        }))
    }

    pub fn register(&self, files: Vec<PathBuf>) -> Result<HashSet<DocumentId>> {
        let sources: Vec<_> =
            tokio::task::block_in_place(|| files.into_iter().map(sources::identify).collect());
        let (kb, me) = (&self.kb, self.kb.presence.token());
        let documents: HashSet<DocumentId> =
            sources.iter().map(|source| source.document.clone()).collect();
        kb.catalog.write_durably(|tx| match tx.register(&sources, me, sources::is_gone)? {
            0 => Ok(()),
            renamed => {
                let summary = count(renamed, "document renamed", "documents renamed");
                takeover::mint_rows(tx, VersionCause::Move, &kb.config.user, &summary)
            }
        })?;
        let stored: Vec<_> = kb
            .catalog
            .read(|tx| documents.iter().map(|id| tx.original(id)).flatten_ok().collect())?;
        originals::try_to_secure(kb, &stored)?;
        self.retry_scans(&documents)?;
        self.notifier.notify();
        Ok(documents)
    }

    /// Queues the scans that went unread, if they can be read now. Workers on Redis may have
    /// tesseract where this machine has none, so they are offered those that were `named`.
    fn retry_scans(&self, named: &HashSet<DocumentId>) -> Result<()> {
        let kb = &self.kb;
        let mut unread = kb.catalog.read(|tx| tx.unread_scans(named.iter()))?;
        if !unread.is_empty() && !tokio::task::block_in_place(extract::has_tesseract) {
            unread.retain(|id| kb.config.redis_url.is_some() && named.contains(id));
        }
        if !unread.is_empty() {
            kb.catalog.write(|tx| tx.requeue(&unread, Some(kb.presence.token())))?;
        }
        Ok(())
    }

    /// Queues the documents that could not be kept, where the disk now has room for them.
    pub fn retry_unkept(&self) -> Result<()> {
        let kb = &self.kb;
        let mut failed = kb.catalog.read(|tx| tx.to_retry())?;
        failed.retain(|(_, path)| kb.kept.has_room(store::files::size(path)));
        if !failed.is_empty() {
            kb.catalog.write(|tx| {
                tx.requeue(failed.iter().map(|(id, _)| id), Some(kb.presence.token()))
            })?;
            self.notifier.notify();
        }
        Ok(())
    }

    /// Runs a job until some worker answers it. The inner error is a panic in the job.
    pub async fn submit(
        &self,
        lane: JobLane,
        job: &[u8],
        progress: &JobProgress,
    ) -> Result<Result<Vec<u8>, String>> {
        let mut refused = false;
        loop {
            match self.queue.run(lane, job, progress).await.map(jobs::open) {
                Ok(Ok(answer)) => {
                    if refused {
                        self.kb.catalog.write(|tx| tx.clear_fault(FaultSource::Worker))?;
                    }
                    if self.redis_is_down.swap(false, Ordering::SeqCst) {
                        self.kb.log(Severity::Info, "redis", "Redis is back")?;
                    }
                    return Ok(Ok(answer));
                }
                Ok(Err(reason)) => {
                    refused = true;
                    self.kb.catalog.write(|tx| {
                        tx.raise_fault(
                            FaultSource::Worker,
                            &format!("a worker refused a job: {reason}"),
                        )
                    })?;
                }
                Err(panic @ CoordError::Panicked(_)) => return Ok(Err(panic.to_string())),
                Err(error) => self.report(&error.into()),
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    /// Waits until the catalog says so.
    pub async fn until(&self, holds: impl Fn(&Tx<'_>) -> store::Result<bool>) -> Result<()> {
        let mut changes = self.notifier.listen();
        while !self.kb.catalog.read(&holds)? {
            changes.wait().await;
        }
        Ok(())
    }

    pub async fn covered(&self, documents: &HashSet<DocumentId>) -> Result<()> {
        let me = Some(self.kb.presence.token());
        self.until(|tx| {
            let counters = tx.counters()?;
            let pending = tx
                .pending_documents()?
                .iter()
                .any(|(id, claim)| documents.contains(id) || claim.as_deref() == me);
            // The rows of a document that was removed half way have yet to be cleared.
            let is_staging = tx.staged()?.is_some_and(|staged| staged.process.as_deref() == me);
            Ok(!pending
                && !is_staging
                && !counters.has_chores()
                && !self.awaits_description(tx, documents)?)
        })
        .await?;

        self.modelled().await?;
        // A swap may bring into sight a family that then needs a round of its own.
        let owed =
            |tx: &Tx<'_>| Ok(tx.counters()?.has_input() && tx.pending_documents()?.is_empty());
        if self.kb.catalog.read(owed)? {
            self.modelled().await?;
        }
        Ok(())
    }

    /// Waits until the input so far is modelled and published.
    async fn modelled(&self) -> Result<()> {
        let target = self.kb.catalog.read(|tx| tx.counters())?.input;
        self.until(|tx| {
            tx.counters().map(|now| now.modelled >= target || now.failed_input >= Some(target))
        })
        .await?;
        self.rounds.none().await;
        let (counters, cause) =
            self.kb.catalog.read(|tx| Ok((tx.counters()?, tx.last_round_error()?)))?;
        if counters.modelled < target {
            bail!(
                "the documents are loaded, but not modelled: {cause}. Run the command again to resume"
            );
        }
        self.until(|tx| {
            let now = tx.counters()?;
            Ok(now.published >= counters.version
                && now.chores_done >= counters.chores
                && !tx.has_unannotated()?)
        })
        .await
    }

    /// Whether a family of these documents, or one that falls to this process, is still to be described.
    pub fn awaits_description(
        &self,
        tx: &Tx<'_>,
        documents: &HashSet<DocumentId>,
    ) -> store::Result<bool> {
        Ok(tx.undescribed()?.iter().any(|family| {
            let mine = family.claim.as_ref().is_none_or(|claim| claim == self.kb.presence.token());
            family.error.is_none() && (mine || documents.contains(&family.document))
        }))
    }

    /// Redis is waited out. A failing store is trouble: the stage retries, but `covered` gives up.
    pub fn report(&self, error: &Report) {
        let message = error.to_string();
        // The catalog may be what is failing, so being unable to record this is no further error.
        let _ = match error.downcast_ref() {
            _ if self.shutdown.is_cancelled() => return,
            Some(CoordError::Lost) => return,
            Some(CoordError::Redis { .. }) if self.redis_is_down.swap(true, Ordering::SeqCst) => {
                return;
            }
            Some(CoordError::Redis { .. }) => {
                self.kb.catalog.write(|tx| tx.log(Severity::Error, "redis", &message))
            }
            _ => {
                self.trouble.send_replace(Some(message.clone()));
                let damage = error.downcast_ref().and_then(StoreError::as_fault);
                let (source, message) = damage.unwrap_or((FaultSource::Warehouse, message));
                self.kb.catalog.write(|tx| tx.raise_fault(source, &message))
            }
        };
    }
}

/// Counts tasks that are inside some stretch of work.
#[derive(Default)]
pub struct TaskCount(watch::Sender<()>);

impl TaskCount {
    /// The task counts until it drops the result.
    pub fn enter(&self) -> impl Drop + use<> {
        self.0.subscribe()
    }

    pub async fn none(&self) {
        self.0.closed().await;
    }
}
