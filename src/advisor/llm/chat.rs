//! One prompt becomes one validated reply, from the store if it was ever answered before.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::http::{Failure, Route};
use super::rejection::{Cause, Feature};
use super::{json, one_line};
use crate::advisor::prompt::{self, Prompt, Room, tokens};
use crate::advisor::{AdvisorError, ReplyStore};
use crate::config::{Endpoint, TokenLimits};

/// Allowed beyond the reply itself, since a model's thinking counts against the same limit.
const THINKING_TOKENS: u64 = 4_096;

#[derive(Debug, Serialize, Deserialize)]
pub struct Answer<R> {
    pub reply: R,
    /// The prompt's tokens, by the server's count.
    pub reported: Option<u64>,
}

/// Why there is no answer.
#[derive(Debug)]
pub enum Fault {
    /// The prompt or its reply did not fit, and a smaller one may.
    TooLarge(AdvisorError),
    /// The model wrote nothing usable.
    Unusable(String),
    Final(AdvisorError),
}

impl From<Fault> for AdvisorError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::TooLarge(error) | Fault::Final(error) => error,
            Fault::Unusable(problem) => Self::BadReply(problem),
        }
    }
}

pub struct Chat {
    route: Route,
    limits: TokenLimits,
    replies: Arc<dyn ReplyStore>,
    learnt: Mutex<Learnt>,
}

#[derive(Debug, Default)]
struct Learnt {
    unsupported: BTreeSet<Feature>,
    /// How often each request has had a useless reply. The count goes into the next one, because
    /// at temperature 0 the same request would fail in the same way.
    failures: HashMap<String, u32>,
}

impl fmt::Debug for Chat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chat").field("route", &self.route).finish_non_exhaustive()
    }
}

impl Chat {
    pub fn new(
        endpoint: Endpoint,
        limits: TokenLimits,
        replies: Arc<dyn ReplyStore>,
    ) -> Result<Self, AdvisorError> {
        let route = Route::new(endpoint, "chat/completions")?;
        Ok(Self { route, limits, replies, learnt: Mutex::default() })
    }

    pub fn model(&self) -> &str {
        self.route.model()
    }

    pub fn limits(&self) -> TokenLimits {
        self.limits
    }

    /// Asks about `items` things. A useless reply gets one more try, unless it was cut short and
    /// the caller can ask about fewer.
    pub async fn ask<R>(&self, prompt: &Prompt, items: usize) -> Result<Answer<R>, Fault>
    where
        R: DeserializeOwned + JsonSchema,
    {
        let hash = self.route.key(&[prompt.task.instructions(), &prompt.data]);
        let key = format!("{}:{hash}", prompt.task.name());
        if let Some(kept) = self.replies.get(&key).and_then(|kept| serde_json::from_str(&kept).ok())
        {
            return Ok(kept);
        }
        let answer = match self.attempt::<R>(prompt, &key).await {
            Err(Fault::Unusable(_)) => self.attempt::<R>(prompt, &key).await,
            Err(Fault::TooLarge(AdvisorError::BadReply(_))) if items <= 1 => {
                self.attempt::<R>(prompt, &key).await
            }
            outcome => outcome,
        }?;
        let text = json!(answer).to_string();
        let answer = serde_json::from_str(&text).map_err(|e| Fault::Unusable(e.to_string()))?;
        self.replies.put(&key, &text);
        Ok(answer)
    }

    /// Asks about `0..items` in one prompt, or else in halves, and so on. `render` gives the prompt
    /// for a range with whatever reading its reply needs. Replies are in the order of their ranges.
    pub async fn ask_in_parts<R, P: AsRef<Prompt>>(
        &self,
        items: usize,
        render: impl Fn(Range<usize>) -> P,
    ) -> Result<Vec<(Range<usize>, P, R)>, AdvisorError>
    where
        R: DeserializeOwned + JsonSchema,
    {
        let room = Room::within(TokenLimits { budget: u64::MAX, ..self.limits });
        let (mut waiting, mut parts) =
            (Vec::from_iter((items > 0).then_some(0..items)), Vec::new());
        while let Some(range) = waiting.pop() {
            let rendered = render(range.clone());
            if range.len() == 1 || rendered.as_ref().fits(room) {
                match self.ask(rendered.as_ref(), range.len()).await {
                    Ok(answer) => {
                        parts.push((range, rendered, answer.reply));
                        continue;
                    }
                    Err(Fault::TooLarge(_)) if range.len() > 1 => {}
                    Err(fault) => return Err(fault.into()),
                }
            }
            let middle = range.start.midpoint(range.end);
            waiting.extend([middle..range.end, range.start..middle]);
        }
        Ok(parts)
    }

    /// Asks once, past the store.
    pub async fn probe<R>(&self, prompt: &Prompt) -> Result<(), AdvisorError>
    where
        R: DeserializeOwned + JsonSchema,
    {
        self.route.probe(async { Ok(self.attempt::<R>(prompt, "probe").await.map(drop)?) }).await
    }

