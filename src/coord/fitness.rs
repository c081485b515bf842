//! Whether a Redis that answers can do what Strata needs of it.

use redis::{InfoDict, RedisResult, cmd};
use rustix::io::Errno;

use super::connection::connect;
use super::{CoordError, Result};
use crate::config::Secret;

/// BullMQ's scripts need this release.
const OLDEST: (u32, u32) = (6, 2);
/// The beginnings of all the keys that Strata writes.
const KEYS: [&str; 3] = ["bull:", "strata_job:", "strata_match_"];

/// Each completes "Redis …".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RedisFlaw {
    #[error("is a Sentinel, which Strata does not support")]
    Sentinel,
    #[error("is a node of a Cluster, which Strata does not support")]
    Cluster,
    #[error("is a read-only replica")]
    Replica,
    #[error("is release {0}, which is too old")]
    Old(String),
    #[error("does not let this user write the keys {0}*")]
    Forbids(&'static str),
    #[error("evicts keys when it is full (maxmemory-policy {0}), which loses jobs")]
    Evicts(String),
}

impl RedisFlaw {
    /// Work can begin on a server that evicts, since it may never fill up.
    pub fn is_fatal(&self) -> bool {
        !matches!(self, Self::Evicts(_))
    }

    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Sentinel | Self::Replica => "put the primary's address in STRATA_REDIS_URL",
            Self::Cluster => "use a Redis without cluster mode",
            Self::Old(_) => "use Redis 6.2 or later",
            Self::Forbids(_) => "give the user `~bull:* ~strata_* +@all` in its ACL",
            Self::Evicts(_) => "set its maxmemory-policy to noeviction",
        }
    }
}

/// The gravest thing that is wrong with the server, if anything is. It changes nothing there.
pub fn examine(url: &Secret) -> Result<Option<RedisFlaw>> {
    let ask = || -> RedisResult<Option<RedisFlaw>> {
        let mut server = connect(url)?;
        let info: Option<InfoDict> = match cmd("INFO").query(&mut server) {
            Err(cause) if cause.code() == Some("NOPERM") => None,
            info => Some(info?),
        };
        let said = |name: &str| info.as_ref().and_then(|info| info.get::<String>(name));
        let is_old = |release: &String| {
            let mut numbers = release.split('.').map(|number| number.parse().unwrap_or(u32::MAX));
            numbers.next().zip(numbers.next()).is_some_and(|release| release < OLDEST)
        };
        match said("redis_mode").or_else(|| said("server_mode")).as_deref() {
            Some("sentinel") => return Ok(Some(RedisFlaw::Sentinel)),
            Some("cluster") => return Ok(Some(RedisFlaw::Cluster)),
            _ => {}
        }
        for keys in KEYS {
            match cmd("DEL").arg(format!("{keys}strata-probe")).exec(&mut server) {
                Err(cause) if cause.code() == Some("READONLY") => {
                    return Ok(Some(RedisFlaw::Replica));
                }
                Err(cause) if cause.code() == Some("NOPERM") => {
                    return Ok(Some(RedisFlaw::Forbids(keys)));
                }
                deleted => deleted?,
            }
        }
        let is_limited = said("maxmemory").is_some_and(|bytes| bytes != "0");
        let policy = said("maxmemory_policy").filter(|policy| is_limited && policy != "noeviction");
        Ok(said("redis_version")
            .filter(is_old)
            .map(RedisFlaw::Old)
            .or(policy.map(RedisFlaw::Evicts)))
    };
    // A read that has a time-out is interrupted when its process is stopped and goes on.
    let interrupted = Errno::INTR.to_string();
    loop {
        match tokio::task::block_in_place(ask) {
            Err(cause) if cause.to_string().contains(&interrupted) => {}
            answer => return answer.map_err(CoordError::redis(url)),
        }
    }
}

/// Fails unless work can begin.
pub fn require(url: &Secret) -> Result<()> {
    let fatal = examine(url)?.filter(RedisFlaw::is_fatal);
    fatal.map_or(Ok(()), |flaw| Err(CoordError::Unfit { host: url.host(), flaw }))
}
