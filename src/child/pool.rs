//! Reuses children, since starting one costs more than reading a small file.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Child, ChildError};

/// An idle child keeps the memory of its largest job, so it is not kept for long.
const IDLE_LIMIT: Duration = Duration::from_secs(10);

/// It has as many children as it has had callers at once.
#[derive(Clone, Debug)]
pub struct Pool {
    role: &'static str,
    idle: Arc<Mutex<Vec<(Child, Instant)>>>,
}

impl Pool {
    pub fn new(role: &'static str) -> Self {
        Self { role, idle: Arc::default() }
    }

    /// A child's death may have been bad luck, so the request gets one more try in a fresh child.
    pub async fn call(
        &self,
        request: &[u8],
        patience: Duration,
        mut on_progress: impl FnMut(Vec<u8>),
    ) -> Result<Vec<u8>, ChildError> {
        let idle = self.idle().pop();
        let mut child = idle.map_or_else(|| Child::spawn(self.role), |(child, _)| Ok(child))?;
        let result = match child.call(request, patience, &mut on_progress).await {
            Ok(result) => result,
            Err(cause) => {
                tracing::warn!(role = self.role, %cause, "a child failed; trying once more");
                child = Child::spawn(self.role)?;
                child.call(request, patience, &mut on_progress).await?
            }
        };
        self.idle().push((child, Instant::now()));
        let pool = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(IDLE_LIMIT).await;
            pool.close_idle(IDLE_LIMIT).await;
        });
        Ok(result)
    }

    pub async fn close(&self) {
        self.close_idle(Duration::ZERO).await;
    }

    async fn close_idle(&self, at_least: Duration) {
        let expired: Vec<_> =
            self.idle().extract_if(.., |(_, since)| since.elapsed() >= at_least).collect();
        futures_util::future::join_all(expired.into_iter().map(|(child, _)| child.close())).await;
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Child, Instant)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
