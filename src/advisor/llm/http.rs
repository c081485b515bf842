//! Posts JSON to one route of a server, with a time-out, a cap on requests in flight, and bounded
//! back-off. No error that leaves here holds a secret.

use std::error::Error;
use std::time::Duration;

use itertools::Itertools;
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Response, redirect};
use serde_json::Value;
use tokio::sync::{Notify, OnceCell, Semaphore};
use url::{Host, Url};

use super::rejection::{self, Cause, Rejection};
use crate::advisor::AdvisorError;
use crate::config::{Endpoint, Secret};

/// Twice the default for confirmations, so that describing goes on beside a round.
const MAX_IN_FLIGHT: usize = 32;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The first pause, which doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A busy server is given half a minute, and one that is not there a few seconds.
const BUSY_RETRIES: u32 = 6;
const CONNECT_RETRIES: u32 = 2;
/// Rate limits are per minute. A longer wait is a quota, and the user should hear of it.
const LONGEST_WAIT: Duration = Duration::from_secs(90);
/// Far more than any reply or batch of embeddings.
const MAX_BODY_BYTES: usize = 32 << 20;
/// Long enough for a local server to load its model.
const PROBE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub enum HttpFailure {
    /// A different request may succeed.
    Rejected(Rejection),
    Final(AdvisorError),
}

#[derive(Debug)]
pub struct Route {
    endpoint: Endpoint,
    url: Secret,
    /// Loading root certificates is slow, and most commands make no request.
    client: OnceCell<Result<Client, String>>,
    slots: Semaphore,
    /// Signalled when any request gets its reply.
    replied: Notify,
}

impl Route {
    /// `path` is below the endpoint's base URL.
    pub fn new(endpoint: Endpoint, path: &str) -> Result<Self, AdvisorError> {
        let mut url = Url::parse(endpoint.url.expose()).map_err(|error| {
            AdvisorError::Unreachable { host: endpoint.host(), cause: format!("bad URL: {error}") }
        })?;
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        let slots = Semaphore::new(MAX_IN_FLIGHT);
        Ok(Self {
            endpoint,
            url: Secret::new(url),
            client: OnceCell::new(),
            slots,
            replied: Notify::new(),
        })
    }

    pub fn model(&self) -> &str {
        &self.endpoint.model
    }

    /// The key under which the reply to a request of these parts is stored.
    pub fn key(&self, parts: &[&str]) -> String {
        let identity = serde_json::json!([self.endpoint.host(), self.model(), parts]);
        blake3::hash(identity.to_string().as_bytes()).to_hex().to_string()
    }

    pub fn refused(&self, cause: String) -> AdvisorError {
        AdvisorError::Refused { host: self.endpoint.host(), cause }
    }

    fn unreachable(&self, cause: &str) -> AdvisorError {
        AdvisorError::Unreachable { host: self.endpoint.host(), cause: self.redact(cause) }
    }

    /// Gives up on a health check sooner than on real work.
    pub async fn probe(
        &self,
        check: impl Future<Output = Result<(), AdvisorError>>,
    ) -> Result<(), AdvisorError> {
        let late = |_| self.unreachable(&format!("no reply in {} s", PROBE_TIMEOUT.as_secs()));
        tokio::time::timeout(PROBE_TIMEOUT, check).await.map_err(late)?
    }

    /// The body of a successful response.
    pub async fn post(&self, request: &Value) -> Result<Value, HttpFailure> {
        let client = self.client.get_or_init(async || client(&self.url)).await;
        let client =
            client.as_ref().map_err(|cause| HttpFailure::Final(self.unreachable(cause)))?;
        // The slot is kept through each pause, which eases the load on a busy server.
        let _slot = self.slots.acquire().await;
        let mut retries = 0;
        loop {
            let sent =
                self.in_time(self.send(client, request)).await.map_err(HttpFailure::Final)?;
            let asked = match sent {
                Ok(Ok(Some(body))) => return Ok(body),
                Ok(Ok(None)) => {
                    let problem = "it is not JSON; check that the URL ends in /v1";
                    return Err(HttpFailure::Final(AdvisorError::BadReply(problem.to_owned())));
                }
                Ok(Err(rejection)) => self.wait_for(rejection, retries)?,
                Err(_) if retries < CONNECT_RETRIES => None,
                Err(error) => {
                    return Err(HttpFailure::Final(
                        self.unreachable(&root_cause(&error.without_url())),
                    ));
                }
            };
            // Jitter keeps concurrent requests from returning all at once.
            let pause = (FIRST_PAUSE * (1 << retries)).mul_f64(1.0 + fastrand::f64() / 4.0);
            tokio::time::sleep(asked.unwrap_or(pause)).await;
            retries += 1;
        }
    }

