//! Reads the lease and the queue, which with Redis can be slow or fail.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::config::Secret;
use crate::coord::Result;
use crate::coord::fitness::{self, RedisFlaw};
use crate::coord::lease::Leases;
use crate::coord::queue::{Depth, Queue};
use crate::model::activity::LeaseState;

/// A server's settings seldom change, and asking takes a connection.
const EXAMINE_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Probe {
    leases: Arc<dyn Leases>,
    redis: Option<(Secret, Queue)>,
    examined: Option<(Instant, Option<RedisFlaw>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Coordination {
    pub lease: LeaseState,
    /// None without Redis.
    pub depth: Option<Depth>,
    pub unreachable: Option<String>,
    pub unfit: Option<RedisFlaw>,
}

impl Probe {
    pub fn new(leases: Arc<dyn Leases>, redis: Option<&Secret>) -> Self {
        Self { leases, redis: redis.map(|url| (url.clone(), Queue::redis(url))), examined: None }
    }

    pub async fn read(&mut self) -> Coordination {
        let mut found = Coordination::default();
        if let Err(cause) = self.read_into(&mut found).await {
            // A server of the wrong kind fails in words that mislead.
            found.unreachable = found.unfit.is_none().then(|| cause.to_string());
            self.examined.take_if(|(_, flaw)| flaw.is_none());
        }
        found
    }

    async fn read_into(&mut self, found: &mut Coordination) -> Result<()> {
        self.examined.take_if(|(at, _)| at.elapsed() >= EXAMINE_EVERY);
        if let (Some((url, _)), None) = (&self.redis, &self.examined) {
            self.examined = Some((Instant::now(), fitness::examine(url)?));
        }
        found.unfit = self.examined.as_ref().and_then(|(_, flaw)| flaw.clone());
        found.lease = self.leases.state()?;
        if let Some((_, queue)) = &self.redis {
            found.depth = queue.depth().await?;
        }
        Ok(())
    }
}
