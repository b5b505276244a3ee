//! Reads a chat reply. All the lenience about providers' habits is here, to keep the loop plain.

use std::collections::HashSet;

use agent_http::Refusal;
use agent_tools::cut;
use serde_json::Value;

use crate::{Stop, ToolCall, Usage, written_call};

const TRY_AGAIN: &str =
    "Make the call again through tool calling, with a listed tool and the arguments in its schema.";
/// How much of a bad call stays in the conversation.
const BAD_CALL_BYTES: usize = 1_000;

pub(crate) struct Reply {
    pub text: String,
    pub turn: Turn,
    pub usage: Option<Usage>,
}

/// What the model did with its turn.
pub(crate) enum Turn {
    Answer,
    Calls(Vec<ToolCall>),
    /// It tried to call a tool and failed. This is what to tell it.
    BadCall(String),
    Stop(Stop),
}

impl Reply {
    /// `None` if `body` is no chat completion at all.
    pub fn read(body: &Value, request: &Value) -> Option<Self> {
        let choice = body["choices"].as_array()?.first().unwrap_or(&Value::Null);
        let text = read_text(&choice["message"]);
        let calls = read_calls(&choice["message"], request);
        let finish = choice["finish_reason"].as_str().unwrap_or_default().to_lowercase();

        // The calls decide, not the finish reason: some providers say "stop" and call anyway.
        let turn = if !calls.is_empty() {
            Turn::Calls(calls)
        } else if finish.contains("malformed") {
            return Some(Self::bad_call(&text, "it was malformed", body));
        } else if matches!(&*finish, "length" | "max_tokens") {
            Turn::Stop(Stop::CutOff)
        } else if finish.contains("content_filter") {
            Turn::Stop(Stop::Filtered)
        } else if text.is_empty() {
            Turn::Stop(Stop::EmptyReply)
        } else if written_call::is_in(&text, list(&request["tools"])) {
            return Some(Self::bad_call(&text, "it was written as text", body));
        } else {
            Turn::Answer
        };
        Some(Self { text, turn, usage: Usage::read(&body["usage"]) })
    }

    pub fn refused(refusal: &Refusal) -> Self {
        let attempt = refusal.body["error"]["failed_generation"].as_str();
        Self::bad_call(attempt.unwrap_or_default(), &refusal.message, &refusal.body)
    }

    fn bad_call(attempt: &str, why: &str, body: &Value) -> Self {
        let attempt = if attempt.trim().is_empty() { "(a tool call)" } else { attempt };
        Self {
            text: cut(attempt, BAD_CALL_BYTES),
            turn: Turn::BadCall(format!("Error: your tool call was not run: {why}. {TRY_AGAIN}")),
            usage: Usage::read(&body["usage"]),
        }
    }

    pub fn calls(&self) -> &[ToolCall] {
        match &self.turn {
            Turn::Calls(calls) => calls,
            _ => &[],
        }
    }
}

fn read_text(message: &Value) -> String {
    let text = match &message["content"] {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        _ => message["refusal"].as_str().unwrap_or_default().to_owned(),
    };
    // Some local servers leave the model's thinking in its text.
    let said = match text.trim_start().strip_prefix("<think>") {
        Some(thinking) => thinking.split_once("</think>").map_or("", |(_, said)| said),
        None => &text,
    };
    said.trim().to_owned()
}

fn read_calls(message: &Value, request: &Value) -> Vec<ToolCall> {
    let earlier =
        list(&request["messages"]).iter().flat_map(|message| list(&message["tool_calls"]));
    let mut ids: HashSet<String> =
        earlier.filter_map(|call| Some(call["id"].as_str()?.into())).collect();
    let read = |call: &Value| {
        // A result finds its call by id, so an empty or repeated id is replaced.
        let mut id = call["id"].as_str().unwrap_or_default().to_owned();
        let mut number = ids.len();
        while id.trim().is_empty() || !ids.insert(id.clone()) {
            number += 1;
            id = format!("call_{number}");
        }
        ToolCall {
            id,
            name: cut(call["function"]["name"].as_str().unwrap_or_default().trim(), 200),
            arguments: match &call["function"]["arguments"] {
                Value::String(text) => text.clone(),
                object => object.to_string(),
            },
            extra_content: call.get("extra_content").filter(|extra| !extra.is_null()).cloned(),
        }
    };
    list(&message["tool_calls"]).iter().map(read).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