    /// A local server works through requests one at a time, so each reply restarts the clock of
    /// those that still wait.
    async fn in_time<T>(&self, request: impl Future<Output = T>) -> Result<T, AdvisorError> {
        tokio::pin!(request);
        loop {
            tokio::select! {
                biased;
                outcome = &mut request => return Ok(outcome),
                () = self.replied.notified() => {}
                () = tokio::time::sleep(self.endpoint.timeout) => break,
            }
        }
        let limit = humantime::format_duration(self.endpoint.timeout);
        Err(self.unreachable(&format!("no reply in {limit} (STRATA_LLM_TIMEOUT)")))
    }

    /// A success has no value if its body is not JSON.
    async fn send(
        &self,
        client: &Client,
        request: &Value,
    ) -> reqwest::Result<Result<Option<Value>, Rejection>> {
        let mut post = client.post(self.url.expose()).json(request);
        if let Some(key) = &self.endpoint.api_key {
            post = post.bearer_auth(key.expose());
        }
        let response = post.send().await?;
        let status = response.status();
        let retry_after = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|header| rejection::retry_after(header.to_str().ok()?, chrono::Utc::now()));
        let body = read(response).await?;
        let json = serde_json::from_slice(&body).ok();
        let failed = match status.is_success() {
            true => json.as_ref().and_then(rejection::status_within),
            false => Some(status),
        };
        let Some(status) = failed else {
            self.replied.notify_waiters();
            return Ok(Ok(json));
        };
        Ok(Err(Rejection::new(status, self.redact(&String::from_utf8_lossy(&body)), retry_after)))
    }

    /// The wait that the server asked for, if any, or the failure if it is not worth another try.
    fn wait_for(
        &self,
        rejection: Rejection,
        retries: u32,
    ) -> Result<Option<Duration>, HttpFailure> {
        let stop = |why: String| {
            HttpFailure::Final(self.refused(format!("{} ({why})", rejection.explain())))
        };
        match rejection.retry_after {
            _ if rejection.cause() != Cause::Busy => Err(HttpFailure::Rejected(rejection)),
            Some(wait) if wait > LONGEST_WAIT => {
                let wait = humantime::format_duration(Duration::from_secs(wait.as_secs()));
                Err(stop(format!("it asks for a wait of {wait}")))
            }
            _ if retries >= BUSY_RETRIES => Err(stop(format!("tried {} times", retries + 1))),
            wait => Ok(wait),
        }
    }

    /// Servers and proxies quote the credentials that they refuse.
    fn redact(&self, text: &str) -> String {
        let url = Url::parse(self.url.expose()).ok();
        let in_url = url.iter().flat_map(|url| [url.password(), url.query()]).flatten();
        let secrets = self.endpoint.api_key.iter().map(Secret::expose).chain(in_url);
        secrets.fold(text.to_owned(), |text, secret| hide(&text, secret))
    }
}

/// `text` without `secret`, except inside a longer word: a placeholder key such as `x` must not
/// garble the message.
fn hide(text: &str, secret: &str) -> String {
    let pieces = text.split(secret).collect_vec();
    let mut hidden = pieces[0].to_owned();
    for piece in &pieces[1..] {
        let word = |c: char| c.is_alphanumeric() || c == '_';
        let inside = secret.len() < 8 && (hidden.ends_with(word) || piece.starts_with(word));
        hidden.push_str(if inside || secret.is_empty() { secret } else { "[hidden]" });
        hidden.push_str(piece);
    }
    hidden
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source())
        .last()
        .unwrap_or(error)
        .to_string()
}

