//! Runs the stages of one knowledgebase in the background of this process.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use color_eyre::eyre::{Result, eyre};
use itertools::Itertools;
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::shared::{RETRY_PAUSE, Shared};
use super::{Kb, describer, intake, jobs, round, scheduler, writer};
use crate::coord::queue::Handler;
use crate::model::ids::DocumentId;
use crate::store::catalog::{RoundEnd, Tx};

/// How long running holds and rounds get to wind up. What is cut off is repaired like a crash.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// How often a document that could not be kept is tried again.
const UNKEPT_PAUSE: Duration = Duration::from_secs(10);

/// Pauses that let a demo's viewers follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    pub per_document: Duration,
    pub per_phase: Duration,
}

#[derive(Clone)]
pub struct Runtime {
    shared: Arc<Shared>,
    stages: Arc<Mutex<JoinSet<()>>>,
}

impl Runtime {
    /// Starts every stage, and resumes whatever earlier processes left unfinished. It runs `workers`
    /// extract jobs at once; with 0, it leaves all jobs to Redis workers.
    pub fn start(kb: Arc<Kb>, workers: usize) -> Result<Self> {
        let shared = Shared::new(kb, workers, true)?;
        shared.retry_unkept()?;
        let (to_writer, inbox) = mpsc::unbounded_channel();
        let inbox = Arc::new(Mutex::new(inbox));
        let mut stages = JoinSet::new();
        stages.spawn(supervise(&shared, move |shared| intake::run(shared, to_writer.clone())));
        stages.spawn(supervise(&shared, move |shared| {
            let inbox = Arc::clone(&inbox);
            async move { writer::run(&shared, &mut *inbox.lock().await).await }
        }));
        stages.spawn(supervise(&shared, |shared| async move { describer::run(&shared).await }));
        stages.spawn(supervise(&shared, |shared| async move { scheduler::run(&shared).await }));
        stages.spawn(supervise(&shared, serve_and_recover));
        stages.spawn(supervise(&shared, |shared| async move {
            loop {
                sleep(UNKEPT_PAUSE).await;
                shared.retry_unkept()?;
            }
        }));
        Ok(Self { shared, stages: Arc::new(Mutex::new(stages)) })
    }

    /// Runs one round now, and the trailing rounds that it comes to owe. It reads no document.
    /// If `interruption` ends first, so does this, with its result.
    pub async fn model(
        kb: Arc<Kb>,
        interruption: impl Future<Output = Result<RoundEnd>>,
    ) -> Result<RoundEnd> {
        let shared = Shared::new(kb, 1, false)?;
        let end = tokio::select! {
            end = describe_and_model(&shared) => end,
            end = interruption => end,
        };
        // A round has a thread of its own, which must not outlive the timers that it waits on.
        shared.shutdown.cancel();
        let _ = timeout(SHUTDOWN_GRACE, shared.rounds.none()).await;
        end
    }

    pub fn kb(&self) -> &Arc<Kb> {
        &self.shared.kb
    }

    pub fn set_pace(&self, pace: Pace) {
        self.shared.pace.send_replace(pace);
    }

    /// Queues files, and returns their documents.
    pub fn add(&self, files: Vec<PathBuf>) -> Result<HashSet<DocumentId>> {
        // Trouble that lasts is soon met again.
        self.shared.trouble.send_replace(None);
        self.shared.register(files)
    }

    /// Queues stored documents to be read again.
    pub fn reread(&self, documents: &HashSet<DocumentId>) -> Result<()> {
        let kb = &self.shared.kb;
        kb.catalog.write(|tx| tx.requeue(documents.iter().sorted(), Some(kb.presence.token())))?;
        self.wake();
        Ok(())
    }

    /// Runs a round as soon as it can, whatever failed before.
    pub fn ask_for_round(&self) -> Result<()> {
        self.shared.kb.catalog.write(|tx| tx.resume())?;
        self.shared.round_asked.store(true, Ordering::SeqCst);
        self.wake();
        Ok(())
    }

    /// Tells the stages of a change that was made to the catalog around them.
    pub fn wake(&self) {
        self.shared.notifier.notify();
    }

    /// Waits until these documents, and any that this process has adopted, are modelled and
    /// published or have failed. Fails if the round that should cover them does, or a store.
    pub async fn covered(&self, documents: &HashSet<DocumentId>) -> Result<()> {
        let mut trouble = self.shared.trouble.subscribe();
        tokio::select! {
            covered = self.shared.covered(documents) => covered,
            cause = trouble.wait_for(Option::is_some) => Err(eyre!("{}", cause?.as_deref().unwrap_or_default())),
        }
    }

    /// Frees the lease and ends the children. Unfinished documents stay for the next runtime.
    pub async fn stop(self) {
        let shared = &self.shared;
        shared.shutdown.cancel();
        let mut stages = self.stages.lock().await;
        let wound_up = async {
            while stages.join_next().await.is_some() {}
            shared.rounds.none().await;
            shared.worker.close().await;
        };
        let _ = timeout(SHUTDOWN_GRACE, wound_up).await;
    }
}

async fn describe_and_model(shared: &Arc<Shared>) -> Result<RoundEnd> {
    let mine = |tx: &Tx<'_>| Ok(!shared.awaits_description(tx, &HashSet::new())?);
    tokio::select! {
        failed = describer::run(shared) => failed?,
        described = shared.until(mine) => described?,
    }
    let first = round::run(shared, false).await?;
    let mut owed = first.rerun;
    while owed {
        owed = round::run(shared, true).await?.rerun;
    }
    Ok(first.end)
}

/// Keeps a stage running until shutdown, through errors and panics.
fn supervise<F>(
    shared: &Arc<Shared>,
    stage: impl Fn(Arc<Shared>) -> F + Send + 'static,
) -> impl Future<Output = ()> + Send + 'static
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let shared = Arc::clone(shared);
    async move {
        while !shared.shutdown.is_cancelled() {
            let running =
                shared.shutdown.clone().run_until_cancelled_owned(stage(Arc::clone(&shared)));
            match tokio::spawn(running).await {
                Ok(Some(Err(error))) => shared.report(&error),
                Err(panic) => shared.report(&panic.into()),
                Ok(_) => return,
            }
            shared.shutdown.run_until_cancelled(sleep(RETRY_PAUSE)).await;
        }
    }
}

/// Takes jobs from Redis, if this process is to, and adopts the work of processes that die.
async fn serve_and_recover(shared: Arc<Shared>) -> Result<()> {
    let handler: Arc<dyn Handler> = shared.worker.clone();
    let _workers = match shared.workers {
        0 => None,
        workers => Some(shared.queue.serve(&handler, jobs::slots(workers)).await?),
    };
    loop {
        sleep(RETRY_PAUSE).await;
        shared.kb.recover(true)?;
    }
}
