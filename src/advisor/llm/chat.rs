//! One prompt becomes one validated reply, from the store if it was ever answered before.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::dialect::{ReplyFormat, ServerDialect};
use super::http::{HttpFailure, Route};
use super::rejection::Cause;
use super::{json, short_line};
use crate::advisor::prompt::{self, LlmTask, Prompt, Room, tokens};
use crate::advisor::{AdvisorError, DIALECT_KEYS, ReplyStore};
use crate::config::{Endpoint, TokenLimits};

/// Allowed at first beyond the reply itself, since a model's thinking counts against the same limit.
const THINKING_TOKENS: u64 = 4_096;
/// The most that many hosted models can write.
const COMMON_LIMIT: u64 = 16_384;
/// The data of a request that no filter could object to.
const NO_DATA: &str = "# There is nothing to consider. Reply with empty lists.";

/// What a model can be asked to reply with.
pub trait Reply: DeserializeOwned + JsonSchema {}

impl<R: DeserializeOwned + JsonSchema> Reply for R {}

#[derive(Debug, Serialize, Deserialize)]
pub struct ChatAnswer<R> {
    pub reply: R,
    /// The prompt's tokens, by the server's count.
    pub reported: Option<u64>,
}

/// One of the prompts of [`Chat::ask_in_parts`].
#[derive(Debug)]
pub struct Asked<P, R> {
    pub items: Range<usize>,
    pub prompt: P,
    /// An error says why the server declined, and is only ever about one item.
    pub answer: Result<ChatAnswer<R>, String>,
}

/// Why there is no answer.
#[derive(Debug)]
pub enum ChatFailure {
    /// The prompt or its reply did not fit, and a smaller one may.
    TooLarge(AdvisorError),
    /// The server or the model objects to something in the data, and answers without it.
    Declined(String),
    /// The model wrote nothing usable.
    Unusable(String),
    Final(AdvisorError),
}