fn client(url: &Secret) -> Result<Client, String> {
    // An error means that a provider is already installed, which serves as well.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is quick to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let url = Url::parse(url.expose()).map_err(|error| error.to_string())?;
    // Following a redirect would send documents' text to a host that the user did not name.
    let mut builder = Client::builder()
        .user_agent(concat!("strata/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none());
    if is_loopback(&url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Plain HTTP must work on a machine that has no root certificates.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| root_cause(&error))
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

/// The body, cut off past the cap, where it then fails to parse.
async fn read(mut response: Response) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() <= MAX_BODY_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use serde_json::json;
    use wiremock::ResponseTemplate;

    use super::super::mock::{KEY, Server, error};
    use super::*;

    async fn failure(server: &Server) -> String {
        let route = Route::new(server.endpoint(), "chat/completions").unwrap();
        match route.post(&json!({})).await.unwrap_err() {
            HttpFailure::Rejected(rejection) => rejection.explain(),
            HttpFailure::Final(error) => error.to_string(),
        }
    }

    #[tokio::test]
    async fn a_rate_limit_is_waited_out_and_an_exhausted_quota_is_not() {
        let server = Server::script([
            error(429, "Rate limit reached").insert_header("Retry-After", "2"),
            ResponseTemplate::new(429).set_body_json(
                json!({"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}),
            ),
        ])
        .await;
        let start = Instant::now();
        assert!(failure(&server).await.contains("exceeded your current quota"));
        assert!(start.elapsed() >= Duration::from_secs(2));
        assert_eq!(server.requests().await.len(), 2);
    }

    #[tokio::test]
    async fn a_gateways_error_is_judged_by_its_own_code() {
        let relayed = |code: u16| {
            let error = json!({"code": code, "message": "Provider returned error", "metadata": {"raw": "no credit"}});
            let response = ResponseTemplate::new(200).set_body_json(json!({"error": error}));
            response.insert_header("Retry-After", "0")
        };
        let unknown = ResponseTemplate::new(520).insert_header("Retry-After", "0");
        let server = Server::script([relayed(429), unknown, relayed(402)]).await;
        assert_eq!(
            failure(&server).await,
            "HTTP 402 Payment Required: Provider returned error: no credit"
        );
    }

    #[tokio::test]
    async fn a_wait_of_a_day_stops_and_says_so() {
        let server =
            Server::script([error(429, "Slow down").insert_header("Retry-After", "86400")]).await;
        assert!(failure(&server).await.ends_with("Slow down (it asks for a wait of 1day)"));
        assert_eq!(server.requests().await.len(), 1);
    }

    #[tokio::test]
    async fn retries_are_bounded() {
        let server =
            Server::script([error(503, "Loading model").insert_header("Retry-After", "0")]).await;
        assert!(failure(&server).await.ends_with("Loading model (tried 7 times)"));
    }

    #[tokio::test]
    async fn a_silent_server_times_out_once() {
        let server = Server::script([error(500, "").set_delay(Duration::from_secs(600))]).await;
        let endpoint = Endpoint { timeout: Duration::from_millis(50), ..server.endpoint() };
        let failure = Route::new(endpoint, "x").unwrap().post(&json!({})).await.unwrap_err();
        assert!(format!("{failure:?}").contains("no reply in 50ms"), "{failure:?}");
    }

    #[tokio::test]
    async fn a_queued_request_waits_for_as_long_as_others_are_answered() {
        let server = Server::script([error(500, "")]).await;
        let timeout = Duration::from_millis(20);
        let route = Route::new(Endpoint { timeout, ..server.endpoint() }, "x").unwrap();
        let queued = route.in_time(tokio::time::sleep(timeout * 5));
        let others = async {
            loop {
                route.replied.notify_waiters();
                tokio::task::yield_now().await;
            }
        };
        tokio::select! {
            outcome = queued => assert_eq!(outcome, Ok(())),
            () = others => {}
        }
    }

    #[tokio::test]
    async fn the_key_is_sent_but_never_shown() {
        let server = Server::script([error(401, &format!("Bad key:\n\u{1b}{KEY}"))]).await;
        assert_eq!(failure(&server).await, "HTTP 401 Unauthorized: Bad key: [hidden]");
        let sent = &server.inner.received_requests().await.unwrap()[0];
        assert_eq!(sent.headers["authorization"], format!("Bearer {KEY}"));
        assert_eq!(sent.url.path(), "/v1/chat/completions");
        assert_eq!(hide("context exceeded for key x", "x"), "context exceeded for key [hidden]");
    }

    #[tokio::test]
    async fn a_redirect_is_not_followed() {
        let other = Server::script([error(500, "")]).await;
        let moved = ResponseTemplate::new(307).insert_header("Location", other.inner.uri());
        assert!(failure(&Server::script([moved]).await).await.starts_with("HTTP 307"));
        assert!(other.requests().await.is_empty());
    }

    #[tokio::test]
    async fn a_success_that_is_no_reply_is_named() {
        let page = Server::script([ResponseTemplate::new(200).set_body_string("<html>")]).await;
        assert!(failure(&page).await.contains("not JSON"));
        let gateway = Server::script([error(200, "upstream failed")]).await;
        assert!(failure(&gateway).await.ends_with("upstream failed"));
    }
}
