//! Scripted replies in the chat format.

use serde_json::{Value, json};

use crate::{Reply, Request, Server, server::in_turn};

/// A completion that holds this message.
pub fn completion(message: Value, finish_reason: &str) -> Reply {
    Reply::json(&json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

/// The model answers.
pub fn answer(text: &str) -> Reply {
    completion(json!({"role": "assistant", "content": text}), "stop")
}

/// A server whose model gives `replies` in turn, and then the last for ever. As a judge, it says
/// that the first sentence supports each claim, unless the claim holds one of the `false_words`.
pub fn with_judge(
    replies: impl IntoIterator<Item = Reply>,
    false_words: &'static [&str],
) -> Server {
    let mut next = in_turn(Vec::from_iter(replies));
    Server::answering(move |request| as_judge(request, false_words).unwrap_or_else(&mut next))
}

/// That judge's reply, if the request is for a judge.
pub fn as_judge(request: &Request, false_words: &[&str]) -> Option<Reply> {
    let claim = request.said_by("user").pop()?.strip_prefix("Claim: ")?;
    Some(answer(if false_words.iter().any(|word| claim.contains(word)) { "no" } else { "yes 1" }))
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
