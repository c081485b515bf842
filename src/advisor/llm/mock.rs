//! A scripted server on loopback, and a store in memory, for tests.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::chat::Chat;
use crate::advisor::ReplyStore;
use crate::config::{Endpoint, Secret, TokenLimits};

pub const KEY: &str = "key-for-tests";

#[derive(Default)]
pub struct Store(Mutex<HashMap<String, String>>);

impl Store {
    pub fn len(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    pub fn forget(&self, task: &str) {
        self.0.lock().unwrap().retain(|key, _| !key.starts_with(task));
    }
}

impl ReplyStore for Store {
    fn get(&self, key: &str) -> Option<String> {
        self.0.lock().unwrap().get(key).cloned()
    }

    fn put(&self, key: &str, reply: &str) {
        self.0.lock().unwrap().insert(key.to_owned(), reply.to_owned());
    }
}

pub struct Server {
    pub inner: MockServer,
    pub store: Arc<Store>,
}

impl Server {
    pub async fn answering(
        answer: impl Fn(&Value) -> ResponseTemplate + Send + Sync + 'static,
    ) -> Self {
        // Not from the shared pool, where a late request of one test could reach another.
        let inner = MockServer::builder().start().await;
        let respond = move |request: &Request| answer(&request.body_json().unwrap());
        Mock::given(method("POST")).respond_with(respond).mount(&inner).await;
        Self { inner, store: Arc::default() }
    }

    /// Gives these responses in turn, and then the last one for ever.
    pub async fn script<const N: usize>(responses: [ResponseTemplate; N]) -> Self {
        let calls = AtomicUsize::new(0);
        Self::answering(move |_| {
            responses[calls.fetch_add(1, Ordering::Relaxed).min(N - 1)].clone()
        })
        .await
    }

    pub fn endpoint(&self) -> Endpoint {
        Endpoint {
            url: Secret::new(format!("{}/v1/", self.inner.uri())),
            model: "test".to_owned(),
            api_key: Some(Secret::new(KEY)),
            timeout: Duration::from_secs(60),
        }
    }

    pub fn chat(&self) -> Chat {
        Chat::new(self.endpoint(), TokenLimits::default(), self.store.clone()).unwrap()
    }

    pub async fn requests(&self) -> Vec<Value> {
        let requests = self.inner.received_requests().await.unwrap();
        requests.iter().map(|request| request.body_json().unwrap()).collect()
    }
}

pub fn completion(content: &str, finish_reason: &str) -> Value {
    json!({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]})
}

pub fn says(content: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(completion(content, "stop"))
}

pub fn replies(reply: Value) -> ResponseTemplate {
    says(&reply.to_string())
}

pub fn cut_short() -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(completion(r#"{"object_types": [{"na"#, "length"))
}

pub fn error(status: u16, message: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({"error": {"message": message}}))
}

pub fn task(request: &Value) -> &str {
    request["response_format"]["json_schema"]["name"].as_str().unwrap()
}

/// The message that holds the documents' text.
pub fn data(request: &Value) -> &str {
    request["messages"][1]["content"].as_str().unwrap()
}

/// The ids with this prefix that start the request's lines.
pub fn ids(request: &Value, prefix: char) -> Vec<&str> {
    let is_id = |word: &&str| word.strip_prefix(prefix).is_some_and(|n| n.parse::<usize>().is_ok());
    data(request).lines().filter_map(|line| line.split(' ').next()).filter(is_id).collect()
}
