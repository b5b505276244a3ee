//! Reads a chat completion, and writes one for a recording.

use serde_json::{Value, json};

use crate::{
    Finish, Reasoning, Reply, ToolCall, Usage,
    model::json::{Reading, call_of, count_of, list_of, text_of},
};

/// DeepSeek and OpenRouter need these fields sent back. Groq and Mistral never send them, and
/// refuse a request that has them.
pub(super) const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning_details"];

/// A recording stores a [`Finish::BadCall`] as a finish reason with this prefix.
const MALFORMED: &str = "malformed: ";

/// `None` if `body` is no chat completion at all.
pub(in crate::model) fn read(body: &Value) -> Option<Reading> {
    let choice = body["choices"].as_array()?.first().unwrap_or(&Value::Null);
    let message = &choice["message"];
    let text = read_content(&message["content"]);
    let reply = Reply {
        text: if text.is_empty() { text_of(&message["refusal"]).into() } else { text },
        calls: list_of(&message["tool_calls"]).iter().map(read_call).collect(),
        finish: read_finish(text_of(&choice["finish_reason"])),
        usage: read_usage(&body["usage"]),
        ..Reply::default()
    };
    let given = REASONING_FIELDS.into_iter().filter(|&field| !message[field].is_null());
    Some((reply, given.map(|field| (field.into(), message[field].clone())).collect()))
}

/// The text of a `content` field, which is a string or a list of parts.
pub(super) fn read_content(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().map(|part| text_of(&part["text"])).collect(),
        content => text_of(content).into(),
    }
}

fn read_call(call: &Value) -> ToolCall {
    let (function, signature) = (&call["function"], call["extra_content"].clone());
    let reasoning = (!signature.is_null()).then(|| Reasoning { signature, ..Reasoning::default() });
    let call = call_of(&call["id"], &function["name"], &function["arguments"]);
    ToolCall { reasoning: reasoning.map(Box::new), ..call }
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

pub(in crate::model) fn read_usage(given: &Value) -> Option<Usage> {
    let counted =
        Usage::new(count_of(&given["prompt_tokens"]), count_of(&given["completion_tokens"]));
    let total_tokens = counted.total_tokens.max(count_of(&given["total_tokens"]));
    // Gemini counts its thinking only in the total.
    let unlisted = if counted.total_tokens > 0 { total_tokens - counted.total_tokens } else { 0 };
    let usage = Usage {
        total_tokens,
        // The second name is DeepSeek's.
        cached_tokens: count_of(&given["prompt_tokens_details"]["cached_tokens"])
            .max(count_of(&given["prompt_cache_hit_tokens"])),
        reasoning_tokens: count_of(&given["completion_tokens_details"]["reasoning_tokens"])
            .max(unlisted),
        ..counted
    };
    (usage.total_tokens > 0).then_some(usage)
}

/// Why the model failed part of the way through this completion, if it did.
pub(in crate::model) fn failure(body: &Value) -> Option<String> {
    let choice = &body["choices"][0];
    let reason = text_of(&choice["finish_reason"]).to_lowercase();
    let has_failed = !choice["error"].is_null()
        || matches!(&*reason, "error" | "abort" | "insufficient_system_resource");
    let said = [&body["error"], &choice["error"]].into_iter().find_map(|it| it["message"].as_str());
    has_failed
        .then(|| said.map_or(format!("its reply ended with the reason {reason:?}"), Into::into))
}

/// The completion that [`read`] reads as `reply`, with its calls as the model wrote them.
pub(in crate::model) fn completion(reply: &Reply) -> Value {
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
    let usage = reply.usage.map(|usage| {
        json!({
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "total_tokens": usage.total_tokens,
            "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
        })
    });
    json!({"choices": [{"message": message, "finish_reason": finish}], "usage": usage})
}
