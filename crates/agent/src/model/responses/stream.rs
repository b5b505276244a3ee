//! Reads a streamed response. Its last event holds the whole of it.

use agent_http::Assembler;
use serde_json::{Value, json};

use super::reply::ITEMS;
use crate::model::json::{list_of, text_of};

#[derive(Default)]
pub(in crate::model) struct Events {
    /// Each finished item, with its place in the output.
    items: Vec<(Option<u64>, Value)>,
    response: Option<Value>,
    has_text: bool,
    /// Whether the next text starts a new message.
    is_between_messages: bool,
}

impl Assembler for Events {
    fn add(&mut self, event: Value) -> String {
        match text_of(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => {
                let gap = if std::mem::take(&mut self.is_between_messages) { "\n\n" } else { "" };
                self.has_text = true;
                return format!("{gap}{}", text_of(&event["delta"]));
            }
            "output_item.done" => {
                self.is_between_messages = self.has_text;
                self.items.push((event["output_index"].as_u64(), event["item"].clone()));
            }
            status @ ("completed" | "incomplete" | "failed" | "done") => {
                let mut response =
                    json!(event["response"].as_object().cloned().unwrap_or_default());
                if response["status"].is_null() {
                    response["status"] = status.into();
                }
                self.response = Some(response);
            }
            _ => {}
        }
        String::new()
    }

    fn is_over(&self) -> bool {
        self.response.is_some()
    }

    fn finish(mut self: Box<Self>, _: bool) -> Option<Value> {
        let mut response = self.response?;
        // OpenAI asks for the items back as they were streamed, and some gateways do not repeat them.
        if self.items.len() >= list_of(&response[ITEMS]).len() {
            self.items.sort_by_key(|(place, _)| *place);
            response[ITEMS] = self.items.into_iter().map(|(_, item)| item).collect();
        }
        Some(response)
    }
}