    async fn attempt<R>(&self, prompt: &Prompt, key: &str) -> Result<Answer<Value>, Fault>
    where
        R: DeserializeOwned + JsonSchema,
    {
        let failures = self.learnt().failures.get(key).copied().unwrap_or(0);
        let body = self.complete(prompt, &json::schema::<R>(prompt.reply), failures).await?;
        let reported = body["usage"]["prompt_tokens"].as_u64().filter(|count| *count > 0);
        check_all_was_read(prompt, reported)?;
        let reply = content(&body).and_then(|text| json::find::<R>(&text).map_err(Fault::Unusable));
        match &reply {
            Ok(_) => self.learnt().failures.remove(key),
            Err(_) => self.learnt().failures.insert(key.to_owned(), failures + 1),
        };
        Ok(Answer { reply: reply?, reported })
    }

    /// Posts the prompt, adapting the request to what this server takes.
    async fn complete(
        &self,
        prompt: &Prompt,
        schema: &Value,
        failures: u32,
    ) -> Result<Value, Fault> {
        let needed = prompt.reply.tokens;
        let wanted = if failures == 0 { needed + THINKING_TOKENS } else { u64::MAX };
        let mut max_tokens = wanted.min(prompt::longest_reply(prompt, self.limits)).max(needed);
        loop {
            let without = self.learnt().unsupported.clone();
            let request = self.request(prompt, schema, failures, max_tokens, &without);
            let rejection = match self.route.post(&request).await {
                Ok(body) => return Ok(body),
                Err(Failure::Final(error)) => return Err(Fault::Final(error)),
                Err(Failure::Rejected(rejection)) => rejection,
            };
            match rejection.cause() {
                Cause::Unsupported(feature) if !without.contains(&feature) => {
                    tracing::info!("the LLM does not take {feature:?}: {}", rejection.explain());
                    self.learnt().unsupported.insert(feature);
                }
                Cause::Overflow { counts_reply: true } if max_tokens > needed => {
                    max_tokens = needed
                }
                Cause::Overflow { .. } => {
                    let advice = "set STRATA_LLM_MAX_INPUT to the model's context size";
                    let cause = format!("{} ({advice})", rejection.explain());
                    return Err(Fault::TooLarge(self.route.refused(cause)));
                }
                _ => return Err(Fault::Final(self.route.refused(rejection.explain()))),
            }
        }
    }

