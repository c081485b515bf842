//! A plain connection to Redis, for single commands.

use std::time::Duration;

use redis::{Client, Connection, RedisResult, TlsCertificates};

use super::tls::trusted_roots;
use crate::config::Secret;

/// Short enough that a dead server stalls neither a heartbeat nor `status` for long.
const TIMEOUT: Duration = Duration::from_secs(2);

pub fn connect(url: &Secret) -> RedisResult<Connection> {
    let client = match trusted_roots(url) {
        None => Client::open(url.expose())?,
        root_cert => {
            Client::build_with_tls(url.expose(), TlsCertificates { root_cert, client_tls: None })?
        }
    };
    let connection = client.get_connection_with_timeout(TIMEOUT)?;
    connection.set_read_timeout(Some(TIMEOUT))?;
    connection.set_write_timeout(Some(TIMEOUT))?;
    Ok(connection)
}
