//! Reads a reply of the Responses API.

use serde_json::{Map, Value};

use crate::{
    Finish, Reply, Usage,
    model::json::{Reading, call_of, count_of, list_of, text_of},
};

/// The field of a reply that holds its items.
pub(super) const ITEMS: &str = "output";

/// `None` if `body` is not in this format. `limit` is the most tokens that were asked for.
pub(in crate::model) fn read(body: &Value, limit: u64) -> Option<Reading> {
    let mut items = body[ITEMS].as_array()?.clone();
    let usage = read_usage(&body["usage"]);
    // vLLM and llama.cpp report "completed" even for a reply that reached its limit.
    let limit = body["max_output_tokens"].as_u64().unwrap_or(limit);
    let is_at_limit = usage.is_some_and(|usage| usage.completion_tokens == limit);
    let finish = match text_of(&body["incomplete_details"]["reason"]) {
        "content_filter" => Finish::Filtered,
        _ if body["status"] == "incomplete" || is_at_limit => Finish::CutOff,
        _ => Finish::Done,
    };
    let mut cut_call = None;
    match finish {
        Finish::Filtered => items.retain(|item| !is_a_call(item)),
        // Half a call cannot go back, and nor can its reasoning without it.
        Finish::CutOff => {
            let is_whole = |call: &Value| text_of(&call["arguments"]).parse::<Value>().is_ok();
            cut_call = items.pop_if(|last| is_a_call(last) && !is_whole(last));
            items.pop_if(|last| last["type"] == "reasoning");
        }
        _ => {}
    }
    let mut reply = Reply { finish, usage, ..read_items(&items) };
    reply.calls.extend(read_items(cut_call.as_slice()).calls);
    // Even with no reasoning among them, the items have ids and phases that OpenAI wants back.
    Some((reply, Map::from_iter([(ITEMS.into(), items.into())])))
}

pub(super) fn read_items(items: &[Value]) -> Reply {
    let calls = items.iter().filter(|item| is_a_call(item));
    let calls = calls.map(|call| call_of(&call["call_id"], &call["name"], &call["arguments"]));
    // Commentary says what the model is about to do. It is no part of a final answer.
    let has_answer = items.iter().any(|item| item["phase"] == "final_answer");
    let is_said =
        |item: &&Value| item["type"] == "message" && !(has_answer && item["phase"] == "commentary");
    let text = |message: &Value| -> String {
        let parts = list_of(&message["content"]).iter();
        parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())).collect()
    };
    let texts: Vec<String> = items.iter().filter(is_said).map(text).collect();
    Reply { calls: calls.collect(), ..Reply::text(texts.join("\n\n")) }
}

fn is_a_call(item: &Value) -> bool {
    item["type"] == "function_call"
}

fn read_usage(given: &Value) -> Option<Usage> {
    let usage = Usage {
        cached_tokens: count_of(&given["input_tokens_details"]["cached_tokens"]),
        reasoning_tokens: count_of(&given["output_tokens_details"]["reasoning_tokens"]),
        ..Usage::new(count_of(&given["input_tokens"]), count_of(&given["output_tokens"]))
    };
    (usage.total_tokens > 0).then_some(usage)
}

/// Why the response failed, if its status shows a failure and it has no `error` field.
pub(in crate::model) fn failure(body: &Value) -> Option<String> {
    let status = text_of(&body["status"]);
    let is_unfinished = matches!(status, "failed" | "cancelled" | "queued" | "in_progress");
    (is_unfinished && body["error"].is_null()).then(|| format!("its reply's status is {status:?}"))
}