    fn request(
        &self,
        prompt: &Prompt,
        schema: &Value,
        failures: u32,
        max_tokens: u64,
        without: &BTreeSet<Feature>,
    ) -> Value {
        let mut data = prompt.data.clone();
        if failures > 0 {
            let attempt = failures + 1;
            data += &format!("\n# Attempt {attempt}\nReply with one brief, complete JSON object.");
        }
        let format = if without.contains(&Feature::JsonSchema) {
            json!({"type": "json_object"})
        } else {
            let schema = json!({"name": prompt.task.name(), "strict": true, "schema": schema});
            json!({"type": "json_schema", "json_schema": schema})
        };
        let mut request = json!({
            "model": self.model(),
            "messages": [
                {"role": "system", "content": prompt.task.instructions()},
                {"role": "user", "content": data},
            ],
            "response_format": format,
            "stream": false,
        });
        let renamed = without.contains(&Feature::MaxTokens);
        request[if renamed { "max_completion_tokens" } else { "max_tokens" }] = max_tokens.into();
        if !without.contains(&Feature::Temperature) {
            request["temperature"] = 0.into();
        }
        request
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ollama cuts a prompt to its context and answers as if it had read it all.
fn check_all_was_read(prompt: &Prompt, reported: Option<u64>) -> Result<(), Fault> {
    let sent = tokens::at_least(prompt.task.instructions()) + tokens::at_least(&prompt.data);
    match reported {
        Some(read) if read < sent => Err(Fault::Final(AdvisorError::BadReply(format!(
            "the server truncated the prompt, reading {read} tokens of at least {sent}; raise its \
             context size, or set STRATA_LLM_MAX_INPUT to that size"
        )))),
        _ => Ok(()),
    }
}

/// What the model wrote, if it finished.
fn content(body: &Value) -> Result<String, Fault> {
    let choice = &body["choices"][0];
    let unusable = |problem: &str| Err(Fault::Unusable(problem.to_owned()));
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|text| !text.is_empty()) {
        return unusable(&format!("the model declined: {}", one_line(refusal)));
    }
    match (choice["finish_reason"].as_str(), &choice["message"]["content"]) {
        _ if choice.is_null() => unusable("it has no choices"),
        (Some("length"), _) => {
            let problem = "it was cut short at the token limit (finish_reason: length)";
            Err(Fault::TooLarge(AdvisorError::BadReply(problem.to_owned())))
        }
        (Some("content_filter"), _) => unusable("the server's content filter withheld it"),
        (_, Value::String(text)) => Ok(text.clone()),
        (_, Value::Array(parts)) => Ok(parts.iter().filter_map(|p| p["text"].as_str()).collect()),
        _ => unusable("it has no content"),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use wiremock::ResponseTemplate;

    use super::super::mock::{Server, Store, completion, cut_short, error, says};
    use super::*;
    use crate::advisor::prompt::{ReplySize, Task};

    #[derive(Debug, Deserialize, JsonSchema)]
    struct Word {
        word: String,
    }

    const YES: &str = r#"{"word": "yes"}"#;

    async fn ask(chat: &Chat) -> Result<String, String> {
        let reply = ReplySize { tokens: 100, outer: 1, inner: 1 };
        let prompt = Prompt { task: Task::Describe, data: "Some data".to_owned(), reply };
        let answer = chat.ask::<Word>(&prompt, 1).await;
        answer
            .map(|answer| answer.reply.word)
            .map_err(|fault| AdvisorError::from(fault).to_string())
    }

    fn ok(body: Value) -> ResponseTemplate {
        ResponseTemplate::new(200).set_body_json(body)
    }

    #[tokio::test]
    async fn a_reply_after_thinking_with_a_decoy_takes_one_strict_call() {
        let content = format!("<think>{{\"word\": \"no\"}}</think>\n```json\n{YES}\n```\nThere.");
        let server = Server::script([says(&content)]).await;
        assert_eq!(ask(&server.chat()).await.unwrap(), "yes");
        let [request] = &server.requests().await[..] else { panic!("not one call") };
        let format = &request["response_format"]["json_schema"];
        assert_eq!((&format["name"], &format["strict"]), (&json!("describe"), &json!(true)));
        assert_eq!((&request["temperature"], &request["stream"]), (&json!(0), &json!(false)));
    }

    #[tokio::test]
    async fn a_resumed_run_pays_for_nothing_twice() {
        let server = Server::script([says("{"), says(YES)]).await;
        let store = Arc::new(Store::default());
        for _ in 0..2 {
            let chat = Chat::new(server.endpoint(), TokenLimits::default(), store.clone()).unwrap();
            assert_eq!(ask(&chat).await.unwrap(), "yes");
        }
        assert_eq!((server.requests().await.len(), store.len()), (2, 1));
    }

    #[tokio::test]
    async fn a_useless_reply_is_named_and_never_kept_or_asked_for_alike() {
        let message = |message| ok(json!({"choices": [{"message": message}]}));
        for (response, problem) in [
            (cut_short(), "cut short"),
            (message(json!({"content": null})), "no content"),
            (message(json!({"content": null, "refusal": "I cannot"})), "declined: I cannot"),
            (ok(json!({"choices": null})), "no choices"),
            (says(r#"{"word": 7}"#), "does not fit the schema"),
        ] {
            let server = Server::script([response]).await;
            let chat = server.chat();
            for _ in 0..2 {
                assert!(ask(&chat).await.unwrap_err().contains(problem), "{problem}");
            }
            let requests = server.requests().await;
            assert_eq!(requests.iter().map(|r| r["messages"].to_string()).unique().count(), 4);
            assert_eq!((requests.len(), server.store.len()), (4, 0));
        }
    }

    #[tokio::test]
    async fn a_reply_to_a_truncated_prompt_is_flagged_and_not_kept() {
        let reading = |tokens: u64| {
            let mut body = completion(YES, "stop");
            body["usage"] = json!({"prompt_tokens": tokens});
            ok(body)
        };
        let server = Server::script([reading(64), reading(0)]).await;
        assert!(
            ask(&server.chat()).await.unwrap_err().contains("truncated the prompt, reading 64")
        );
        assert_eq!(server.store.len(), 0);
        assert!(ask(&server.chat()).await.is_ok(), "a count of 0 is no count");
    }

    #[tokio::test]
    async fn a_request_drops_what_the_server_does_not_take() {
        let server = Server::script([
            error(400, "'response_format' of type 'json_schema' is not supported with this model."),
            error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
            error(400, "Unsupported value: 'temperature' does not support 0 with this model."),
            says(YES),
        ])
        .await;
        assert_eq!(ask(&server.chat()).await.unwrap(), "yes");
        let last = server.requests().await.pop().unwrap();
        assert_eq!(last["response_format"], json!({"type": "json_object"}));
        assert!(last["max_completion_tokens"].is_u64());
        assert!(last["max_tokens"].is_null() && last["temperature"].is_null());
    }

    #[tokio::test]
    async fn a_server_that_takes_no_format_is_not_asked_for_ever() {
        let server = Server::script([error(400, "response_format is unavailable")]).await;
        assert!(ask(&server.chat()).await.unwrap_err().contains("response_format is unavailable"));
        assert_eq!(server.requests().await.len(), 2);
    }

    #[tokio::test]
    async fn room_for_thinking_is_given_up_when_it_overflows_the_context() {
        let overflow = "This model's maximum context length is 4096 tokens. However, you \
                        requested 4596 tokens (400 in the messages, 4196 in the completion).";
        let server = Server::script([error(400, overflow), says(YES)]).await;
        assert_eq!(ask(&server.chat()).await.unwrap(), "yes");
        let asked = server.requests().await.iter().map(|r| r["max_tokens"].clone()).collect_vec();
        assert_eq!(asked, [4_196, 100]);
    }
}
