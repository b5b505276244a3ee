//! Reads a streamed response. OpenAI sends each item three times: in pieces, whole, and again in the
//! last event. Other servers leave out one or two of those.

use std::collections::BTreeMap;

use agent_http::{Assembler, Piece};
use serde_json::{Value, json};

use super::reply::ITEMS;
use crate::model::json::{list_of, text_of};

#[derive(Default)]
pub(in crate::model) struct Events {
    /// The items so far, by their place in the output.
    items: BTreeMap<u64, Value>,
    /// How many of them have come whole.
    whole: usize,
    response: Option<Value>,
    /// The place of the message whose text was shown last.
    speaking: Option<u64>,
}

impl Assembler for Events {
    fn add(&mut self, event: Value) -> Vec<Piece> {
        let place = event["output_index"].as_u64().unwrap_or(self.whole as u64);
        let (item, delta) = (&event["item"], text_of(&event["delta"]));
        let piece = match text_of(&event["type"]).trim_start_matches("response.") {
            "output_item.added" if item["type"] == "function_call" => {
                self.items.insert(place, item.clone());
                Some(Piece::call_of(text_of(&item["name"])))
            }
            "output_item.added" if item["type"] == "message" => {
                self.items.insert(place, empty_message(&item["phase"]));
                None
            }
            "function_call_arguments.delta" => {
                let is_newest = self.items.keys().next_back() == Some(&place);
                let call = self.items.get_mut(&place).filter(|call| call.is_object());
                call.and_then(|call| {
                    append(&mut call["arguments"], delta);
                    Piece::of_arguments(text_of(&call["name"]), delta).filter(|_| is_newest)
                })
            }
            "output_text.delta" | "refusal.delta" => {
                let message = self.items.entry(place).or_insert(empty_message(&Value::Null));
                message.pointer_mut("/content/0/text").into_iter().for_each(|it| append(it, delta));
                let is_another = self.speaking.replace(place).is_some_and(|last| last != place);
                Piece::of_text(&format!("{}{delta}", if is_another { "\n\n" } else { "" }))
            }
            "output_item.done" => {
                self.items.insert(place, item.clone());
                self.whole += 1;
                None
            }
            status @ ("completed" | "incomplete" | "failed" | "done") => {
                let mut response =
                    json!(event["response"].as_object().cloned().unwrap_or_default());
                if response["status"].is_null() {
                    response["status"] = status.into();
                }
                self.response = Some(response);
                None
            }
            _ => None,
        };
        Vec::from_iter(piece)
    }

    fn is_over(&self) -> bool {
        self.response.is_some()
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Value> {
        let mut response = self.response?;
        // OpenAI asks for the items back as they were streamed.
        if self.whole >= list_of(&response[ITEMS]).len() {
            response[ITEMS] = self.items.into_values().collect();
        }
        Some(response)
    }
}

fn empty_message(phase: &Value) -> Value {
    let content = json!([{"type": "output_text", "text": ""}]);
    json!({"type": "message", "role": "assistant", "phase": phase, "content": content})
}

fn append(whole: &mut Value, piece: &str) {
    match whole {
        Value::String(text) => *text += piece,
        other => *other = piece.into(),
    }
}
