//! Puts a streamed message together, one block at a time.

use std::collections::BTreeMap;

use agent_http::{Assembler, Piece};
use serde_json::{Map, Value, json};

use crate::model::json::{count_of, text_of};

/// A call's arguments come as pieces of JSON text, which gather under this name.
const ARGUMENTS: &str = "partial_json";

#[derive(Default)]
pub(in crate::model) struct Events {
    blocks: BTreeMap<u64, Map<String, Value>>,
    stop_reason: Value,
    usage: Map<String, Value>,
    is_over: bool,
}

impl Assembler for Events {
    fn add(&mut self, event: Value) -> Vec<Piece> {
        let (index, delta) = (count_of(&event["index"]), &event["delta"]);
        match text_of(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => {
                let block = &event["content_block"];
                self.blocks.insert(index, block.as_object().cloned().unwrap_or_default());
                let call = block["name"].as_str().filter(|_| block["type"] == "tool_use");
                let piece = call.map(Piece::call_of).or(Piece::of_text(text_of(&block["text"])));
                return Vec::from_iter(piece);
            }
            "content_block_delta" => {
                let block = self.blocks.entry(index).or_default();
                for field in ["text", "thinking", "signature", ARGUMENTS] {
                    if let Some(piece) = delta[field].as_str()
                        && let Value::String(whole) = block.entry(field).or_insert("".into())
                    {
                        *whole += piece;
                    }
                }
                return Vec::from_iter(match block.get("name").and_then(Value::as_str) {
                    Some(name) => Piece::of_arguments(name, text_of(&delta[ARGUMENTS])),
                    None => Piece::of_text(text_of(&delta["text"])),
                });
            }
            "message_delta" => {
                if delta["stop_reason"].is_string() {
                    self.stop_reason = delta["stop_reason"].clone();
                }
                self.count(&event["usage"]);
            }
            "message_stop" => self.is_over = true,
            _ => {}
        }
        Vec::new()
    }

    fn is_over(&self) -> bool {
        self.is_over
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Value> {
        let finish = |mut block: Map<String, Value>| {
            if let Some(Value::String(json)) = block.shift_remove(ARGUMENTS)
                && !json.trim().is_empty()
            {
                // Broken JSON stays as text, so that the model can be told of it.
                block.insert("input".into(), json.parse().unwrap_or(Value::String(json)));
            }
            block
        };
        let blocks: Value = self.blocks.into_values().map(finish).collect();
        let message =
            json!({"content": blocks, "stop_reason": self.stop_reason, "usage": self.usage});
        (self.is_over || !self.stop_reason.is_null()).then_some(message)
    }
}

impl Events {
    /// Each count is a total so far, and one that is left out or null stays as it was.
    fn count(&mut self, usage: &Value) {
        let given = usage.as_object().into_iter().flatten().filter(|(_, count)| !count.is_null());
        self.usage.extend(given.map(|(name, count)| (name.clone(), count.clone())));
    }
}
