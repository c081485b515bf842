//! Extract and describe jobs: what goes on the queue, and what a worker does with it. A job carries
//! all that it needs, so a worker needs no access to the knowledgebase.

use std::sync::Arc;
use std::time::Duration;

use color_eyre::eyre::Result;
use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::Advisors;
use super::reader::Readers;
use super::wire::{decode, encode};
use crate::advisor::Advisor;
use crate::child::failpoint;
use crate::config::Config;
use crate::coord::fitness;
use crate::coord::queue::{Handler, JobLane, JobProgress, Queue, Slots, Workers};
use crate::model::description::Account;
use crate::model::snapshot::Snapshot;

/// Jobs are in a compact encoding with no field names, and their answers depend on the reader, so
/// only a build of the same source may do them.
const FORMAT: &str = concat!(env!("STRATA_SOURCE"), " (Strata ", env!("CARGO_PKG_VERSION"), ")");
/// Describe jobs mostly wait on an advisor, so their slots do not follow the cores.
const DESCRIBE_SLOTS: usize = 8;
/// The families that an advisor is shown at once. More would save few tokens, and take long to answer.
pub const FAMILIES_PER_CALL: usize = 20;
/// The calls that one describe job has, all of them in flight unless it fans out.
pub const CALLS_PER_JOB: usize = 4;
/// A subtask that no slot has started by then is stolen back: the slots may all be orchestrators.
const START_DEADLINE: Duration = Duration::from_secs(1);

/// Precedes every job's body. The first two fields must stay as they are in every release.
#[derive(Serialize, Deserialize)]
struct JobHeader<'a> {
    format: &'a str,
    advisor: &'a str,
    kind: JobKind,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum JobKind {
    /// A reader's request, answered with a `Result<Read, String>`.
    Extract,
    /// A [`DescribeJob`], answered with a [`DescribeResult`] for each snapshot.
    Describe,
}

/// Novel families.
#[derive(Serialize, Deserialize)]
pub struct DescribeJob {
    pub snapshots: Vec<Snapshot>,
    /// Subtasks on the queue at once; 0 keeps the calls inside this job.
    pub fanout: usize,
}

pub type DescribeResult = Result<Account, String>;

/// The last byte of every answer says what comes before it.
const ANSWERED: u8 = 0;
const REFUSED: u8 = 1;

/// The start of a job. Its body follows.
pub fn header(kind: JobKind, advisor: &str) -> Vec<u8> {
    encode(&JobHeader { format: FORMAT, advisor, kind })
}

/// The answer's body, or why the worker refused the job.
pub fn open(mut answer: Vec<u8>) -> Result<Vec<u8>, String> {
    match answer.pop() {
        Some(ANSWERED) => Ok(answer),
        _ => Err(String::from_utf8_lossy(&answer).into_owned()),
    }
}

/// Does jobs, for this process's own queue or for anyone's on Redis.
pub struct Worker {
    advisor: Arc<dyn Advisor>,
    readers: Readers,
    /// How long a subtask may take once it has started.
    finish_deadline: Duration,
}

impl Worker {
    pub(super) fn new(config: &Config, advisors: &Advisors) -> Arc<Self> {
        Arc::new(Self {
            advisor: Arc::clone(&advisors.advisor),
            readers: Readers::new(config.page_timeout),
            finish_deadline: config.llm.as_ref().map_or(config.page_timeout, |llm| llm.timeout),
        })
    }

    /// Serves every knowledgebase on a Redis, until the result is closed or dropped.
    pub async fn serve(
        config: &Config,
        url: &crate::config::Secret,
        workers: usize,
    ) -> Result<Workers> {
        fitness::require(url)?;
        let handler: Arc<dyn Handler> = Self::new(config, &Advisors::new(config, None)?);
        Ok(Queue::redis(url).serve(&handler, slots(workers)).await?)
    }

    pub(super) fn readers(&self) -> &Readers {
        &self.readers
    }

    pub(super) async fn close(&self) {
        self.readers.close().await;
    }

    async fn answer(
        &self,
        job: &[u8],
        progress: &JobProgress,
        queue: &Queue,
    ) -> Result<Vec<u8>, String> {
        let (format, advisor): (&str, &str) = postcard::from_bytes(job).unwrap_or_default();
        let mine = self.advisor.name();
        if (format, advisor) != (FORMAT, &mine) {
            return Err(format!(
                "the job is in format {format} for {advisor}, and the worker has format {FORMAT} and {mine}"
            ));
        }
        let (JobHeader { kind, .. }, body) =
            postcard::take_from_bytes(job).map_err(|cause| cause.to_string())?;
        progress.send_replace(Vec::new());
        failpoint::reach("job", "");
        Ok(match kind {
            JobKind::Extract => {
                self.readers.answer(body, |step| drop(progress.send_replace(step))).await
            }
            JobKind::Describe => encode(&self.describe(decode(body)?, queue).await),
        })
    }

