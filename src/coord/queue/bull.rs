//! Jobs on BullMQ.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bullmq::options::{RedisConnectionOptions, TlsCerts};
use bullmq::types::RemoveOnFinish;
use bullmq::{Job, JobOptions, JobState, QueueOptions, WorkerOptions};
use redis::IntoConnectionInfo;
use tokio::sync::{OnceCell, Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::parcel::{Parcel, Status};
use super::{Handler, JobLane, JobProgress, Queue, Slots};
use crate::config::Secret;
use crate::coord::tls::trusted_roots;
use crate::coord::{CoordError, Result};

/// A running job renews its lock. With the check below, a dead worker's jobs move on in 10 s.
pub const JOB_LOCK: Duration = Duration::from_secs(6);
const STALLED_CHECKS_PER_LOCK: u32 = 3;
/// No job can kill its worker, since readers run in children, so redelivery needs no real limit.
const MAX_REDELIVERIES: u32 = 1000;
const CONNECT_LIMIT: Duration = Duration::from_secs(5);
/// The most input that one process has in Redis at once, in KiB. A larger job goes alone.
const KIB_IN_FLIGHT: u32 = 128 * 1024;
const FIRST_POLL: Duration = Duration::from_millis(5);
const SLOWEST_POLL: Duration = Duration::from_millis(200);
/// How often a waiting submitter extends its keys and checks that BullMQ still has the job.
const CHECK_EVERY: Duration = Duration::from_secs(5);

pub struct Bull {
    url: Secret,
    job_lock: Duration,
    queues: [OnceCell<bullmq::Queue>; 2],
    in_flight: Semaphore,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Depth {
    pub workers: usize,
    /// Workers on the server's other databases, which take none of these jobs.
    pub elsewhere: usize,
    pub waiting: usize,
    pub active: usize,
}

/// Running workers. Dropping them abandons their jobs, which are then redelivered.
#[derive(Default)]
pub struct Workers {
    workers: Vec<Arc<bullmq::Worker>>,
    _event_readers: JoinSet<()>,
}

impl Workers {
    /// Takes no more jobs, and gives the running ones `grace` to finish.
    pub async fn close(self, grace: Duration) {
        let closing = self.workers.iter().map(|worker| worker.close(grace.as_millis() as u64));
        futures_util::future::join_all(closing).await;
    }
}

/// The one place that builds BullMQ clients, so that their time-outs cannot disagree.
struct Clients<'a> {
    bull: &'a Bull,
    lane: JobLane,
}

impl Clients<'_> {
    async fn queue(&self) -> Result<bullmq::Queue> {
        let done = Some(RemoveOnFinish::Bool(true));
        let default_job_options = JobOptions {
            remove_on_complete: done.clone(),
            remove_on_fail: done,
            ..JobOptions::default()
        };
        let options = QueueOptions {
            connection: self.connection(),
            default_job_options,
            ..QueueOptions::default()
        };
        self.connect(bullmq::Queue::with_options(self.name(), options)).await
    }

    async fn worker(
        &self,
        concurrency: usize,
        processor: impl bullmq::IntoProcessor,
    ) -> Result<bullmq::Worker> {
        let options = WorkerOptions {
            connection: self.connection(),
            concurrency,
            lock_duration: self.bull.job_lock.as_millis() as u64,
            stalled_interval: (self.bull.job_lock / STALLED_CHECKS_PER_LOCK).as_millis() as u64,
            max_stalled_count: MAX_REDELIVERIES,
            run_retry_delay: 1000,
            ..WorkerOptions::default()
        };
        self.connect(bullmq::Worker::with_options(self.name(), processor, options)).await
    }

    fn name(&self) -> &'static str {
        match self.lane {
            JobLane::Extract => "strata-extract",
            // Workers of every release listen on this name.
            JobLane::Describe => "strata-think",
        }
    }

    fn connection(&self) -> RedisConnectionOptions {
        RedisConnectionOptions {
            url: self.bull.url.expose().to_owned(),
            tls_certs: trusted_roots(&self.bull.url)
                .map(|roots| TlsCerts { root_cert: Some(roots), ..TlsCerts::default() }),
            ..RedisConnectionOptions::default()
        }
    }

    async fn connect<T>(&self, connecting: impl Future<Output = bullmq::Result<T>>) -> Result<T> {
        let url = &self.bull.url;
        timeout(CONNECT_LIMIT, connecting)
            .await
            .map_err(|_| CoordError::redis(url)("no connection"))?
            .map_err(CoordError::redis(url))
    }
}

impl Bull {
    pub fn new(url: Secret, job_lock: Duration) -> Self {
        Self {
            url,
            job_lock,
            queues: Default::default(),
            in_flight: Semaphore::new(KIB_IN_FLIGHT as usize),
        }
    }

    async fn queue(&self, lane: JobLane) -> Result<&bullmq::Queue> {
        self.queues[lane as usize]
            .get_or_try_init(|| async { Clients { bull: self, lane }.queue().await })
            .await
    }

