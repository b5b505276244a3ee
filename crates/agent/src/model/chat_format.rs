//! OpenAI's chat format, to and from the types of the seam.

use serde_json::{Value, json};

use crate::{Finish, Message, Reply, Request, ToolCall, ToolChoice, Usage};

/// Starts the finish reason with which a recording keeps a [`Finish::BadCall`].
const MALFORMED: &str = "malformed: ";

/// The messages and tools of a request. `amend` may add to a message that has calls.
pub(super) fn conversation(request: Request<'_>, amend: impl Fn(&mut Value, &[ToolCall])) -> Value {
    let write = |message: &Message| {
        let mut json = message.to_json();
        if let Message::Assistant(_, calls) = message {
            amend(&mut json, calls);
        }
        json
    };
    let mut body = json!({"messages": request.messages.iter().map(write).collect::<Value>()});
    if !request.tools.is_empty() {
        body["tools"] = request.tools.into();
        body["tool_choice"] = match request.tool_choice {
            ToolChoice::Auto => Value::Null,
            ToolChoice::None => "none".into(),
            ToolChoice::Required => "required".into(),
            ToolChoice::Tool(name) => json!({"type": "function", "function": {"name": name}}),
        };
    }
    body
}

/// `None` if `body` is no chat completion at all.
pub(super) fn read_reply(body: &Value) -> Option<Reply> {
    let choice = body["choices"].as_array()?.first().unwrap_or(&Value::Null);
    let message = &choice["message"];
    let text: String = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => text_of(content).into(),
    };
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    Some(Reply {
        text: if text.is_empty() { text_of(&message["refusal"]).into() } else { text },
        calls: calls.map(read_call).collect(),
        finish: read_finish(text_of(&choice["finish_reason"])),
        usage: read_usage(&body["usage"]),
    })
}

fn read_call(call: &Value) -> ToolCall {
    let arguments = match &call["function"]["arguments"] {
        Value::String(text) => text.clone(),
        object => object.to_string(),
    };
    let id = text_of(&call["id"]).into();
    ToolCall { id, ..ToolCall::new(text_of(&call["function"]["name"]), arguments) }
}

fn read_finish(reason: &str) -> Finish {
    if let Some(why) = reason.strip_prefix(MALFORMED) {
        return Finish::BadCall(why.into());
    }
    match &*reason.to_lowercase() {
        "length" | "max_tokens" | "model_length" => Finish::CutOff,
        "safety" | "recitation" | "refusal" => Finish::Filtered,
        other if other.contains("malformed") => Finish::BadCall("it was malformed".into()),
        other if other.contains("content_filter") => Finish::Filtered,
        _ => Finish::Done,
    }
}

pub(super) fn read_usage(usage: &Value) -> Option<Usage> {
    let count = |name: &str| usage[name].as_u64().unwrap_or(0);
    let mut usage = Usage::new(count("prompt_tokens"), count("completion_tokens"));
    usage.total_tokens = usage.total_tokens.max(count("total_tokens"));
    (usage.total_tokens > 0).then_some(usage)
}

/// The completion that [`read_reply`] reads as `reply`, with its calls as the model wrote them.
pub(super) fn write_reply(reply: &Reply) -> Value {
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !reply.calls.is_empty() {
        let write = |ToolCall { id, name, arguments, .. }: &ToolCall| {
            let function = json!({"name": name, "arguments": arguments});
            json!({"id": id, "type": "function", "function": function})
        };
        message["tool_calls"] = reply.calls.iter().map(write).collect();
    }
    let finish = match &reply.finish {
        Finish::Done if reply.calls.is_empty() => "stop".into(),
        Finish::Done => "tool_calls".into(),
        Finish::CutOff => "length".into(),
        Finish::Filtered => "content_filter".into(),
        Finish::BadCall(why) => format!("{MALFORMED}{why}"),
    };
    json!({"choices": [{"message": message, "finish_reason": finish}], "usage": reply.usage})
}

pub(super) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
