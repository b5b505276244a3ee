//! The conversation, and how it is written on the wire.

use serde_json::{Map, Value, json};

/// One message of a conversation.
#[derive(Debug, Clone, PartialEq, Eq)]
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
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolCall {
    /// What ties the result to this call. Unique in its conversation.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The arguments as the model wrote them, which may not be valid JSON.
    pub arguments: String,
    /// Gemini's signature, which must come back unchanged.
    pub(crate) extra_content: Option<Value>,
}

impl Message {
    /// Only fields that every provider knows are written: Groq refuses any other.
    pub(crate) fn to_json(&self) -> Value {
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
    /// A provider refuses a history that holds an illegal name or broken arguments, even its own.
    fn to_json(&self) -> Value {
        let is_object = serde_json::from_str::<Map<String, Value>>(&self.arguments).is_ok();
        let arguments = if is_object { &self.arguments } else { "{}" };
        let legal = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let name: String = self.name.chars().take(64).map(legal).collect();
        let mut call = json!({
            "id": self.id,
            "type": "function",
            "function": {"name": format!("{name:_<1}"), "arguments": arguments},
        });
        if let Some(extra_content) = &self.extra_content {
            call["extra_content"] = extra_content.clone();
        }
        call
    }
}
