//! The form of request that one server and model take. It starts as the strictest, and gives up
//! whatever is refused.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json;
use super::rejection::{Cause, Feature};
use crate::advisor::prompt::LlmTask;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ServerDialect {
    pub format: ReplyFormat,
    /// It calls `max_tokens` `max_completion_tokens`.
    renames_limit: bool,
    fixes_temperature: bool,
    /// A reply has needed far more room than its own length.
    pub thinks: bool,
}

/// How a reply's form is asked for, from the strictest down. The instructions state it in any case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplyFormat {
    #[default]
    Bounded,
    Unbounded,
    Object,
    Free,
}

impl ReplyFormat {
    pub fn explain(self) -> &'static str {
        match self {
            Self::Bounded => "a bounded schema",
            Self::Unbounded => "a schema without bounds",
            Self::Object => "json_object",
            Self::Free => "no response format",
        }
    }
}

impl ServerDialect {
    /// What to try after a rejection, if there is anything.
    pub fn after(self, cause: Cause) -> Option<Self> {
        let format = |format| Self { format, ..self };
        let next = match (cause, self.format) {
            // Gemini does not say that it is the bounds which it refuses.
            (Cause::Unsupported(Feature::Format) | Cause::Invalid, ReplyFormat::Bounded) => {
                format(ReplyFormat::Unbounded)
            }
            (Cause::Unsupported(Feature::Format), ReplyFormat::Unbounded) => {
                format(ReplyFormat::Object)
            }
            (Cause::Unsupported(Feature::Format), _) => format(ReplyFormat::Free),
            (Cause::Unsupported(Feature::MaxTokens), _) => Self { renames_limit: true, ..self },
            (Cause::Unsupported(Feature::Temperature), _) => {
                Self { fixes_temperature: true, ..self }
            }
            _ => self,
        };
        (next != self).then_some(next)
    }

    /// Without all that either has given up.
    pub fn with(self, other: Self) -> Self {
        Self {
            format: self.format.max(other.format),
            renames_limit: self.renames_limit || other.renames_limit,
            fixes_temperature: self.fixes_temperature || other.fixes_temperature,
            thinks: self.thinks || other.thinks,
        }
    }

    pub fn request(
        self,
        model: &str,
        task: LlmTask,
        data: &str,
        schema: &Value,
        room: u64,
    ) -> Value {
        let mut request = json!({
            "model": model,
            "messages": [
                {"role": "system", "content": task.instructions()},
                {"role": "user", "content": data},
            ],
            "stream": false,
        });
        let strict = |schema: &Value| {
            let schema = json!({"name": task.name(), "strict": true, "schema": schema});
            json!({"type": "json_schema", "json_schema": schema})
        };
        match self.format {
            ReplyFormat::Bounded => request["response_format"] = strict(schema),
            ReplyFormat::Unbounded => request["response_format"] = strict(&json::unbounded(schema)),
            ReplyFormat::Object => request["response_format"] = json!({"type": "json_object"}),
            ReplyFormat::Free => {}
        }
        let limit = if self.renames_limit { "max_completion_tokens" } else { "max_tokens" };
        request[limit] = room.into();
        if !self.fixes_temperature {
            request["temperature"] = 0.into();
        }
        request
    }
}
