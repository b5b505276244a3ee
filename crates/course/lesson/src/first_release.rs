//! Recordings that the first release made. They are the ones with no `about`.

use serde_json::Value;

const SENT_BACK: &str = "Your answer failed its checks.";

/// The tape's `text`, expecting only that an answer is sent back, and not for which reasons. That
/// release gave some reasons that the checks no longer do.
pub(crate) fn without_reasons(text: String) -> String {
    let Ok(mut tape) = text.parse::<Value>() else { return text };
    if tape["kind"] != "recorded" || !tape["about"].is_null() || !text.contains(SENT_BACK) {
        return text;
    }
    for exchange in tape["exchanges"].as_array_mut().into_iter().flatten() {
        if let Some(Value::String(said)) = exchange.pointer_mut("/expect/results/0/0")
            && said.starts_with(SENT_BACK)
        {
            said.truncate(SENT_BACK.len());
        }
    }
    tape.to_string()
}
