//! The messages of a conversation.

use std::collections::HashSet;

use agent_tools::{Image, cut};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One message of a conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// The agent's instructions, also called the system prompt.
    System(String),
    /// What the user said.
    User(String),
    /// What the program tells the model. It is sent in the user's role, but it is not for a user
    /// to see.
    Note(About, String),
    /// The model's text, and the calls that it asks for.
    Assistant(String, Vec<ToolCall>),
    /// A call's id, and its result.
    Tool(String, String),
    /// A picture that belongs to the `User` or `Tool` message before it.
    Image(Image),
    /// What the model thought before the `Assistant` message that comes next, which has no calls.
    Reasoning(Box<Reasoning>),
}

/// What a [note](Message::Note) is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum About {
    /// The reply before it was not accepted.
    Correction,
    /// The reply before it was cut off or stopped.
    Cut,
    /// Anything else, such as the result of an earlier call.
    News,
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
    /// The model's reasoning. It is kept here so that trimming cannot separate it from the call.
    #[serde(rename = "echo", default, skip_serializing_if = "Option::is_none")]
    pub(crate) reasoning: Option<Box<Reasoning>>,
}

/// A model's reasoning, which came with its reply and must be sent back unchanged. It may be
/// encrypted or signed. It is never sent to another model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reasoning {
    pub(crate) server: Option<String>,
    pub(crate) model: String,
    /// Gemini's `extra_content`.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub(crate) signature: Value,
    /// Fields of the reply, under the names that its format gives them.
    #[serde(rename = "reasoning")]
    pub(crate) fields: Map<String, Value>,
    /// Its size in tokens, if the service gave one. It cannot be estimated from encrypted text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tokens: Option<u64>,
}

/// The ids of a conversation's calls. Each message is read only once, so long conversations stay
/// fast.
#[derive(Debug, Clone, Default)]
pub(crate) struct CallIds {
    taken: HashSet<String>,
    messages_read: usize,
}

impl CallIds {
    /// Replaces each id that is empty or already used, since a result is matched to its call by id.
    /// An `@` is kept for the ids of actions.
    pub fn make_unique(&mut self, earlier: &[Message], calls: &mut [ToolCall]) {
        for message in earlier.get(self.messages_read..).unwrap_or(earlier) {
            if let Message::Assistant(_, calls) = message {
                self.taken.extend(calls.iter().map(|call| call.id.clone()));
            }
        }
        self.messages_read = earlier.len();
        for ToolCall { id, .. } in calls {
            let mut number = self.taken.len();
            while id.trim().is_empty() || id.contains('@') || !self.taken.insert(id.clone()) {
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
    /// A [note](Message::Note) to the model.
    pub fn note(text: impl Into<String>) -> Self {
        Self::Note(About::News, text.into())
    }

    /// The message's text. An image or reasoning has none.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::System(text) | Self::User(text) | Self::Note(_, text) => Some(text),
            Self::Assistant(text, _) | Self::Tool(_, text) => Some(text),
            Self::Image(_) | Self::Reasoning(_) => None,
        }
    }

    /// Whether it is a picture.
    pub fn is_image(&self) -> bool {
        matches!(self, Self::Image(_))
    }
}

impl ToolCall {
    /// A call with no id yet. The loop gives it one.
    pub fn new(name: &str, arguments: impl Into<String>) -> Self {
        let (name, arguments) = (cut(name.trim(), 200), arguments.into());
        Self { id: String::new(), name, arguments, reasoning: None }
    }

    /// The name to send. A provider refuses an invalid name in the history, even if its own model
    /// wrote it.
    pub(crate) fn wire_name(&self) -> String {
        let legal = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        format!("{:_<1}", self.name.chars().take(64).map(legal).collect::<String>())
    }

    /// The arguments to send. A provider also refuses arguments that are not a JSON object.
    pub(crate) fn wire_arguments(&self) -> &str {
        let is_object = serde_json::from_str::<Map<String, Value>>(&self.arguments).is_ok();
        if is_object { &self.arguments } else { "{}" }
    }
}
