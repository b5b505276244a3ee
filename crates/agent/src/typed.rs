//! Structured output: the model answers by calling a tool whose schema is the type's.
//!
//! `response_format` would be the other way, but it stops some servers from calling tools at all.

use agent_tools::Tool;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Message, next::Next};

const NAME: &str = "final_answer";
const DESCRIPTION: &str = "Give your answer. Call this last and on its own.";
const NOT_ALONE: &str = "this answer was not taken. Read the other results, then give it again.";
const NOT_CALLED: &str =
    "Error: that was not taken as the answer. Give it by calling final_answer.";

/// A tool's arguments are an object, so any other type goes inside one.
#[derive(Deserialize, JsonSchema)]
struct Wrapped<T> {
    #[expect(dead_code, reason = "it is only checked here")]
    answer: T,
}

#[derive(Clone)]
pub(crate) struct AnswerForm {
    /// The `final_answer` tool. It runs only if an answer was not accepted, to tell the model why.
    pub tool: Tool,
    /// Where the answer is in the arguments.
    pointer: &'static str,
    fits: fn(&Value) -> bool,
}

impl AnswerForm {
    pub fn of<T: DeserializeOwned + JsonSchema + 'static>() -> Self {
        let schema = schemars::schema_for!(T).to_value();
        let is_struct = schema["type"] == "object"
            && schema["properties"].is_object()
            && ["oneOf", "anyOf"].iter().all(|choice| schema[choice].is_null())
            && schema.get("additionalProperties").is_none_or(|more| more == false);
        if is_struct { Self::taking::<T>("") } else { Self::taking::<Wrapped<T>>("/answer") }
    }

    fn taking<A: DeserializeOwned + JsonSchema + 'static>(pointer: &'static str) -> Self {
        let tool = Tool::new(NAME, DESCRIPTION, |_: A| async { Err(NOT_ALONE) });
        Self { tool, pointer, fits: |arguments| A::deserialize(arguments).is_ok() }
    }

    /// Accepts a single valid `final_answer` call as the answer, and sends any other answer back.
    pub fn judge(&self, text: String, turn: Next) -> (String, Next) {
        let offered = match (&turn, turn.calls()) {
            (_, [call]) if call.name == NAME => &call.arguments,
            // A model may write the JSON in its text.
            (Next::Answer, _) => text.trim_start_matches("```json").trim_matches('`'),
            _ => return (text, turn),
        };
        match (self.read(offered), turn) {
            (Some(answer), _) => (answer, Next::Answer),
            (None, Next::Answer) => (text, Next::SendBack(NOT_CALLED.into())),
            (None, turn) => (text, turn),
        }
    }

    fn read(&self, arguments: &str) -> Option<String> {
        let arguments = self.tool.decode(arguments).ok().filter(self.fits)?;
        Some(arguments.pointer(self.pointer).unwrap_or(&Value::Null).to_string())
    }
}

/// Whether the model has just answered in prose, and been told not to.
pub(crate) fn was_just_missed(messages: &[Message]) -> bool {
    matches!(messages.last(), Some(Message::User(text)) if text == NOT_CALLED)
}
