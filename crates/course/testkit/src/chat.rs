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
/// that its page's first sentence supports each claim, unless the claim holds one of the `false_words`.
pub fn with_judge(
    replies: impl IntoIterator<Item = Reply>,
    false_words: &'static [&str],
) -> Server {
    let mut next = in_turn(Vec::from_iter(replies));
    Server::answering(move |request| as_judge(request, false_words).unwrap_or_else(&mut next))
}

/// That judge's reply, if the request is for a judge.
pub fn as_judge(request: &Request, false_words: &[&str]) -> Option<Reply> {
    let task =
        request.said_by("user").pop().filter(|it| it.contains("\nGive only these lines: "))?;
    let (pages, parts) = task.rsplit_once("\nAnswer:\n")?;
    let verdicts = parts.lines().map_while(|line| line.split_once(": ")).map(|(number, part)| {
        let cited = part.split(['[', ']']).nth(1).unwrap_or_default();
        let page = pages.split_once(&format!("Page {cited:?}")).map_or(pages, |(_, page)| page);
        let first = page.lines().nth(1).and_then(|line| line.split(' ').next()).unwrap_or_default();
        if part.contains("do not say") || part.ends_with("?\"") {
            format!("{number}: no_claim\n")
        } else if first.is_empty() || false_words.iter().any(|word| part.contains(word)) {
            format!("{number}: not_found\n")
        } else {
            format!("{number}: supported {first}\n")
        }
    });
    let fit = if parts.contains("do not say") { "admits" } else { "full" };
    Some(answer(&format!("{}fit: {fit}", String::from_iter(verdicts))))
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
