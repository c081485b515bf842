//! An OpenAI-compatible server on loopback.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::{Kb, text};

/// Given a schema's name and the prompt's data, the reply to send in place of an empty one, or an HTTP status.
type Script = Box<dyn Fn(&str, &str) -> Result<Option<Value>, u16> + Send>;

pub struct Llm {
    server: MockServer,
    script: Arc<Mutex<Script>>,
    calls: Arc<Mutex<Vec<String>>>,
}

impl Llm {
    /// Until it is given a script, its replies are valid and say nothing.
    pub fn start(delay: Duration) -> Self {
        let script: Arc<Mutex<Script>> = Arc::new(Mutex::new(Box::new(|_, _| Ok(None))));
        let calls: Arc<Mutex<Vec<String>>> = Arc::default();
        let (answers, log) = (script.clone(), calls.clone());
        let respond = move |request: &Request| {
            let request: Value = request.body_json().unwrap();
            let schema = text(&request["response_format"]["json_schema"]["name"]);
            let depots: Vec<_> =
                (1..=20).map(|n| json!({"id": format!("f{n}"), "label": "Depot"})).collect();
            let empty = json!({"families": depots, "matches": [], "object_types": [], "merges": [], "aliases": []});
            let answer =
                answers.lock().unwrap()(&schema, &text(&request["messages"][1]["content"]));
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
        self.read(move |schema, _| script(schema));
    }

    /// As [`Self::script`], for one that also goes by the prompt's data.
    pub fn read(&self, script: impl Fn(&str, &str) -> Result<Option<Value>, u16> + Send + 'static) {
        *self.script.lock().unwrap() = Box::new(script);
    }

    /// The schema names of the calls since this was last asked.
    pub fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }
}
