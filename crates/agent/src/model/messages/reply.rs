//! Reads a reply of the Messages API.

use serde_json::Value;

use crate::{
    Finish, Reply, Usage,
    model::json::{Reading, call_of, count_of, text_of},
};

/// The field of a reply that holds its blocks.
pub(super) const BLOCKS: &str = "content";

/// `None` if `body` is not in this format.
pub(in crate::model) fn read(body: &Value) -> Option<Reading> {
    let mut blocks = body[BLOCKS].as_array()?.clone();
    let finish = match text_of(&body["stop_reason"]) {
        "max_tokens" | "model_context_window_exceeded" | "pause_turn" => Finish::CutOff,
        "refusal" => Finish::Filtered,
        "schema_enforcement_failed" => Finish::BadCall("it did not fit its schema".into()),
        _ => Finish::Done,
    };
    let mut cut = None;
    match finish {
        Finish::Done => {}
        // Thinking that was cut off has no signature, so it cannot go back.
        Finish::CutOff => cut = blocks.pop_if(|last| last["type"] != "text"),
        _ => blocks.retain(|block| !is_a_call(block)),
    }
    let mut reply = Reply { finish, usage: read_usage(&body["usage"]), ..read_blocks(&blocks) };
    for mut call in read_blocks(cut.as_slice()).calls {
        // It can look whole, with only some of its arguments.
        if call.arguments.parse::<Value>().is_ok() {
            call.arguments.pop();
        }
        reply.calls.push(call);
    }
    // Thinking is signed, and has to go back in its place among the other blocks.
    let has_more = blocks.iter().any(|block| block["type"] != "text" && !is_a_call(block));
    Some((reply, has_more.then(|| (BLOCKS.into(), blocks.into())).into_iter().collect()))
}

pub(super) fn read_blocks(blocks: &[Value]) -> Reply {
    let texts = blocks.iter().filter(|block| block["type"] == "text");
    let calls = blocks.iter().filter(|block| is_a_call(block));
    Reply {
        calls: calls.map(|call| call_of(&call["id"], &call["name"], &call["input"])).collect(),
        ..Reply::text(texts.map(|block| text_of(&block["text"])).collect::<String>())
    }
}

fn is_a_call(block: &Value) -> bool {
    block["type"] == "tool_use"
}

/// Here, unlike in the other formats, `input_tokens` leaves out what went into or came from the cache.
fn read_usage(given: &Value) -> Option<Usage> {
    let sent = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let sent = sent.iter().map(|name| count_of(&given[name])).fold(0, u64::saturating_add);
    let usage = Usage {
        cached_tokens: count_of(&given["cache_read_input_tokens"]),
        cache_write_tokens: count_of(&given["cache_creation_input_tokens"]),
        reasoning_tokens: count_of(&given["output_tokens_details"]["thinking_tokens"]),
        ..Usage::new(sent, count_of(&given["output_tokens"]))
    };
    (usage.total_tokens > 0).then_some(usage)
}
