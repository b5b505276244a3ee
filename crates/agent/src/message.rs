//! The conversation, and how it is written on the wire.

use std::collections::HashSet;

use agent_tools::cut;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// One message of a conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// The agent's instructions.
    System(String),
    /// The question, or a correction for the model.
    User(String),
    /// The model's text, and the calls that it asks for.
    Assistant(String, Vec<ToolCall>),
    /// A call's id, and its result.
    Tool(String, String),
}

/// A model's request to run a tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// What ties the result to this call. Unique in its conversation.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The arguments as the model wrote them, which may not be valid JSON.
    pub arguments: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) echo: Option<Box<Echo>>,
}

/// What a server sent with a call, and wants back unchanged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Echo {
    pub server: Option<String>,
    pub model: String,
    /// Gemini's `extra_content`.
    pub signature: Value,
    /// Fields of the call's message.
    pub reasoning: Map<String, Value>,
}

/// The ids of a conversation's calls. It reads each message once, however long that grows.
#[derive(Debug, Clone, Default)]
pub(crate) struct CallIds {
    taken: HashSet<String>,
    messages_read: usize,
}

impl CallIds {
    /// A result finds its call by id, so an id that is empty or in `earlier` is replaced.
    pub fn make_unique(&mut self, earlier: &[Message], calls: &mut [ToolCall]) {
        for message in earlier.get(self.messages_read..).unwrap_or(earlier) {
            if let Message::Assistant(_, calls) = message {
                self.taken.extend(calls.iter().map(|call| call.id.clone()));
            }
        }
        self.messages_read = earlier.len();
        for ToolCall { id, .. } in calls {
            let mut number = self.taken.len();
            while id.trim().is_empty() || !self.taken.insert(id.clone()) {
                number += 1;
                *id = format!("call_{number}");
            }
        }
    }
}

impl FromIterator<String> for CallIds {
    fn from_iter<Ids: IntoIterator<Item = String>>(ids: Ids) -> Self {
        Self { taken: ids.into_iter().collect(), messages_read: 0 }
    }
}

impl Message {
    /// The message in OpenAI's chat format, with only the fields that every provider knows.
    pub fn to_json(&self) -> Value {
        match self {
            Self::System(text) => json!({"role": "system", "content": text}),
            Self::User(text) => json!({"role": "user", "content": text}),
            Self::Tool(id, text) => json!({"role": "tool", "tool_call_id": id, "content": text}),
            Self::Assistant(text, calls) => {
                let mut message = json!({"role": "assistant"});
                if !text.is_empty() || calls.is_empty() {
                    message["content"] = text.as_str().into();
                }
                if !calls.is_empty() {
                    message["tool_calls"] = calls.iter().map(ToolCall::to_json).collect();
                }
                message
            }
        }
    }
}

impl ToolCall {
    /// A call with no id yet. The loop gives it one.
    pub fn new(name: &str, arguments: impl Into<String>) -> Self {
        let (name, arguments) = (cut(name.trim(), 200), arguments.into());
        Self { id: String::new(), name, arguments, echo: None }
    }

    /// A provider refuses a history that holds an illegal name or broken arguments, even its own.
    fn to_json(&self) -> Value {
        let is_object = serde_json::from_str::<Map<String, Value>>(&self.arguments).is_ok();
        let arguments = if is_object { &self.arguments } else { "{}" };
        let legal = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let name: String = self.name.chars().take(64).map(legal).collect();
        json!({
            "id": self.id,
            "type": "function",
            "function": {"name": format!("{name:_<1}"), "arguments": arguments},
        })
    }
}
