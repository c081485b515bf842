//! Keeps the bytes of this process's claimed documents, takes them through extract and tidy, and
//! hands them to the writer.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use color_eyre::eyre::Result;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::task::{JoinSet, block_in_place};

use super::jobs::{self, JobKind};
use super::reader::{Irregular, ReadAnswer, ReadRequest, ReadTask};
use super::reread::{self, Compared};
use super::shared::Shared;
use super::wire::{decode, encode};
use super::write_hold::Ready;
use super::{originals, sources};
use crate::advisor::Rules;
use crate::coord::queue::{JobLane, JobProgress};
use crate::model::activity::Severity;
use crate::model::ids::DocumentId;
use crate::model::listing::{DocumentProgress, Stage};
use crate::store::catalog::{Claim, Generation, NewReading, Original, Pieces};
use crate::store::files;

/// The most documents between the queue and the warehouse. It also bounds a batch.
const IN_FLIGHT: usize = 1024;
/// The most of their files' size, in KiB. A larger file goes alone.
const KIB_IN_FLIGHT: u32 = 96 * 1024;
/// Jobs offered at once to remote workers, whose number is not known here.
const REMOTE_JOBS: usize = 32;
/// The catalog hears of a document's progress at most this often.
const PROGRESS_EVERY: Duration = Duration::from_millis(150);

struct Intake {
    shared: Arc<Shared>,
    writer: mpsc::UnboundedSender<Ready>,
    reading: Semaphore,
    memory: Semaphore,
}

/// What became of a claim before the writer.
enum ClaimOutcome {
    Read(Box<NewReading>),
    /// There is nothing to load: the claim has lapsed, or the document came out as it is stored.
    Done,
    Failed(String),
    /// Its bytes could not be kept, which is no fault of the document's.
    Unkept(std::io::Error),
}

pub async fn run(shared: Arc<Shared>, writer: mpsc::UnboundedSender<Ready>) -> Result<()> {
    let remote = shared.kb.config.redis_url.is_some();
    let reading =
        Semaphore::new(if remote { REMOTE_JOBS.max(shared.workers) } else { shared.workers });
    let intake = Arc::new(Intake {
        shared,
        writer,
        reading,
        memory: Semaphore::new(KIB_IN_FLIGHT as usize),
    });
    let (kb, mut changes) = (&intake.shared.kb, intake.shared.notifier.listen());
    let (mut tasks, mut started) = (JoinSet::<Result<Generation>>::new(), HashSet::new());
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
        changes.wait().await;
    }
}

impl Intake {
    /// Returns once the document is loaded or has failed, or its claim has lapsed.
    async fn take_in(&self, claim: &Claim) -> Result<()> {
        let Shared { kb, notifier, reading, .. } = &*self.shared;
        let size = self.size(claim) / 1024;
        let _memory = self.memory.acquire_many(size.min(KIB_IN_FLIGHT.into()) as u32).await?;
        let counted = reading.enter();
        let outcome = {
            let _turn = self.reading.acquire().await?;
            self.shared
                .until(|tx| Ok(claim.correcting || tx.counters()?.paused_at.is_none()))
                .await?;
            self.read(claim).await?
        };
        let (cause, retry) = match outcome {
            ClaimOutcome::Read(new) => {
                let pages = new.reading.pages;
                kb.catalog.write(|tx| {
                    tx.advance(claim, DocumentProgress::pages(Stage::Load, pages, pages))
                })?;
                let (done, loaded) = oneshot::channel();
                self.writer.send(Ready { claim: claim.clone(), new: *new, _done: done })?;
                drop(counted);
                // The writer drops the sender when it is through with the document.
                let _ = loaded.await;
                return Ok(());
            }
            ClaimOutcome::Done => (None, false),
            ClaimOutcome::Failed(cause) => (Some(cause), false),
            ClaimOutcome::Unkept(cause) => (
                Some(format!(
                    "it cannot be kept in the knowledgebase ({cause}); it loads once it can be"
                )),
                true,
            ),
        };
        kb.catalog.write(|tx| {
            cause.iter().try_for_each(|cause| tx.fail(claim, cause, retry))?;
            originals::release(kb, tx, &claim.document)
        })?;
        notifier.notify();
        Ok(())
    }

    async fn read(&self, claim: &Claim) -> Result<ClaimOutcome> {
        let kb = &self.shared.kb;
        if !kb.catalog.read(|tx| tx.holds(claim))? {
            return Ok(ClaimOutcome::Done);
        }
        if let Some(outcome) = self.stream(claim).await? {
            return Ok(outcome);
        }
        let mut job = jobs::header(JobKind::Extract, &self.shared.advisors.advisor.name());
        if let Some(outcome) = block_in_place(|| self.append_request(claim, &mut job))? {
            return Ok(outcome);
        }

        let progress = JobProgress::default();
        let work = async {
            let answer = self.shared.submit(JobLane::Extract, &job, &progress).await?;
            let pause = self.shared.pace.borrow().per_document;
            tokio::time::sleep(pause).await;
            color_eyre::eyre::Ok(
                answer.and_then(|answer| decode::<Result<ReadAnswer, String>>(&answer)?),
            )
        };
        let read = tokio::select! {
            read = work => read?,
            failed = self.relay(claim, &progress) => return failed.map(|()| ClaimOutcome::Done),
        };
        drop(job);
        let ReadAnswer { reading, source_map } = match read {
            Ok(read) => read,
            Err(cause) => return Ok(ClaimOutcome::Failed(cause)),
        };
        block_in_place(|| {
            let pieces =
                source_map.map(|(map, grids)| Pieces::of(&map, &grids)).unwrap_or_default();
            let new = NewReading::new(reading, pieces, Rules::measures);
            Ok(match reread::compare(&self.shared, claim, &new)? {
                Compared::First => ClaimOutcome::Read(new.into()),
                Compared::Differs(succession) => {
                    ClaimOutcome::Read(new.succeeding(succession).into())
                }
                Compared::Same => ClaimOutcome::Done,
                Compared::Worse(cause) => ClaimOutcome::Failed(cause.to_owned()),
            })
        })
    }