impl From<ChatFailure> for AdvisorError {
    fn from(fault: ChatFailure) -> Self {
        match fault {
            ChatFailure::TooLarge(error) | ChatFailure::Final(error) => error,
            ChatFailure::Declined(problem) | ChatFailure::Unusable(problem) => {
                Self::BadReply(problem)
            }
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
    /// Read from the store when it is first needed.
    dialect: Option<ServerDialect>,
    /// The tasks for which the server has taken a request.
    taken: HashSet<LlmTask>,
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
    pub async fn ask<R: Reply>(
        &self,
        prompt: &Prompt,
        items: usize,
    ) -> Result<ChatAnswer<R>, ChatFailure> {
        let hash = self.route.key(&[prompt.task.instructions(), &prompt.data]);
        let key = format!("{}:{hash}", prompt.task.name());
        if let Some(kept) = self.replies.get(&key).and_then(|kept| serde_json::from_str(&kept).ok())
        {
            return Ok(kept);
        }
        let answer = match self.attempt::<R>(prompt, &key).await {
            Err(ChatFailure::Unusable(_)) => self.attempt::<R>(prompt, &key).await,
            Err(ChatFailure::TooLarge(AdvisorError::BadReply(_))) if items <= 1 => {
                self.attempt::<R>(prompt, &key).await
            }
            outcome => outcome,
        };
        if let Err(ChatFailure::Declined(_)) = answer {
            self.check_it_takes::<R>(prompt).await?;
        }
        let text = json!(answer?).to_string();
        let answer =
            serde_json::from_str(&text).map_err(|e| ChatFailure::Unusable(e.to_string()))?;
        self.replies.put(&key, &text);
        Ok(answer)
    }

    /// Asks about `0..items` in one prompt, or else in halves, and so on. `render` gives the prompt
    /// for a range with whatever reading its reply needs. The parts are in the order of their ranges.
    pub async fn ask_in_parts<R: Reply, P: AsRef<Prompt>>(
        &self,
        items: usize,
        render: impl Fn(Range<usize>) -> P,
    ) -> Result<Vec<Asked<P, R>>, AdvisorError> {
        let room = Room::within(self.limits);
        let (mut waiting, mut parts) =
            (Vec::from_iter((items > 0).then_some(0..items)), Vec::new());
        while let Some(items) = waiting.pop() {
            let (prompt, is_single) = (render(items.clone()), items.len() == 1);
            let mut answer = None;
            if is_single || prompt.as_ref().fits(room) {
                answer = match self.ask(prompt.as_ref(), items.len()).await {
                    Ok(answer) => Some(Ok(answer)),
                    Err(ChatFailure::TooLarge(_) | ChatFailure::Declined(_)) if !is_single => None,
                    Err(ChatFailure::Declined(cause)) => Some(Err(cause)),
                    Err(fault) => return Err(fault.into()),
                };
            }
            let middle = items.start.midpoint(items.end);
            match answer {
                Some(answer) => parts.push(Asked { items, prompt, answer }),
                None => waiting.extend([middle..items.end, items.start..middle]),
            }
        }
        Ok(parts)
    }

    /// Asks once, past the store. Returns the format that the server took.
    pub async fn probe<R: Reply>(&self, prompt: &Prompt) -> Result<ReplyFormat, AdvisorError> {
        match self.attempt::<R>(prompt, "probe").await {
            Ok(_) => Ok(self.dialect().format),
            Err(ChatFailure::Declined(cause)) => Err(self.route.refused(cause)),
            Err(fault) => Err(fault.into()),
        }
    }

    /// Gemini answers a wrong key as it does a text that it dislikes, so the data is blamed only if
    /// the server takes the same request without it.
    async fn check_it_takes<R: Reply>(&self, prompt: &Prompt) -> Result<(), ChatFailure> {
        if self.learnt().taken.contains(&prompt.task) {
            return Ok(());
        }
        let harmless = Prompt { data: NO_DATA.to_owned(), ..prompt.clone() };
        match self.complete(&harmless, &json::schema::<R>(prompt.reply)).await {
            Err(ChatFailure::Declined(cause)) => Err(ChatFailure::Final(self.route.refused(cause))),
            outcome => outcome.map(drop),
        }
    }

    async fn attempt<R: Reply>(
        &self,
        prompt: &Prompt,
        key: &str,
    ) -> Result<ChatAnswer<Value>, ChatFailure> {
        let mut prompt = prompt.clone();
        let failures = self.learnt().failures.get(key).copied().unwrap_or(0);
        if failures > 0 {
            let attempt = failures + 1;
            prompt.data +=
                &format!("\n# Attempt {attempt}\nReply with one brief, complete JSON object.");
        }
        let body = self.complete(&prompt, &json::schema::<R>(prompt.reply)).await?;
        let reported = body["usage"]["prompt_tokens"].as_u64().filter(|count| *count > 0);
        check_all_was_read(&prompt, reported)?;
        let reply =
            content(&body).and_then(|text| json::find::<R>(&text).map_err(ChatFailure::Unusable));
        match &reply {
            Ok(_) => self.learnt().failures.remove(key),
            Err(_) => self.learnt().failures.insert(key.to_owned(), failures + 1),
        };
        Ok(ChatAnswer { reply: reply?, reported })
    }

    /// Posts the prompt, adapting the request to what this server takes and the room to what this
    /// model needs. Only what has led to a reply is remembered.
    async fn complete(&self, prompt: &Prompt, schema: &Value) -> Result<Value, ChatFailure> {
        let (needed, mut dialect) = (prompt.reply.tokens, self.dialect());
        let mut most = prompt::longest_reply(prompt, self.limits).max(needed);
        loop {
            let room = if dialect.thinks { most } else { most.min(needed + THINKING_TOKENS) };
            let request = dialect.request(self.model(), prompt.task, &prompt.data, schema, room);
            let body = match self.route.post(&request).await {
                Ok(body) => body,
                Err(HttpFailure::Final(error)) => return Err(ChatFailure::Final(error)),
                Err(HttpFailure::Rejected(rejection)) => match rejection.cause() {
                    Cause::CutShort => json!({"choices": [{"finish_reason": "length"}]}),
                    cause if let Some(plainer) = dialect.after(cause) => {
                        tracing::info!("trying a plainer request: {}", rejection.explain());
                        dialect = plainer;
                        continue;
                    }
                    Cause::Overflow { counts_reply: true } if room > needed => {
                        most = if room > COMMON_LIMIT { COMMON_LIMIT.max(needed) } else { needed };
                        continue;
                    }
                    Cause::Overflow { .. } => {
                        let advice = "set STRATA_LLM_MAX_INPUT to the model's context size";
                        let cause = format!("{} ({advice})", rejection.explain());
                        return Err(ChatFailure::TooLarge(self.route.refused(cause)));
                    }
                    Cause::Filtered | Cause::Invalid => {
                        return Err(ChatFailure::Declined(rejection.explain()));
                    }
                    _ => return Err(ChatFailure::Final(self.route.refused(rejection.explain()))),
                },
            };
            let is_cut_short = body["choices"][0]["finish_reason"] == "length";
            if is_cut_short && room < most {
                dialect.thinks = true;
                continue;
            }
            // A model that repeats itself fills any room, and earns no more next time.
            dialect.thinks &= !is_cut_short;
            self.learn(prompt.task, dialect);
            return Ok(body);
        }
    }

    fn dialect(&self) -> ServerDialect {
        let kept = || serde_json::from_str(&self.replies.get(&self.dialect_key())?).ok();
        *self.learnt().dialect.get_or_insert_with(|| kept().unwrap_or_default())
    }

    fn learn(&self, task: LlmTask, dialect: ServerDialect) {
        let mut learnt = self.learnt();
        learnt.taken.insert(task);
        let known = learnt.dialect.unwrap_or_default();
        if known.with(dialect) != known {
            let all = learnt.dialect.insert(known.with(dialect));
            self.replies.put(&self.dialect_key(), &json!(all).to_string());
        }
    }

    fn dialect_key(&self) -> String {
        format!("{DIALECT_KEYS}:{}", self.route.key(&[]))
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ollama cuts a prompt to its context and answers as if it had read it all.
fn check_all_was_read(prompt: &Prompt, reported: Option<u64>) -> Result<(), ChatFailure> {
    let sent = tokens::at_least(prompt.task.instructions()) + tokens::at_least(&prompt.data);
    match reported {
        Some(read) if read < sent => Err(ChatFailure::Final(AdvisorError::BadReply(format!(
            "the server truncated the prompt, reading {read} tokens of at least {sent}; raise its \
             context size, or set STRATA_LLM_MAX_INPUT to that size"
        )))),
        _ => Ok(()),
    }
}

/// What the model wrote, if it finished.
fn content(body: &Value) -> Result<String, ChatFailure> {
    let choice = &body["choices"][0];
    let unusable = |problem: &str| Err(ChatFailure::Unusable(problem.to_owned()));
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|text| !text.is_empty()) {
        return Err(ChatFailure::Declined(format!("the model declined: {}", short_line(refusal))));
    }
    match (choice["finish_reason"].as_str(), &choice["message"]["content"]) {
        _ if choice.is_null() => unusable("it has no choices"),
        (Some("length"), _) => {
            let problem = "it was cut short at the token limit; STRATA_LLM_MAX_OUTPUT raises that";
            Err(ChatFailure::TooLarge(AdvisorError::BadReply(problem.to_owned())))
        }
        (Some(reason), _) if reason.starts_with("content_filter") || reason == "refusal" => {
            Err(ChatFailure::Declined("the server's content filter withheld the reply".to_owned()))
        }
        (_, Value::String(text)) => Ok(text.clone()),
        (_, Value::Array(parts)) => Ok(parts.iter().filter_map(|p| p["text"].as_str()).collect()),
        _ => unusable("it has no content"),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use wiremock::ResponseTemplate;

    use super::super::mock::{Server, Store, completion, cut_short, data, error, says};
    use super::*;
    use crate::advisor::prompt::ReplySize;

    #[derive(Debug, Deserialize, JsonSchema)]
    struct Word {
        #[schemars(length(max = 9))]
        word: String,
    }

    const YES: &str = r#"{"word": "yes"}"#;

    async fn ask(chat: &Chat) -> Result<String, String> {
        let reply = ReplySize { tokens: 100, outer: 1, inner: 1 };
        let prompt = Prompt { task: LlmTask::Describe, data: "Some data".to_owned(), reply };
        let answer = chat.ask::<Word>(&prompt, 1).await;
        answer
            .map(|answer| answer.reply.word)
            .map_err(|fault| AdvisorError::from(fault).to_string())
    }

    fn listing(mut items: Range<usize>) -> Prompt {
        let reply = ReplySize { tokens: 100, outer: 1, inner: 1 };
        Prompt { task: LlmTask::Describe, data: items.join(" "), reply }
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
            (message(json!({"content": null})), "no content"),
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
            error(400, "Request contains an invalid argument."),
            error(400, "'response_format' of type 'json_schema' is not supported with this model."),
            error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
            error(400, "Unsupported value: 'temperature' does not support 0 with this model."),
            says(YES),
        ])
        .await;
        assert_eq!(ask(&server.chat()).await.unwrap(), "yes");
        // Another process, and a prompt that has no kept reply.
        server.store.forget("describe");
        assert_eq!(ask(&server.chat()).await.unwrap(), "yes");
        let [.., last] = &<[_; 6]>::try_from(server.requests().await).unwrap();
        assert_eq!(last["response_format"], json!({"type": "json_object"}));
        assert!(last["max_completion_tokens"].is_u64());
        assert!(last["max_tokens"].is_null() && last["temperature"].is_null());
    }

    #[tokio::test]
    async fn the_format_steps_down_to_none_and_no_further() {
        let server = Server::script([error(400, "response_format is unavailable")]).await;
        assert!(ask(&server.chat()).await.unwrap_err().contains("response_format is unavailable"));
        let form = |request: &Value| {
            let format = &request["response_format"];
            format!("{} {}", format["type"], format.to_string().contains("maxLength"))
        };
        assert_eq!(
            server.requests().await.iter().map(form).collect_vec(),
            [
                r#""json_schema" true"#,
                r#""json_schema" false"#,
                r#""json_object" false"#,
                "null false"
            ]
        );
        assert_eq!(server.store.len(), 0, "nothing worked, so nothing is remembered");
    }

    #[tokio::test]
    async fn a_thinking_model_gets_all_the_room_that_its_server_allows() {
        let server = Server::answering(|request| match request["max_tokens"].as_u64().unwrap() {
            ..10_000 => error(400, "Could not finish the message because max_tokens was reached."),
            16_385.. => error(400, "max_tokens is too large: this model supports 16384"),
            _ => says(YES),
        })
        .await;
        assert_eq!(ask(&server.chat()).await.unwrap(), "yes");
        let asked = server.requests().await.iter().map(|r| r["max_tokens"].clone()).collect_vec();
        assert_eq!(asked, [4_196, 32_768, 16_384]);

        let endless = Server::script([cut_short()]).await;
        assert!(ask(&endless.chat()).await.unwrap_err().contains("STRATA_LLM_MAX_OUTPUT"));
        assert_eq!(endless.store.len(), 0);
    }

    #[tokio::test]
    async fn only_the_item_that_is_objected_to_goes_without_a_reply() {
        let refusal = ok(json!({"choices": [{"message": {"refusal": "I cannot"}}]}));
        for objection in [error(400, "content filtered"), error(400, "no"), refusal] {
            let server = Server::answering(move |request| {
                if data(request).contains('5') { objection.clone() } else { says(YES) }
            })
            .await;
            let parts = server.chat().ask_in_parts::<Word, _>(8, listing).await.unwrap();
            let declined = parts.iter().filter(|part| part.answer.is_err());
            assert_eq!(declined.flat_map(|part| part.items.clone()).collect_vec(), [5]);
        }
    }

    #[tokio::test]
    async fn a_server_that_refuses_everything_blames_no_item() {
        let server = Server::script([error(400, "API key not valid")]).await;
        let error = server.chat().ask_in_parts::<Word, _>(8, listing).await.unwrap_err();
        assert!(matches!(error, AdvisorError::Refused { .. }), "{error}");
        assert_eq!(server.requests().await.len(), 4);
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
