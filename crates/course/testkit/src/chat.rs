//! Scripted replies in the chat format.

use serde_json::{Value, json};

use crate::Reply;

/// A completion that holds this message.
pub fn completion(message: Value, finish_reason: &str) -> Reply {
    Reply::json(&json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

/// The model answers.
pub fn answer(text: &str) -> Reply {
    completion(json!({"role": "assistant", "content": text}), "stop")
}

/// The model calls one tool.
pub fn call(name: &str, arguments: Value) -> Reply {
    calls(&[(name, arguments)])
}

/// The model calls several tools in one reply.
pub fn calls(calls: &[(&str, Value)]) -> Reply {
    let calls = calls.iter().enumerate().map(|(index, (name, arguments))| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        json!({"id": format!("id{index}"), "type": "function", "function": function})
    });
    completion(json!({"role": "assistant", "tool_calls": calls.collect::<Value>()}), "tool_calls")
}

/// One event of a streamed reply.
pub fn delta(delta: Value) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": delta}]}))
}

/// The model streams these events, and then the mark of the end.
pub fn stream(events: impl IntoIterator<Item = String>) -> Reply {
    let events = events.into_iter().chain(["data: [DONE]\n\n".into()]);
    Reply::Stream(events.collect(), std::time::Duration::from_millis(2))
}

/// The model streams an answer in these pieces.
pub fn streamed_answer(pieces: &[&str]) -> Reply {
    stream(pieces.iter().map(|piece| delta(json!({"content": piece}))))
}
