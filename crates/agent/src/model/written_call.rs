//! Spots a tool call that a model wrote into its text, where it would pass for an answer.

use serde_json::{Deserializer, Value};

/// Each `{` costs an attempt to parse, so only this many are tried.
const MAX_BRACES: usize = 50;

/// How the common families of models open a call.
const MARKS: [&str; 11] = [
    "<tool_call>",
    "<function=",
    "[TOOL_CALLS]",
    "<|python_tag|>",
    "<|tool_call|>",
    "<|tool_call_start|>",
    "<|tool_call_begin|>",
    "<｜tool▁call▁begin｜>",
    "invoke name=\"",
    "to=functions.",
    "```tool_code",
];

/// Whether `text` holds a call: as Python, in a model family's markup, or as JSON.
pub(crate) fn is_in(text: &str, tools: &[Value]) -> bool {
    let is_tool = |name: &str| tools.iter().any(|tool| tool["function"]["name"] == name);
    let (name, rest) = split_name(text.trim_start_matches('['));
    let is_python = is_tool(name) && rest.starts_with('(') && rest.ends_with([')', ']']);
    !tools.is_empty() && (is_python || has_markup(text, is_tool) || has_json(text, tools, is_tool))
}

/// Whether a call follows one of the marks. Prose that only mentions a mark is still an answer.
fn has_markup(text: &str, is_tool: impl Fn(&str) -> bool) -> bool {
    MARKS.iter().flat_map(|mark| text.match_indices(mark)).any(|(start, mark)| {
        let (before, after) = (&text[..start], text[start + mark.len()..].trim_start());
        let is_followed_by_a_call = match split_name(after) {
            ("", "") => before.is_empty() || before.ends_with('\n'),
            ("", rest) => rest.starts_with(['{', '[', '<']) && !rest.starts_with("</"),
            (name, rest) => is_tool(name) || rest.starts_with(['{', '[', '<', '>', '(', '"']),
        };
        is_followed_by_a_call && !before.ends_with('`')
    })
}

fn has_json(text: &str, tools: &[Value], is_tool: impl Fn(&str) -> bool) -> bool {
    let body = text.trim_start_matches("```json").trim_start_matches('`').trim_start();
    let is_all_json = body.starts_with(['{', '[']);
    let fit_a_tool = |given: &serde_json::Map<String, Value>| {
        let mut known = tools.iter().map(|tool| &tool["function"]["parameters"]["properties"]);
        known.any(|known| given.keys().all(|name| known.get(name).is_some()))
    };
    text.match_indices('{').take(MAX_BRACES).any(|(start, _)| {
        let Some(Ok(object)) = Deserializer::from_str(&text[start..]).into_iter::<Value>().next()
        else {
            return false;
        };
        let name = ["name", "tool", "function"].iter().find_map(|key| object[key].as_str());
        // Plenty of data has a name and parameters, so an unknown name needs more than that.
        let has_arguments = object["arguments"].is_object()
            || object["parameters"].as_object().is_some_and(fit_a_tool);
        name.is_some_and(|name| is_tool(name) || (is_all_json && has_arguments))
    })
}

fn split_name(text: &str) -> (&str, &str) {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let rest = text.trim_start_matches(is_in_name);
    // Kimi writes `functions.NAME`.
    match rest.strip_prefix('.').filter(|_| text.starts_with("functions.")) {
        Some(named) => named.split_at(named.len() - named.trim_start_matches(is_in_name).len()),
        None => text.split_at(text.len() - rest.len()),
    }
}
