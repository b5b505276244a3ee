//! Spots a tool call that a small model wrote into its text, where it would pass for an answer.

use serde_json::{Deserializer, Value};

/// Each `{` costs an attempt to parse, so only this many are tried.
const MAX_BRACES: usize = 50;

pub(crate) fn is_in(text: &str, tools: &[Value]) -> bool {
    if tools.is_empty() {
        return false;
    }
    if text.contains("<tool_call>") || text.contains("<function=") {
        return true;
    }
    let is_all_json = text
        .trim_start_matches("```json")
        .trim_start_matches('`')
        .trim_start()
        .starts_with(['{', '[']);
    text.match_indices('{').take(MAX_BRACES).any(|(start, _)| {
        let Some(Ok(object)) = Deserializer::from_str(&text[start..]).into_iter::<Value>().next()
        else {
            return false;
        };
        let name = ["name", "tool", "function"].iter().find_map(|key| object[key].as_str());
        let has_arguments = ["arguments", "parameters"].iter().any(|key| object.get(key).is_some());
        // An answer may quote JSON of this shape, so within prose it must name one of our tools.
        name.is_some_and(|name| {
            (is_all_json && has_arguments)
                || tools.iter().any(|tool| tool["function"]["name"] == name)
        })
    })
}
