//! An OpenAI-compatible server on loopback.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::{Kb, text};

/// Given a schema's name, the reply to send in place of an empty one, or an HTTP status.
type Script = Box<dyn Fn(&str) -> Result<Option<Value>, u16> + Send>;

pub struct Llm {
    server: MockServer,
    script: Arc<Mutex<Script>>,
    calls: Arc<Mutex<Vec<String>>>,
}

impl Llm {
    /// Until it is given a script, its replies are valid and say nothing.
    pub fn start(delay: Duration) -> Self {
        let script: Arc<Mutex<Script>> = Arc::new(Mutex::new(Box::new(|_| Ok(None))));
        let calls: Arc<Mutex<Vec<String>>> = Arc::default();
        let (answers, log) = (script.clone(), calls.clone());
        let respond = move |request: &Request| {
            let schema = text(
                &request.body_json::<Value>().unwrap()["response_format"]["json_schema"]["name"],
            );
            let empty = json!({"label": "Depot", "columns": [], "matches": [], "object_types": [], "merges": []});
            let answer = answers.lock().unwrap()(&schema);
            log.lock().unwrap().push(schema);
            match answer {
                Err(status) => ResponseTemplate::new(status)
                    .set_body_json(json!({"error": {"message": "invalid key"}})),
                Ok(reply) => {
                    let message =
                        json!({"role": "assistant", "content": reply.unwrap_or(empty).to_string()});
                    ResponseTemplate::new(200)
                        .set_body_json(
                            json!({"choices": [{"message": message, "finish_reason": "stop"}]}),
                        )
                        .set_delay(delay)
                }
            }
        };
        let server = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let server = MockServer::builder().disable_request_recording().start().await;
            Mock::given(method("POST")).respond_with(respond).mount(&server).await;
            server
        });
        Self { server, script, calls }
    }

    pub fn advise(&self, kb: Kb) -> Kb {
        kb.with("LLM_URL", format!("{}/v1", self.server.uri())).with("LLM_MODEL", "mock")
    }

    pub fn script(&self, script: impl Fn(&str) -> Result<Option<Value>, u16> + Send + 'static) {
        *self.script.lock().unwrap() = Box::new(script);
    }

    /// The schema names of the calls since this was last asked.
    pub fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }
}
