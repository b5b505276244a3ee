//! Recognises a call that was cut off at the limit on a reply. Whatever the server makes of it, the
//! loop gets [`Finish::CutOff`], and a last call whose arguments are not valid JSON.

use serde_json::Value;

use crate::{Finish, Reply, ToolCall};

/// Some servers say that a reply ended with its calls, although it ended at `limit`.
pub(super) fn mark(reply: &mut Reply, limit: u64) {
    let is_at_limit = reply.usage.is_some_and(|usage| usage.completion_tokens >= limit);
    if is_at_limit && reply.calls.last().is_some_and(|call| breaks_off(&call.arguments)) {
        reply.finish = Finish::CutOff;
    }
}

/// The call in Groq's `failed_generation`, if it failed by being cut off.
pub(super) fn in_attempt(attempt: &str) -> Option<ToolCall> {
    let (name, json, arguments) = match attempt.strip_prefix("<function=") {
        Some(rest) => rest.split_once('>').map(|(name, json)| (name, json, json))?,
        None => {
            let name = attempt.split_once("\"name\"")?.1.split('"').nth(1)?;
            let after = attempt.split_once("\"arguments\"").map_or("", |(_, after)| after);
            (name, attempt, after.trim_start_matches([':', ' ']))
        }
    };
    // A model that forgets one last brace has made a bad call, and was not cut off.
    let lacks_a_brace = format!("{json}}}").parse::<Value>().is_ok();
    (breaks_off(json) && !lacks_a_brace).then(|| ToolCall::new(name, arguments))
}

fn breaks_off(json: &str) -> bool {
    json.parse::<Value>().is_err_and(|error| error.is_eof())
}
