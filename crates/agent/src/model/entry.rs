//! The conversation as a format writes it: each message together with its images or reasoning.

use agent_tools::Image;
use serde_json::{Map, Value, json};

use super::thinking;
use crate::{Message, Reasoning, Reply, ToolCall};

pub(super) enum Entry<'a> {
    System(&'a str),
    User(&'a str, Vec<&'a Image>),
    Assistant(Said<'a>),
    /// A call's id, its result, and the result's images.
    Tool(&'a str, &'a str, Vec<&'a Image>),
}

/// One of the model's replies.
pub(super) struct Said<'a> {
    pub text: &'a str,
    pub calls: &'a [ToolCall],
    /// The reply's reasoning, if the model that is being asked now wrote it.
    pub reasoning: Option<&'a Map<String, Value>>,
    /// For each call, the signature that is to go back with it.
    pub signatures: Vec<Option<&'a Value>>,
}

/// A model on a server: the server's origin, and the model's name.
pub(super) type Author<'a> = (&'a Option<String>, &'a str);

impl<'a> Entry<'a> {
    /// Reasoning is kept only if `reader` wrote it.
    pub fn all(messages: &'a [Message], reader: Option<Author<'_>>) -> Vec<Self> {
        let (mut entries, mut reasoning) = (Vec::new(), None);
        for message in messages {
            let before = reasoning.take();
            match message {
                Message::System(text) => entries.push(Self::System(text)),
                Message::User(text) | Message::Note(_, text) => {
                    entries.push(Self::User(text, vec![]))
                }
                Message::Tool(id, text) => entries.push(Self::Tool(id, text, vec![])),
                Message::Assistant(text, calls) => {
                    entries.push(Self::Assistant(Said::new(text, calls, before, reader)));
                }
                Message::Reasoning(given) => reasoning = Some(&**given),
                Message::Image(image) => match entries.last_mut() {
                    Some(Self::User(_, images) | Self::Tool(.., images)) => images.push(image),
                    _ => entries.push(Self::User("", vec![image])),
                },
            }
        }
        entries
    }
}

impl<'a> Said<'a> {
    pub fn new(
        text: &'a str,
        calls: &'a [ToolCall],
        before: Option<&'a Reasoning>,
        reader: Option<Author<'_>>,
    ) -> Self {
        let reasoning = calls.first().map_or(before, |call| call.reasoning.as_deref());
        let reasoning = reasoning.filter(|it| reader == Some((&it.server, &it.model)));
        // Gemini refuses a call without its signature, even if another of its models made it.
        let signature = |call: &'a ToolCall| {
            let (given, (server, model)) = call.reasoning.as_deref().zip(reader)?;
            let is_wanted = given.server == *server || given.model == model;
            Some(&given.signature).filter(|signature| is_wanted && !signature.is_null())
        };
        let signatures = calls.iter().map(signature).collect();
        Self { text, calls, reasoning: reasoning.map(|it| &it.fields), signatures }
    }

    /// The parts of the reply as the server sent them, which were kept under `field`. Returns
    /// `None` if the message has been edited since, for example to redact it, and so must be
    /// written anew.
    pub fn original(&self, field: &str, read: fn(&[Value]) -> Reply) -> Option<&'a [Value]> {
        let parts = self.reasoning?.get(field)?.as_array()?;
        let reply = read(parts);
        let is_same = |(then, now): (&ToolCall, &ToolCall)| {
            (&then.id, &then.name, &then.arguments)
                == (&now.id, &now.wire_name(), &now.wire_arguments().to_owned())
        };
        let is_unchanged = thinking::said(&reply.text) == self.text
            && reply.calls.len() == self.calls.len()
            && reply.calls.iter().zip(self.calls).all(is_same);
        is_unchanged.then_some(parts)
    }
}

/// The parts of a request that a script or recording is matched on, in any format: the first
/// question, and the messages since the model's last reply.
pub(super) fn gist(messages: &[Message]) -> Value {
    let question = messages.iter().find(|message| matches!(message, Message::User(_)));
    let last_reply = messages.iter().rposition(|message| matches!(message, Message::Assistant(..)));
    let new = last_reply.map_or(&[][..], |reply| &messages[reply + 1..]);
    let results: Value = new.iter().filter_map(Message::text).map(|text| json!([text])).collect();
    json!({"question": question.and_then(Message::text), "results": results})
}

/// An id that every API takes. One that another server made may be too long, or hold a `:`.
pub(super) fn legal_id(id: &str) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    let is_legal = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    if id.len() <= 64 && id.chars().all(is_legal) {
        return id.into();
    }
    format!("call_{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(id))
}
