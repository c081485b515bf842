//! The lease, its heartbeat, the rerun flag and the debounce.

mod local;
mod redis;
#[cfg(test)]
mod tests;

use std::fmt::Debug;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use self::local::LocalLeases;
use self::redis::RedisLeases;
use super::Result;
use crate::config::Secret;
use crate::model::activity::{LeaseHolder, LeaseState};
use crate::store::catalog::Catalog;
use crate::store::presence;

/// Marks a lease as Strata's. Any other is respected until it expires.
const TOKEN_PREFIX: &str = "strata:";
/// Heartbeats per heartbeat lifetime, so that several can be late or lost.
const BEATS: u32 = 5;

/// Every operation is atomic, and one given a token does nothing unless that token holds the lease.
pub trait Leases: Debug + Send + Sync {
    /// Takes the lease if it is free, or its Strata holder has no heartbeat. That clears the rerun
    /// flag and the debounce, as the round will cover them. Otherwise it sets the rerun flag.
    fn acquire(&self, token: &str) -> Result<bool>;

    /// Renews the heartbeat and, if asked, the lease's own lifetime.
    fn renew(&self, token: &str, lease_too: bool) -> Result<bool>;

    /// Returns whether the rerun flag was set, in which case it is cleared and the debounce started.
    fn release(&self, token: &str) -> Result<bool>;

    /// Starts the debounce, unless it is running.
    fn debounce(&self) -> Result<()>;

    fn state(&self) -> Result<LeaseState>;

    fn lifetimes(&self) -> Lifetimes;
}

#[derive(Clone, Copy, Debug)]
pub struct Lifetimes {
    pub lease: Duration,
    pub heartbeat: Duration,
    pub debounce: Duration,
}

impl Default for Lifetimes {
    fn default() -> Self {
        Self {
            lease: Duration::from_secs(7200),
            heartbeat: Duration::from_secs(10),
            debounce: Duration::from_secs(30),
        }
    }
}

/// The backend for one knowledgebase. It does not connect until it is used.
pub fn open(
    redis_url: Option<&Secret>,
    catalog: &Arc<Catalog>,
    lifetimes: Lifetimes,
) -> Result<Arc<dyn Leases>> {
    let keys = Keys::new(&catalog.key_name()?);
    Ok(match redis_url {
        Some(url) => Arc::new(RedisLeases::new(url.clone(), keys, lifetimes)),
        None => Arc::new(LocalLeases { catalog: Arc::clone(catalog), keys, lifetimes }),
    })
}

#[derive(Debug)]
struct Keys {
    lease: String,
    heartbeat: String,
    rerun: String,
    debounce: String,
}

impl Keys {
    fn new(kb: &str) -> Self {
        let key = |name| format!("strata_match_{name}:{kb}");
        Self {
            lease: key("running"),
            heartbeat: key("heartbeat"),
            rerun: key("rerun"),
            debounce: key("debounce"),
        }
    }
}

/// The presence token of the Strata process that wrote a lease.
pub fn process_of(token: &str) -> Option<&str> {
    token.strip_prefix(TOKEN_PREFIX)?.split(':').next()
}

fn holder(token: String, ttl: Option<Duration>, heartbeat: bool) -> LeaseHolder {
    let pid = process_of(&token).and_then(presence::pid_of);
    LeaseHolder { token, pid, ttl, heartbeat }
}

/// The right to run a round. Its heartbeat has a thread of its own, so a busy round keeps it.
#[derive(Debug)]
pub struct Lease {
    backend: Arc<dyn Leases>,
    token: String,
    heart: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Lease {
    /// `None` means that a round is running, and the rerun flag is now set.
    pub fn acquire(backend: &Arc<dyn Leases>, process: &str) -> Result<Option<Self>> {
        let token = format!("{TOKEN_PREFIX}{process}:{:08x}", fastrand::u32(..));
        if !backend.acquire(&token)? {
            return Ok(None);
        }
        let (stop, stopped) = mpsc::channel();
        let (beating, beat) = (Arc::clone(backend), token.clone());
        let thread = std::thread::spawn(move || {
            let pause = beating.lifetimes().heartbeat / BEATS;
            // An unreachable backend may come back; a lost lease does not.
            while stopped.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout)
                && beating.renew(&beat, false).unwrap_or(true)
            {}
        });
        Ok(Some(Self { backend: Arc::clone(backend), token, heart: Some((stop, thread)) }))
    }

    /// Returns false if the lease has been lost.
    pub fn renew(&self) -> Result<bool> {
        self.backend.renew(&self.token, true)
    }

    /// Returns whether a trailing round is owed.
    pub fn release(mut self) -> Result<bool> {
        self.let_go()
    }

    fn let_go(&mut self) -> Result<bool> {
        let Some((stop, thread)) = self.heart.take() else { return Ok(false) };
        drop(stop);
        let _ = thread.join();
        self.backend.release(&self.token)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // If this fails, the heartbeat lapses and the next round takes over.
        let _ = self.let_go();
    }
}
