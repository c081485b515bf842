//! The lease in Redis. Each operation is one script, which Redis runs atomically.

use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use redis::{Connection, FromRedisValue, RedisResult};

use super::{Keys, Leases, Lifetimes, TOKEN_PREFIX, holder};
use crate::config::Secret;
use crate::coord::connection::connect;
use crate::coord::{CoordError, Result};
use crate::model::activity::LeaseState;

/// Names what every script is given.
const PRELUDE: &str = "
    local lease, heartbeat, rerun, debounce = unpack(KEYS)
    local token, prefix, lease_ms, heartbeat_ms, debounce_ms = unpack(ARGV)
    local held = redis.call('GET', lease)";

const ACQUIRE: &str = "
    if held and held:sub(1, #prefix) == prefix and redis.call('EXISTS', heartbeat) == 0 then
        redis.call('DEL', lease)
    end
    if not redis.call('SET', lease, token, 'NX', 'PX', lease_ms) then
        redis.call('SET', rerun, 1, 'PX', lease_ms)
        return 0
    end
    redis.call('SET', heartbeat, token, 'PX', heartbeat_ms)
    redis.call('DEL', rerun, debounce)
    return 1";

const BEAT: &str = "
    if held ~= token then return 0 end
    redis.call('SET', heartbeat, token, 'PX', heartbeat_ms)
    return 1";

const RENEW: &str = "
    if held ~= token then return 0 end
    redis.call('SET', heartbeat, token, 'PX', heartbeat_ms)
    return redis.call('PEXPIRE', lease, lease_ms)";

const RELEASE: &str = "
    if held ~= token then return 0 end
    redis.call('DEL', lease, heartbeat)
    if redis.call('DEL', rerun) == 0 then return 0 end
    redis.call('SET', debounce, 1, 'NX', 'PX', debounce_ms)
    return 1";

const DEBOUNCE: &str = "redis.call('SET', debounce, 1, 'NX', 'PX', debounce_ms)";

const STATE: &str = "
    return {held, redis.call('PTTL', lease), redis.call('EXISTS', heartbeat),
            redis.call('EXISTS', rerun), redis.call('PTTL', debounce)}";

pub struct RedisLeases {
    url: Secret,
    keys: Keys,
    lifetimes: Lifetimes,
    connection: Mutex<Option<Connection>>,
}

impl RedisLeases {
    pub fn new(url: Secret, keys: Keys, lifetimes: Lifetimes) -> Self {
        Self { url, keys, lifetimes, connection: Mutex::new(None) }
    }

    fn run<T: FromRedisValue>(&self, script: &str, token: &str) -> Result<T> {
        let (Keys { lease, heartbeat, rerun, debounce }, times) = (&self.keys, self.lifetimes);
        let mut command = redis::cmd("EVAL");
        command
            .arg(format!("{PRELUDE}\n{script}"))
            .arg(4)
            .arg(&[lease, heartbeat, rerun, debounce]);
        command.arg(token).arg(TOKEN_PREFIX).arg(
            &[times.lease, times.heartbeat, times.debounce].map(|time| time.as_millis() as u64),
        );

        tokio::task::block_in_place(|| {
            let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
            // A kept connection may be to a server that has since restarted.
            let alive = slot
                .take()
                .and_then(|mut kept| redis::cmd("PING").exec(&mut kept).is_ok().then_some(kept));
            let mut connection = alive.map_or_else(|| connect(&self.url), Ok)?;
            let reply = command.query(&mut connection)?;
            *slot = Some(connection);
            RedisResult::Ok(reply)
        })
        .map_err(CoordError::redis(&self.url))
    }
}

impl Leases for RedisLeases {
    fn acquire(&self, token: &str) -> Result<bool> {
        self.run(ACQUIRE, token)
    }

    fn renew(&self, token: &str, lease_too: bool) -> Result<bool> {
        self.run(if lease_too { RENEW } else { BEAT }, token)
    }

    fn release(&self, token: &str) -> Result<bool> {
        self.run(RELEASE, token)
    }

    fn debounce(&self) -> Result<()> {
        self.run(DEBOUNCE, "")
    }

    fn state(&self) -> Result<LeaseState> {
        let (token, ttl, heartbeat, rerun, debounce): (Option<String>, i64, bool, bool, i64) =
            self.run(STATE, "")?;
        let left = |millis: i64| u64::try_from(millis).ok().map(Duration::from_millis);
        Ok(LeaseState {
            holder: token.map(|token| holder(token, left(ttl), heartbeat)),
            rerun,
            debounce: left(debounce),
        })
    }

    fn lifetimes(&self) -> Lifetimes {
        self.lifetimes
    }
}

impl fmt::Debug for RedisLeases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisLeases").field("host", &self.url.host()).finish_non_exhaustive()
    }
}
