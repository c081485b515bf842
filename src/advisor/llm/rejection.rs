//! What a server means by an error. Servers agree on neither status codes nor fields, so this
//! goes by their wording.

use std::sync::LazyLock;
use std::time::Duration;

use chrono::{DateTime, Utc};
use itertools::Itertools;
use regex::Regex;
use reqwest::StatusCode;
use serde_json::Value;

/// How servers say that a request is too long.
const OVERFLOW: [&str; 13] = [
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context size",
    "context window",
    "context limit",
    "maximum model length",
    "maximum input length",
    "maximum allowed number of output tokens",
    "too long",
    "too large",
    "too many tokens",
    "max_new_tokens",
];
/// How they say that the room asked for the reply is part of it.
const REPLY_ROOM: [&str; 4] = ["completion", "max_tokens", "max_new_tokens", "output tokens"];
/// How they say that waiting will not help. Gemini says "exceeded your current quota" of a limit
/// that passes in a minute, so that is not among these.
const NO_QUOTA: [&str; 2] = ["insufficient_quota", "credit balance"];
const FORMAT: [&str; 4] = ["response_format", "schema", "grammar", "structured output"];
/// How they say that a filter objects to the text.
const FILTERED: [&str; 6] = [
    "content_filter",
    "content filter",
    "content policy",
    "management policy",
    "moderation",
    "flagged",
];

/// An error response.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub status: StatusCode,
    /// With secrets removed.
    pub body: String,
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The same request may succeed later.
    Busy,
    Overflow {
        counts_reply: bool,
    },
    /// The model ran out of room for its reply.
    CutShort,
    Unsupported(Feature),
    Filtered,
    /// The request is wrong in a way that the server does not name.
    Invalid,
    Other,
}

/// Parts of a request that some servers or models do not take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Format,
    /// OpenAI's reasoning models want `max_completion_tokens`, which Ollama does not list.
    MaxTokens,
    /// The same models take only their default.
    Temperature,
}

impl Rejection {
    /// `retry_after` is the header's. Without one, the body may name the wait.
    pub fn new(status: StatusCode, body: String, retry_after: Option<Duration>) -> Self {
        static WAIT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i)(?:retry in |try again in |"retryDelay":\s*")([\d.]+)s"#)
                .expect("the pattern is valid")
        });
        let in_body = || Duration::try_from_secs_f64(WAIT.captures(&body)?[1].parse().ok()?).ok();
        Self { status, retry_after: retry_after.or_else(in_body), body }
    }

    pub fn cause(&self) -> Cause {
        let body = self.body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        match self.status.as_u16() {
            _ if says(&NO_QUOTA) => Cause::Other,
            // OpenAI's answer to a request that alone exceeds a minute's allowance.
            429 if says(&["request too large"]) => Cause::Overflow { counts_reply: true },
            408 | 429 | 502..=504 | 520..=529 => Cause::Busy,
            413 => Cause::Overflow { counts_reply: false },
            400 | 403 | 422 if says(&FILTERED) => Cause::Filtered,
            400 if says(&["could not finish the message"]) => Cause::CutShort,
            400 | 422 | 500 | 501 if says(&OVERFLOW) => {
                Cause::Overflow { counts_reply: says(&REPLY_ROOM) }
            }
            400 | 422 | 500 | 501 if says(&FORMAT) => Cause::Unsupported(Feature::Format),
            400 | 422 if says(&["max_completion_tokens"]) => Cause::Unsupported(Feature::MaxTokens),
            400 | 422 if says(&["temperature"]) => Cause::Unsupported(Feature::Temperature),
            400 | 422 => Cause::Invalid,
            500 => Cause::Busy,
            _ => Cause::Other,
        }
    }

    /// The status with the server's own words.
    pub fn explain(&self) -> String {
        let json = serde_json::from_str(&self.body).unwrap_or_default();
        let message = super::short_line(&message(&json).unwrap_or_else(|| self.body.clone()));
        let status = format!("HTTP {}", self.status);
        if message.is_empty() { status } else { format!("{status}: {message}") }
    }
}

/// The status of the failure that a gateway reports inside a response of status 200, if it does.
pub fn status_within(body: &Value) -> Option<StatusCode> {
    let places = ["/error", "/0/error", "/choices/0/error"];
    let error =
        places.into_iter().find_map(|place| body.pointer(place).filter(|of| !of.is_null()))?;
    let code =
        error["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
    Some(code.unwrap_or(StatusCode::OK))
}

/// The message in an error body, wherever this server puts it, and any that a gateway passes on.
fn message(body: &Value) -> Option<String> {
    let body = body.get(0).or(body.pointer("/choices/0")).unwrap_or(body);
    let text = |place: &str| body.pointer(place)?.as_str();
    let own = ["/error/message", "/error", "/message", "/detail"].into_iter().find_map(text)?;
    Some([own].into_iter().chain(text("/error/metadata/raw")).join(": "))
}

/// A `Retry-After` header, which is a number of seconds or a date.
pub fn retry_after(header: &str, now: DateTime<Utc>) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = DateTime::parse_from_rfc2822(header).ok()?;
    Some((date.to_utc() - now).to_std().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_error_in_an_array_gives_its_message_and_its_wait() {
        let message = "You exceeded your current quota. Please retry in 41.5s.";
        let body = json!([{"error": {"code": 429, "message": message}}]).to_string();
        let rejection = Rejection::new(StatusCode::TOO_MANY_REQUESTS, body, None);
        assert_eq!(rejection.cause(), Cause::Busy);
        assert_eq!(rejection.retry_after, Some(Duration::from_millis(41_500)));
        assert_eq!(rejection.explain(), format!("HTTP 429 Too Many Requests: {message}"));
    }

    #[test]
    fn a_wait_is_read_as_seconds_or_as_a_date() {
        let now = "2031-03-03T10:00:00Z".parse().unwrap();
        let seconds = |header| retry_after(header, now).map(|wait| wait.as_secs());
        assert_eq!(seconds("2"), Some(2));
        assert_eq!(seconds("Mon, 03 Mar 2031 10:00:30 GMT"), Some(30));
        assert_eq!(seconds("Mon, 03 Mar 2031 09:00:00 GMT"), Some(0));
        assert_eq!((seconds("-1"), seconds("soon"), seconds("inf")), (None, None, None));
    }
}
