//! Structured output: the model answers by calling a tool whose schema is the type's.
//!
//! `response_format` would be the other way, but it stops some servers from calling tools at all.

use agent_tools::Tool;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Agent, Cause, Error, Model, ModelError, Stop, ToolChoice, model::next::Next};

const NAME: &str = "final_answer";
const DESCRIPTION: &str = "Give your answer. Call this last and on its own.";
const NOT_ALONE: &str = "this answer was not taken. Read the other results, then give it again.";
const NOT_CALLED: &str =
    "Error: that was not taken as the answer. Give the same reply by calling final_answer.";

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
    /// `is_asked` says whether that has just been done to an answer in prose.
    pub fn judge(&self, text: String, turn: Next, is_asked: &mut bool) -> (String, Next) {
        let was_asked = std::mem::take(is_asked);
        let offered = match (&turn, turn.calls()) {
            (_, [call]) if call.name == NAME => &call.arguments,
            // A model may write the JSON in its text.
            (Next::Answer, _) => text.trim_start_matches("```json").trim_matches('`'),
            _ => return (text, turn),
        };
        match (self.read(offered), turn) {
            (Some(answer), _) => (answer, Next::Answer),
            (None, Next::Answer) if was_asked => (text.clone(), Next::Stop(Stop::Untyped(text))),
            (None, Next::Answer) => {
                *is_asked = true;
                (text, Next::SendBack(NOT_CALLED.into()))
            }
            (None, turn) => (text, turn),
        }
    }

    /// The answer in arguments that are still being written, if they can be read as they stand.
    pub fn so_far(&self, arguments: &str) -> Option<Value> {
        let (mut closers, mut is_escaped) = (String::new(), false);
        for byte in arguments.bytes() {
            match (byte, closers.ends_with('"')) {
                _ if std::mem::take(&mut is_escaped) => {}
                (b'\\', true) => is_escaped = true,
                (b'"', true) | (b'}' | b']', false) => _ = closers.pop(),
                (b'"', false) => closers.push('"'),
                (b'{', false) => closers.push('}'),
                (b'[', false) => closers.push(']'),
                _ => {}
            }
        }
        let closed: String = arguments.chars().chain(closers.chars().rev()).collect();
        closed.parse::<Value>().ok()?.pointer(self.pointer).cloned()
    }

    fn read(&self, arguments: &str) -> Option<String> {
        let arguments = self.tool.decode(arguments).ok().filter(self.fits)?;
        Some(arguments.pointer(self.pointer).unwrap_or(&Value::Null).to_string())
    }
}

impl Model {
    /// Reads a `T` out of `text`, with no agent of your own. A reply that does not fit the type goes
    /// back to the model, as with [`Agent::answering`].
    pub async fn extract<T: DeserializeOwned + JsonSchema + 'static>(
        &self,
        instructions: &str,
        text: &str,
    ) -> Result<T, Error> {
        let agent =
            Agent::new(self.clone(), instructions, []).with_tool_choice(ToolChoice::Required);
        let run = agent.answering::<T>().run(text).await?;
        run.answer_as()?.ok_or_else(|| {
            let cause =
                Cause::Model(ModelError::other(format!("nothing was extracted: {}.", run.stop)));
            Error { cause, run: Some(run.into()) }
        })
    }
}