    /// None if the document has to be read whole, which also meets any trouble with it and names that.
    async fn stream(&self, claim: &Claim) -> Result<Option<ClaimOutcome>> {
        let (Shared { kb, worker, packs, .. }, id) = (&*self.shared, &claim.document);
        let keep = || {
            let keep_from_path = || sources::open(&claim.path).map(|file| kb.kept.keep(id, file));
            kb.kept.check(id).is_ok() || matches!(keep_from_path(), Ok(Ok(true)))
        };
        // To say how it differs from a stored reading takes both in memory.
        let is_new = || kb.catalog.read(|tx| Ok(tx.readings_of(id)?.is_empty()));
        if !(originals::is_long(self.size(claim)) && is_new()? && block_in_place(keep)) {
            return Ok(None);
        }
        let (name, corrections) =
            (claim.name.clone(), kb.catalog.read(|tx| tx.corrections_for(id))?);
        let request =
            ReadRequest { name, corrections, ..ReadRequest::new(ReadTask::Tables, packs.clone()) };
        let progress = JobProgress::default();
        let on_progress = |step| drop(progress.send_replace(step));
        let streamed = tokio::select! {
            streamed = originals::stream(kb, worker.readers(), id, request, on_progress) => streamed,
            failed = self.relay(claim, &progress) => return failed.map(|()| Some(ClaimOutcome::Done)),
        };
        Ok(match streamed {
            Ok(Ok((reading, spool))) => {
                let new = NewReading::new(reading, Pieces::default(), Rules::measures);
                Some(ClaimOutcome::Read(new.spooled_in(spool).into()))
            }
            Ok(Err(Irregular::Text)) => None,
            Ok(Err(why)) => {
                kb.log(
                    Severity::Info,
                    "document",
                    &format!("{} is read whole, since {why}", claim.name),
                )?;
                None
            }
            Err(cause) => Some(ClaimOutcome::Failed(cause)),
        })
    }

    fn size(&self, claim: &Claim) -> u64 {
        files::size(&self.shared.kb.kept.file(&claim.document)).max(files::size(&claim.path))
    }

    /// Appends what a reader is to do and what with, or else says how the claim ends. A correction
    /// starts from the stored extraction where it can, which spares a PDF its pages and a scan its OCR.
    fn append_request(&self, claim: &Claim, job: &mut Vec<u8>) -> Result<Option<ClaimOutcome>> {
        let (id, mut request) =
            (&claim.document, ReadRequest::new(ReadTask::Tables, self.shared.packs.clone()));
        let (stored, extraction) = self.shared.kb.catalog.read(|tx| {
            request.corrections = tx.corrections_for(id)?;
            let before = if claim.correcting { tx.readings_of(id)?.pop() } else { None };
            let extraction =
                before.map(|before| originals::extraction(tx, &before, &request)).transpose()?;
            Ok((tx.original(id)?, extraction.flatten()))
        })?;
        if let Some(extraction) = extraction {
            job.extend(request.with_extraction(&extraction));
            return Ok(None);
        }
        if stored.is_none() {
            request.name.clone_from(&claim.name);
        }
        job.extend(encode(&request));
        self.fetch(claim, stored.as_ref(), job)
    }

    /// Appends the document's bytes to `job`, and has them kept. Otherwise says how the claim ends.
    fn fetch(
        &self,
        claim: &Claim,
        stored: Option<&Original>,
        job: &mut Vec<u8>,
    ) -> Result<Option<ClaimOutcome>> {
        let (kb, id, start) = (&self.shared.kb, &claim.document, job.len());
        if kb.kept.read_into(id, job).is_ok() {
            return Ok(None);
        }
        let read = match stored {
            Some(stored) => originals::read_into(kb, stored, job),
            None => sources::read_into(&claim.path, job),
        };
        if let Err(cause) = read {
            return Ok(Some(ClaimOutcome::Failed(cause)));
        }
        if DocumentId::of(&blake3::hash(&job[start..])) != *id {
            return self
                .shared
                .register(vec![claim.path.clone()])
                .map(|_| Some(ClaimOutcome::Done));
        }
        Ok(kb.kept.keep(id, &job[start..]).err().map(ClaimOutcome::Unkept))
    }

    /// Shows the job's progress in the catalog, until that fails.
    async fn relay(&self, claim: &Claim, progress: &JobProgress) -> Result<()> {
        let mut updates = progress.subscribe();
        loop {
            updates.changed().await?;
            let step = decode(&updates.borrow_and_update());
            let step = step.unwrap_or(DocumentProgress::pages(Stage::Extract, 0, 0));
            self.shared.kb.catalog.write(|tx| tx.advance(claim, step))?;
            tokio::time::sleep(PROGRESS_EVERY).await;
        }
    }
}
