//! Whom a TLS connection to Redis trusts.

use crate::config::Secret;

/// For a `rediss://` URL, the certificates in `SSL_CERT_FILE` or else the system's, as PEM.
///
/// BullMQ builds the Redis client with a fixed list of public authorities, which is still used if
/// there is no such file, but knows nothing of a company's own.
pub fn trusted_roots(url: &Secret) -> Option<Vec<u8>> {
    let secure = url.expose().starts_with("rediss:");
    std::fs::read(secure.then(openssl_probe::probe)?.cert_file?).ok()
}
