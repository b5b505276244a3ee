//! The model that the agents talk to. It takes no time, so only the programs are measured.

use serde_json::{Value, json};

const TOPICS: [&str; 3] = ["tubeless tyres", "gravel bikes", "chain wax"];
pub const ANSWER: &str = "Push gravel bikes: they are the fastest-growing category in Europe.";

pub fn tool_results(request: &Value) -> usize {
    let messages = request["messages"].as_array().into_iter().flatten();
    messages.filter(|message| message["role"] == "tool").count()
}

/// Asks for one search a request, and answers once it has seen every result.
pub fn completion(request: &Value) -> Value {
    let searches = tool_results(request);
    let (message, finish_reason) = match TOPICS.get(searches) {
        Some(topic) => {
            let arguments = json!({"topic": topic}).to_string();
            let function = json!({"name": "search_notes", "arguments": arguments});
            let call =
                json!({"id": format!("call_{searches}"), "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": ANSWER}), "stop"),
    };
    reply(
        "chat.completion",
        json!({"index": 0, "message": message, "finish_reason": finish_reason}),
    )
}

/// One event of a streamed reply.
pub fn chunk(text: &str, finish_reason: Option<&str>) -> String {
    let choice = json!({"index": 0, "delta": {"content": text}, "finish_reason": finish_reason});
    format!("data: {}\n\n", reply("chat.completion.chunk", choice))
}

fn reply(object: &str, choice: Value) -> Value {
    json!({"id": "1", "object": object, "created": 0, "model": "scripted", "choices": [choice]})
}
