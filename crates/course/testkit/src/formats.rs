//! A scripted model that answers in whichever of the three formats it is asked in.

use serde_json::{Value, json};

use crate::{Reply, Request, Server, server::in_turn};

/// The values of `--api`.
pub const APIS: [&str; 3] = ["chat", "responses", "messages"];

impl Server {
    /// Gives each of these [`chat`](crate::chat) replies in turn, in the format of the request's
    /// path, and streamed if the request asks for that. Each has some reasoning, `thought-N`.
    pub fn model(replies: impl IntoIterator<Item = Reply>) -> Self {
        let (mut next, mut count) = (in_turn(Vec::from_iter(replies)), 0);
        Self::answering(move |request| {
            count += 1;
            match next() {
                Reply::Http(200, _, body) => translate(body.parse().unwrap(), count, request),
                other => other,
            }
        })
    }
}

fn translate(mut completion: Value, count: usize, request: &Request) -> Reply {
    let (thought, message) = (format!("thought-{count}"), &mut completion["choices"][0]["message"]);
    for call in message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
        call["id"] = format!("{}_{count}", call["id"].as_str().unwrap()).into();
    }
    let (whole, events) = match request.path.rsplit('/').next() {
        Some("responses") => response(message, &thought),
        Some("messages") => anthropic_message(message, &thought),
        _ => {
            message["reasoning_content"] = thought.into();
            let chunk = json!({"choices": [{"delta": message, "finish_reason": "stop"}]});
            (completion, vec![chunk])
        }
    };
    if request.body["stream"] != true {
        return Reply::json(&whole);
    }
    let events = events.iter().map(|event| format!("data: {event}\n\n"));
    Reply::Stream(events.collect(), std::time::Duration::ZERO)
}

/// The whole reply, and the events that stream it.
type Written = (Value, Vec<Value>);

fn response(message: &Value, thought: &str) -> Written {
    let reasoning =
        json!({"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": thought});
    let (mut output, mut events) = (vec![reasoning], Vec::new());
    if let Some(text) = message["content"].as_str() {
        let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
        output.push(json!({"type": "message", "id": "msg", "status": "completed", "role": "assistant", "content": content}));
        events.push(json!({"type": "response.output_text.delta", "delta": text}));
    }
    output.extend(calls(message).map(|(id, name, arguments)| {
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments})
    }));
    let response = json!({"status": "completed", "output": output});
    events.push(json!({"type": "response.completed", "response": response}));
    (response, events)
}

fn anthropic_message(message: &Value, thought: &str) -> Written {
    let mut blocks = vec![json!({"type": "thinking", "thinking": "Hm.", "signature": thought})];
    blocks.extend(message["content"].as_str().map(|text| json!({"type": "text", "text": text})));
    blocks.extend(calls(message).map(|(id, name, arguments)| {
        json!({"type": "tool_use", "id": id, "name": name, "input": arguments.parse::<Value>().unwrap()})
    }));
    let start = |(index, block)| json!({"type": "content_block_start", "index": index, "content_block": block});
    let events = blocks.iter().enumerate().map(start).chain([json!({"type": "message_stop"})]);
    (json!({"content": blocks}), events.collect())
}

fn calls(message: &Value) -> impl Iterator<Item = (&Value, &Value, &str)> {
    message["tool_calls"].as_array().into_iter().flatten().map(|call| {
        let function = &call["function"];
        (&call["id"], &function["name"], function["arguments"].as_str().unwrap())
    })
}

impl Request {
    /// Checks that this is in the format `api`, and holds each of `parts` somewhere in its JSON.
    #[track_caller]
    pub fn expect(&self, api: &str, parts: &[&str]) {
        crate::expect_contains("the path", api, &self.path);
        let body = self.body.to_string();
        parts.iter().for_each(|part| crate::expect_contains(api, part, &body));
    }
}