    pub async fn run(&self, lane: JobLane, job: &[u8], progress: &JobProgress) -> Result<Vec<u8>> {
        let size = (job.len() / 1024).min(KIB_IN_FLIGHT as usize) as u32;
        let _room = self.in_flight.acquire_many(size).await.map_err(|_| CoordError::Lost)?;
        let queue = self.queue(lane).await?;
        let id = format!("j{:032x}", fastrand::u128(..));
        let parcel = Withdrawn(Parcel::new(queue.connection(), &id));
        let submit = async {
            parcel.0.put_input(job).await?;
            queue.add("job", ()).job_id(&id).await?;
            await_result(queue, &id, &parcel.0, progress).await
        };
        submit.await.map_err(CoordError::redis(&self.url))?
    }

    pub async fn serve(
        &self,
        queue: &Queue,
        handler: &Arc<dyn Handler>,
        slots: Slots,
    ) -> Result<Workers> {
        let (mut workers, mut event_readers) = (Vec::new(), JoinSet::new());
        for (lane, concurrency) in
            [(JobLane::Extract, slots.extract), (JobLane::Describe, slots.describe)]
        {
            let redis = self.queue(lane).await?.connection().clone();
            let (queue, handler) = (queue.clone(), Arc::clone(handler));
            let processor = move |job: Job, _| {
                work(Parcel::new(&redis, job.id()), queue.clone(), Arc::clone(&handler))
            };
            let worker =
                Arc::new(Clients { bull: self, lane }.worker(concurrency, processor).await?);
            // Its events queue up without limit unless they are read.
            let source = Arc::clone(&worker);
            event_readers.spawn(async move { while source.next_event().await.is_some() {} });
            workers.push(worker);
        }
        Ok(Workers { workers, _event_readers: event_readers })
    }

    pub async fn depth(&self) -> Result<Depth> {
        let server =
            self.url.expose().into_connection_info().map_err(CoordError::redis(&self.url))?;
        let (mut depth, database) = (Depth::default(), server.redis_settings().db().to_string());
        for lane in [JobLane::Extract, JobLane::Describe] {
            let queue = self.queue(lane).await?;
            let counts = queue.get_job_counts().await.map_err(CoordError::redis(&self.url))?;
            depth.waiting += counts.waiting as usize;
            depth.active += counts.active as usize;
            // A managed Redis may forbid listing clients.
            let workers = queue.get_workers().await.unwrap_or_default();
            let here = workers.iter().filter(|worker| worker.get("db") == Some(&database)).count();
            depth.workers = depth.workers.max(here);
            depth.elsewhere = depth.elsewhere.max(workers.len() - here);
        }
        Ok(depth)
    }
}

async fn await_result(
    queue: &bullmq::Queue,
    id: &str,
    parcel: &Parcel,
    progress: &JobProgress,
) -> bullmq::Result<Result<Vec<u8>>> {
    let (mut pause, mut checked, mut forgotten) = (FIRST_POLL, Instant::now(), false);
    loop {
        sleep(pause).await;
        pause = (pause * 3 / 2).min(SLOWEST_POLL);
        match parcel.status().await? {
            Status::Done => return Ok(parcel.result().await?.ok_or(CoordError::Lost)),
            Status::Panicked(cause) => return Ok(Err(CoordError::Panicked(cause))),
            Status::Open { progress: Some(latest) } if !forgotten => {
                drop(progress.send_replace(latest))
            }
            Status::Open { progress: None } if !forgotten => {}
            Status::Open { .. } | Status::Gone => return Ok(Err(CoordError::Lost)),
        }
        if checked.elapsed() >= CHECK_EVERY {
            parcel.keep_alive().await?;
            // It may have just finished, so the parcel gets one more look.
            forgotten = queue.get_job_state(id).await? == JobState::Unknown;
            checked = Instant::now();
        }
    }
}

/// Runs one delivery of a job, unless the job has been withdrawn or answered.
async fn work(
    parcel: Parcel,
    queue: Queue,
    handler: Arc<dyn Handler>,
) -> bullmq::Result<serde_json::Value> {
    if let (Status::Open { .. }, Some(input)) = (parcel.status().await?, parcel.input().await?) {
        let (progress, mut updates) = watch::channel(Vec::new());
        let relay = async {
            while updates.changed().await.is_ok() {
                let latest = updates.borrow_and_update().clone();
                // Progress is a courtesy; the job goes on without it.
                let _ = parcel.put_progress(&latest).await;
                sleep(SLOWEST_POLL).await;
            }
            std::future::pending().await
        };
        let result = tokio::select! {
            result = queue.handle(handler.as_ref(), &input, &progress) => result,
            never = relay => never,
        };
        parcel.put_result(result).await?;
    }
    Ok(serde_json::Value::Null)
}

/// Deletes a parcel when its submitter is done with it, or has stopped waiting.
struct Withdrawn(Parcel);

impl Drop for Withdrawn {
    fn drop(&mut self) {
        let parcel = self.0.clone();
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            // If this fails, the keys expire.
            runtime.spawn(async move { parcel.delete().await });
        }
    }
}
