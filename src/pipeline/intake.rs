//! Takes this process's claimed documents through extract and tidy, and hands them to the writer.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use color_eyre::eyre::Result;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::JoinSet;

use super::context::Context;
use super::jobs::{self, Kind};
use super::reader::{self, Step, decode};
use super::sources;
use super::writer::Ready;
use crate::coord::queue::{Lane, Progress};
use crate::model::activity::Level;
use crate::model::ids::DocumentId;
use crate::model::listing::Stage;
use crate::model::table::Reading;
use crate::store::catalog::Claim;

/// The most documents between the queue and the warehouse. It also bounds one hold's batch.
const IN_FLIGHT: usize = 128;
/// The most of their files' size, in KiB. A larger file goes alone.
const KIB_IN_FLIGHT: u32 = 96 * 1024;
/// Jobs offered at once to remote workers, whose number is not known here.
const REMOTE_JOBS: usize = 32;
/// The catalog hears of a document's progress at most this often.
const PROGRESS_EVERY: Duration = Duration::from_millis(150);

struct Intake {
    context: Arc<Context>,
    writer: mpsc::UnboundedSender<Ready>,
    reading: Semaphore,
    memory: Semaphore,
}

pub async fn run(context: Arc<Context>, writer: mpsc::UnboundedSender<Ready>) -> Result<()> {
    let remote = context.kb.config.redis_url.is_some();
    let reading = Semaphore::new(if remote {
        REMOTE_JOBS.max(context.options.workers)
    } else {
        context.options.workers
    });
    let intake = Arc::new(Intake {
        context,
        writer,
        reading,
        memory: Semaphore::new(KIB_IN_FLIGHT as usize),
    });
    let (kb, mut bell) = (&intake.context.kb, intake.context.bell.listen());
    let (mut tasks, mut started) = (JoinSet::<Result<i64>>::new(), HashSet::new());
    loop {
        while let Some(finished) = tasks.try_join_next() {
            started.remove(&finished??);
        }
        for claim in kb.catalog.read(|tx| tx.claims(kb.presence.token(), IN_FLIGHT))? {
            if started.insert(claim.generation) {
                let intake = Arc::clone(&intake);
                tasks.spawn(async move { intake.take_in(&claim).await.map(|()| claim.generation) });
            }
        }
        bell.wait().await;
    }
}

impl Intake {
    /// Returns once the document is loaded or has failed, or its claim has lapsed.
    async fn take_in(&self, claim: &Claim) -> Result<()> {
        let Context { kb, bell, reading, .. } = &*self.context;
        let size = std::fs::metadata(&claim.path).map_or(0, |metadata| metadata.len() / 1024);
        let _memory = self.memory.acquire_many(size.min(KIB_IN_FLIGHT.into()) as u32).await?;
        let counted = reading.enter();
        let outcome = {
            let _turn = self.reading.acquire().await?;
            self.context.until(|tx| Ok(!tx.counters()?.paused)).await?;
            self.read(claim).await?
        };
        match outcome {
            None => {}
            Some(Ok(reading)) => {
                kb.catalog
                    .write(|tx| tx.advance(claim, Stage::Load, reading.pages, reading.pages))?;
                let (done, loaded) = oneshot::channel();
                self.writer.send(Ready { claim: claim.clone(), reading, _done: done })?;
                drop(counted);
                // The writer drops the sender when it is through with the document.
                let _ = loaded.await;
                return Ok(());
            }
            Some(Err(cause)) => kb.catalog.write(|tx| {
                tx.fail(claim, &cause)?;
                tx.log(Level::Error, "document", &format!("{}: {cause}", claim.name))
            })?,
        }
        bell.ring();
        Ok(())
    }

    /// `None` if the claim has lapsed, or the file has changed and been registered anew.
    async fn read(&self, claim: &Claim) -> Result<Option<Result<Reading, String>>> {
        let kb = &self.context.kb;
        if !kb.catalog.read(|tx| tx.holds(claim))? {
            return Ok(None);
        }
        let mut job = jobs::header(Kind::Extract, &self.context.advisors.advisor.name());
        job.extend(reader::request(&claim.name));
        let start = job.len();
        let read = tokio::task::block_in_place(|| {
            sources::read_into(&claim.path, &mut job)
                .map(|()| DocumentId::of(&blake3::hash(&job[start..])))
        });
        match read {
            Err(cause) => return Ok(Some(Err(cause))),
            Ok(document) if document != claim.document => {
                return self.context.register(vec![claim.path.clone()]).map(|_| None);
            }
            Ok(_) => {}
        }

        let progress = Progress::default();
        let work = async {
            let answer = self.context.submit(Lane::Extract, &job, &progress).await?;
            tokio::time::sleep(self.context.options.pace.per_document).await;
            Ok(Some(answer.and_then(|answer| decode(&answer)?)))
        };
        tokio::select! {
            reading = work => reading,
            failed = self.relay(claim, &progress) => failed.map(|()| None),
        }
    }

    /// Shows the job's progress in the catalog, until that fails.
    async fn relay(&self, claim: &Claim, progress: &Progress) -> Result<()> {
        let mut updates = progress.subscribe();
        loop {
            updates.changed().await?;
            let step = decode(&updates.borrow_and_update()).unwrap_or(Step {
                stage: Stage::Extract,
                done: 0,
                total: 0,
            });
            self.context
                .kb
                .catalog
                .write(|tx| tx.advance(claim, step.stage, step.done, step.total))?;
            tokio::time::sleep(PROGRESS_EVERY).await;
        }
    }
}
