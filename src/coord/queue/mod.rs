//! A queue of opaque jobs. Submitting a job and awaiting its result is one call, and dropping that
//! call withdraws the job. Nothing here is the record: a job may be lost, or run twice.

mod bull;
mod parcel;
#[cfg(test)]
mod tests;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::{Semaphore, watch};

use self::bull::Bull;
pub use self::bull::{Depth, Workers};
use super::{CoordError, Result};
use crate::config::Secret;

/// The latest that a running job has said of itself.
pub type JobProgress = watch::Sender<Vec<u8>>;

/// Lanes have separate slots, so that jobs which wait on an advisor do not keep cores idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobLane {
    Extract,
    Describe,
}

/// How many jobs of each lane a process runs at once.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    pub extract: usize,
    pub describe: usize,
}

pub trait Handler: Send + Sync + 'static {
    /// `queue` is where the job may put subtasks.
    fn handle<'a>(
        &'a self,
        job: &'a [u8],
        progress: &'a JobProgress,
        queue: &'a Queue,
    ) -> BoxFuture<'a, Vec<u8>>;
}

#[derive(Clone)]
pub struct Queue(Backend);

#[derive(Clone)]
enum Backend {
    Local { handler: Arc<dyn Handler>, slots: Arc<[Semaphore; 2]> },
    Bull(Arc<Bull>),
}

impl Queue {
    /// Jobs run on this process's runtime.
    pub fn local(handler: Arc<dyn Handler>, slots: Slots) -> Self {
        Self(Backend::Local {
            handler,
            slots: Arc::new([slots.extract, slots.describe].map(Semaphore::new)),
        })
    }

    /// Jobs run on whichever process [serves](Self::serve) this Redis. It connects on first use.
    pub fn redis(url: &Secret) -> Self {
        Self(Backend::Bull(Arc::new(Bull::new(url.clone(), bull::JOB_LOCK))))
    }

    pub async fn run(&self, lane: JobLane, job: &[u8], progress: &JobProgress) -> Result<Vec<u8>> {
        match &self.0 {
            Backend::Bull(bull) => bull.run(lane, job, progress).await,
            Backend::Local { handler, slots } => {
                let _slot = slots[lane as usize].acquire().await.map_err(|_| CoordError::Lost)?;
                self.handle(handler.as_ref(), job, progress).await.map_err(CoordError::Panicked)
            }
        }
    }

    /// Takes jobs from Redis until the result is dropped. A local queue needs no workers.
    pub async fn serve(&self, handler: &Arc<dyn Handler>, slots: Slots) -> Result<Workers> {
        match &self.0 {
            Backend::Bull(bull) => bull.serve(self, handler, slots).await,
            Backend::Local { .. } => Ok(Workers::default()),
        }
    }

    /// `None` for a local queue, whose depth the catalog shows.
    pub async fn depth(&self) -> Result<Option<Depth>> {
        match &self.0 {
            Backend::Bull(bull) => bull.depth().await.map(Some),
            Backend::Local { .. } => Ok(None),
        }
    }

    /// A panic fails the one job. Under BullMQ it would otherwise stay active for ever.
    async fn handle(
        &self,
        handler: &dyn Handler,
        job: &[u8],
        progress: &JobProgress,
    ) -> Result<Vec<u8>, String> {
        AssertUnwindSafe(async { handler.handle(job, progress, self).await })
            .catch_unwind()
            .await
            .map_err(|panic| {
                let text = panic
                    .downcast_ref::<&str>()
                    .copied()
                    .or_else(|| panic.downcast_ref::<String>().map(String::as_str));
                text.unwrap_or("a panic").to_owned()
            })
    }
}
