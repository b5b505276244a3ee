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

/// The model calls several tools in one turn.
pub fn calls(calls: &[(&str, Value)]) -> Reply {
    let calls = calls.iter().enumerate().map(|(index, (name, arguments))| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        json!({"id": format!("id{index}"), "type": "function", "function": function})
    });
    completion(json!({"role": "assistant", "tool_calls": calls.collect::<Value>()}), "tool_calls")
}
