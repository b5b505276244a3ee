//! A few rules in place of a model, so that the project runs and is tested with no key.

use agent_loop::{Message, Model, Reply, Request};
use serde_json::json;

pub fn model() -> Model {
    Model::from_fn(|request| {
        Ok(match request.messages.last() {
            Some(Message::User(text)) => choose_a_tool(text, &request),
            Some(Message::Tool(_, result)) => answer(result),
            _ => Reply::default(),
        })
    })
}

fn choose_a_tool(text: &str, request: &Request) -> Reply {
    let (first_word, rest) = text.split_once(' ').unwrap_or((text, "{}"));
    let is_a_tool = request.tools.iter().any(|tool| tool["function"]["name"] == first_word);
    if is_a_tool && rest.trim_start().starts_with('{') {
        return Reply::call(first_word, rest);
    }
    let tool = if text.to_lowercase().contains("refund") { "refund" } else { "find_order" };
    match text.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok()) {
        Some(order) => Reply::call(tool, json!({"order": order})),
        None => answer("I only know order numbers, and a tool's name followed by its JSON."),
    }
}

fn answer(reply: &str) -> Reply {
    Reply::call("final_answer", json!({"reply": reply}))
}
