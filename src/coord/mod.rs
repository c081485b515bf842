//! Cooperation between processes: the lease that lets one round run at a time, and a queue of
//! opaque jobs. Each has a local and a Redis backend. This is the only module that knows Redis.

mod connection;
pub mod fitness;
pub mod lease;
pub mod queue;
mod server;
mod tls;

pub use self::server::PrivateRedis;
use crate::store::StoreError;

pub type Result<T, E = CoordError> = std::result::Result<T, E>;

/// No message holds a password.
#[derive(Debug, thiserror::Error)]
pub enum CoordError {
    #[error("cannot use Redis at {host}: {cause}")]
    Redis { host: String, cause: String },
    #[error("Redis at {host} {flaw}; {}", flaw.remedy())]
    Unfit { host: String, flaw: fitness::RedisFlaw },
    /// Redis restarted empty, or a worker could not store its result. Run the job again.
    #[error("the job was lost")]
    Lost,
    #[error("an internal error stopped its job: {0}")]
    Panicked(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl CoordError {
    fn redis<E: std::fmt::Display>(url: &crate::config::Secret) -> impl Fn(E) -> Self {
        |cause| Self::Redis {
            host: url.host(),
            cause: cause.to_string().replace(url.expose(), "its URL"),
        }
    }
}