    async fn describe(
        &self,
        DescribeJob { snapshots, fanout }: DescribeJob,
        queue: &Queue,
    ) -> Vec<DescribeResult> {
        let calls =
            snapshots.chunks(FAMILIES_PER_CALL).map(|some| self.describe_some(some, fanout, queue));
        let calls: Vec<_> = calls.collect();
        stream::iter(calls).buffered(if fanout > 0 { fanout } else { CALLS_PER_JOB }).concat().await
    }

    async fn describe_some(
        &self,
        snapshots: &[Snapshot],
        fanout: usize,
        queue: &Queue,
    ) -> Vec<DescribeResult> {
        if fanout > 0
            && let Some(described) = self.delegate(snapshots, queue).await
        {
            return described;
        }
        match self.advisor.describe(snapshots).await {
            Ok(accounts) => accounts.into_iter().map(Ok).collect(),
            Err(cause) => vec![Err(cause.to_string()); snapshots.len()],
        }
    }

    /// Offers one call to the queue. `None` means that this job should make it after all.
    async fn delegate(&self, snapshots: &[Snapshot], queue: &Queue) -> Option<Vec<DescribeResult>> {
        let mut job = header(JobKind::Describe, &self.advisor.name());
        job.extend(encode(&DescribeJob { snapshots: snapshots.to_vec(), fanout: 0 }));
        let progress = JobProgress::default();
        let mut started = progress.subscribe();
        let overdue = async {
            if tokio::time::timeout(START_DEADLINE, started.changed()).await.is_ok() {
                tokio::time::sleep(self.finish_deadline).await;
            }
        };
        tokio::select! {
            answer = queue.run(JobLane::Describe, &job, &progress) => decode(&open(answer.ok()?).ok()?).ok(),
            () = overdue => None,
        }
    }
}

pub(super) fn slots(workers: usize) -> Slots {
    Slots { extract: workers, describe: DESCRIBE_SLOTS }
}

impl Handler for Worker {
    fn handle<'a>(
        &'a self,
        job: &'a [u8],
        progress: &'a JobProgress,
        queue: &'a Queue,
    ) -> BoxFuture<'a, Vec<u8>> {
        Box::pin(async move {
            let (mut answer, verdict) = match self.answer(job, progress, queue).await {
                Ok(answer) => (answer, ANSWERED),
                Err(reason) => {
                    tracing::warn!(reason, "refused a job");
                    (reason.into_bytes(), REFUSED)
                }
            };
            answer.push(verdict);
            answer
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::advisor::Rules;
    use crate::model::fixtures::family;

    #[tokio::test]
    async fn twenty_one_jobs_that_fan_out_on_eight_slots_do_not_livelock() {
        let (advisor, time) = (Arc::new(Rules::default()), Duration::from_secs(600));
        let worker = Worker { advisor, readers: Readers::new(time), finish_deadline: time };
        let (queue, progress) = (Queue::local(Arc::new(worker), slots(1)), JobProgress::default());
        let snapshot = Snapshot { family: family(&[("pay", "1")]), ..Snapshot::default() };
        let mut job = header(JobKind::Describe, Rules::NAME);
        job.extend(encode(&DescribeJob {
            snapshots: vec![snapshot; FAMILIES_PER_CALL + 1],
            fanout: 4,
        }));
        let jobs = (0..21).map(|_| queue.run(JobLane::Describe, &job, &progress));
        for answer in futures_util::future::join_all(jobs).await {
            let described: Vec<DescribeResult> = decode(&open(answer.unwrap()).unwrap()).unwrap();
            assert_eq!(described.iter().flatten().count(), FAMILIES_PER_CALL + 1);
        }
    }

    #[tokio::test]
    async fn a_job_from_another_build_of_the_same_release_is_refused() {
        let (advisor, time) = (Arc::new(Rules::default()), Duration::ZERO);
        let worker =
            Arc::new(Worker { advisor, readers: Readers::new(time), finish_deadline: time });
        let queue = Queue::local(worker.clone(), slots(1));
        let answer = async |format: &str| {
            let mut job =
                encode(&JobHeader { format, advisor: Rules::NAME, kind: JobKind::Describe });
            job.extend(encode(&DescribeJob { snapshots: Vec::new(), fanout: 0 }));
            worker.answer(&job, &JobProgress::default(), &queue).await
        };
        assert!(answer(FORMAT).await.is_ok());
        let other = FORMAT.replace(env!("STRATA_SOURCE"), "0123456789ab");
        assert!(answer(&other).await.unwrap_err().contains("the job is in format 0123456789ab"));
    }
}
