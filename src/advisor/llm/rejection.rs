//! What a server means by an error. Servers agree on neither status codes nor fields, so this
//! goes by their wording.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::StatusCode;
use serde_json::Value;

/// How servers say that a request is too long.
const OVERFLOW: [&str; 12] = [
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context size",
    "context window",
    "context limit",
    "maximum model length",
    "maximum input length",
    "too long",
    "too large",
    "too many tokens",
    "max_new_tokens",
];
/// How they say that the room asked for the reply is part of it.
const REPLY_ROOM: [&str; 4] = ["completion", "max_tokens", "max_new_tokens", "output tokens"];
/// How they say that waiting will not help.
const NO_QUOTA: [&str; 3] = ["insufficient_quota", "exceeded your current quota", "credit balance"];
const FORMAT: [&str; 4] = ["response_format", "schema", "grammar", "structured output"];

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
    Unsupported(Feature),
    Other,
}

/// Parts of a request that some servers or models do not take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    JsonSchema,
    /// OpenAI's reasoning models want `max_completion_tokens`, which Ollama does not list.
    MaxTokens,
    /// The same models take only their default.
    Temperature,
}

impl Rejection {
    pub fn cause(&self) -> Cause {
        let body = self.body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        match self.status.as_u16() {
            _ if says(&NO_QUOTA) => Cause::Other,
            // OpenAI's answer to a request that alone exceeds a minute's allowance.
            429 if says(&["request too large"]) => Cause::Overflow { counts_reply: true },
            408 | 429 | 502..=504 | 529 => Cause::Busy,
            413 => Cause::Overflow { counts_reply: false },
            400 | 422 | 500 | 501 if says(&OVERFLOW) => {
                Cause::Overflow { counts_reply: says(&REPLY_ROOM) }
            }
            400 | 422 | 500 | 501 if says(&FORMAT) => Cause::Unsupported(Feature::JsonSchema),
            400 | 422 if says(&["max_completion_tokens"]) => Cause::Unsupported(Feature::MaxTokens),
            400 | 422 if says(&["temperature"]) => Cause::Unsupported(Feature::Temperature),
            500 => Cause::Busy,
            _ => Cause::Other,
        }
    }

    /// The status with the server's own words.
    pub fn explain(&self) -> String {
        let json = serde_json::from_str(&self.body).unwrap_or_default();
        let message = super::one_line(message(&json).unwrap_or(&self.body));
        let status = format!("HTTP {}", self.status);
        if message.is_empty() { status } else { format!("{status}: {message}") }
    }
}

/// The message in an error body, wherever this server puts it.
pub fn message(body: &Value) -> Option<&str> {
    let places = ["/error/message", "/error", "/message", "/detail"];
    places.into_iter().find_map(|place| body.pointer(place)?.as_str())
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
    use super::*;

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
