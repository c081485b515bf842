use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::*;
use crate::coord::PrivateRedis;

const SLOTS: Slots = Slots { extract: 2, describe: 2 };
const SHORT_LOCK: Duration = Duration::from_millis(1500);

/// Reverses its input, after a pause. It panics on `panic`.
#[derive(Default)]
struct Reverser {
    pause: Duration,
    runs: AtomicUsize,
}

impl Handler for Reverser {
    fn handle<'a>(
        &'a self,
        job: &'a [u8],
        progress: &'a JobProgress,
        _: &'a Queue,
    ) -> BoxFuture<'a, Vec<u8>> {
        Box::pin(async move {
            assert!(job != b"panic", "asked to");
            self.runs.fetch_add(1, Ordering::SeqCst);
            progress.send_replace(b"started".to_vec());
            tokio::time::sleep(self.pause).await;
            job.iter().rev().copied().collect()
        })
    }
}

async fn on_both_backends(pause: Duration, test: impl AsyncFn(&Queue, &Reverser)) {
    let folder = tempfile::tempdir().unwrap();
    let redis = PrivateRedis::start(folder.path()).expect("these tests need redis-server");
    for remote in [false, true] {
        let reverser = Arc::new(Reverser { pause, ..Reverser::default() });
        let handler: Arc<dyn Handler> = reverser.clone();
        let bull = || Queue(Backend::Bull(Arc::new(Bull::new(redis.url().clone(), SHORT_LOCK))));
        let queue = if remote { bull() } else { Queue::local(handler.clone(), SLOTS) };
        let _workers = queue.serve(&handler, SLOTS).await.unwrap();
        test(&queue, &reverser).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_of_several_chunks_comes_back_whole() {
    on_both_backends(Duration::ZERO, async |queue, _| {
        let job: Vec<u8> = (0..1_500_000_u32).map(|n| (n % 251) as u8).collect();
        let result = queue.run(JobLane::Extract, &job, &JobProgress::default()).await.unwrap();
        assert!(result.iter().rev().eq(&job));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_outlasts_its_lock_runs_once_and_reports_progress() {
    on_both_backends(SHORT_LOCK * 2, async |queue, reverser| {
        let progress = JobProgress::default();
        assert_eq!(queue.run(JobLane::Describe, b"ab", &progress).await.unwrap(), b"ba");
        assert_eq!(
            (reverser.runs.load(Ordering::SeqCst), progress.borrow().as_slice()),
            (1, &b"started"[..])
        );
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_panic_fails_one_job_and_the_next_still_runs() {
    on_both_backends(Duration::ZERO, async |queue, _| {
        let failed = queue.run(JobLane::Extract, b"panic", &JobProgress::default()).await;
        assert!(matches!(failed, Err(CoordError::Panicked(cause)) if cause == "asked to"));
        assert_eq!(
            queue.run(JobLane::Extract, b"ab", &JobProgress::default()).await.unwrap(),
            b"ba"
        );
    })
    .await;
}
