//! Joins the chunks of a streamed chat reply into one completion, as if it had not been streamed.

use std::collections::HashMap;

use agent_http::{Assembler, Piece};
use serde_json::{Map, Value, json};

use super::reply::read_content;
use crate::model::json::text_of;

/// The fields whose text comes a piece at a time. Any other field comes whole.
const IN_PIECES: [&str; 7] =
    ["content", "refusal", "reasoning", "reasoning_content", "arguments", "text", "summary"];

#[derive(Default)]
pub(in crate::model) struct Chunks {
    message: Map<String, Value>,
    calls: Vec<Value>,
    /// Where in `calls` the latest call with each `index` is.
    open_calls: HashMap<Option<u64>, usize>,
    reasoning_details: Vec<Value>,
    finish_reason: Value,
    usage: Value,
    error: Option<Value>,
}

impl Assembler for Chunks {
    fn add(&mut self, chunk: Value) -> Vec<Piece> {
        let choice = &chunk["choices"][0];
        if !choice["error"].is_null() {
            self.error = Some(json!({"error": choice["error"]}));
            return Vec::new();
        }
        // Each count is a total so far, so the last one is kept.
        for usage in [&chunk["x_groq"]["usage"], &chunk["usage"]] {
            if usage.is_object() {
                self.usage = usage.clone();
            }
        }
        if choice["finish_reason"].as_str().is_some_and(|reason| !reason.is_empty()) {
            self.finish_reason = choice["finish_reason"].clone();
        }
        self.add_delta(choice["delta"].as_object().cloned().unwrap_or_default())
    }

    fn is_over(&self) -> bool {
        self.error.is_some()
    }

    fn finish(self: Box<Self>, has_end_mark: bool) -> Option<Value> {
        // Some servers leave out the end mark, and others the finish reason. Either is enough.
        if self.error.is_some() || (!has_end_mark && self.finish_reason.is_null()) {
            return self.error;
        }
        let mut message = self.message;
        for (field, list) in
            [("tool_calls", self.calls), ("reasoning_details", self.reasoning_details)]
        {
            if !list.is_empty() {
                message.insert(field.into(), list.into());
            }
        }
        let choice = json!({"message": message, "finish_reason": self.finish_reason});
        Some(json!({"choices": [choice], "usage": self.usage}))
    }
}

impl Chunks {
    fn add_delta(&mut self, mut delta: Map<String, Value>) -> Vec<Piece> {
        let calls = objects(delta.shift_remove("tool_calls"));
        let of_calls: Vec<Piece> = calls.flat_map(|piece| self.add_to_call(piece)).collect();
        for piece in objects(delta.shift_remove("reasoning_details")) {
            let goes_on = |last: &&mut Value| {
                ["type", "index"].iter().all(|&field| last[field] == piece[field])
                    && piece["data"].is_null()
            };
            match self.reasoning_details.last_mut().filter(goes_on) {
                Some(last) => merge(last, piece),
                None => self.reasoning_details.push(piece),
            }
        }
        let text = read_content(&delta.shift_remove("content").unwrap_or_default());
        delta.insert("content".into(), text.as_str().into());
        merge_fields(&mut self.message, delta);
        Piece::of_text(&text).into_iter().chain(of_calls).collect()
    }

    /// `index` alone is not enough: Gemini leaves it out, and Ollama has given every call index 0.
    fn add_to_call(&mut self, piece: Value) -> Vec<Piece> {
        let is_given = |value: &Value| value.as_str().is_some_and(|text| !text.is_empty());
        let starts_anew = |call: &Value| {
            let has_arguments = |call: &Value| {
                let arguments = &call["function"]["arguments"];
                arguments.as_str().map_or(arguments.is_object(), |it| it.parse::<Value>().is_ok())
            };
            let is_another_id =
                is_given(&piece["id"]) && is_given(&call["id"]) && piece["id"] != call["id"];
            let is_named = is_given(&piece["function"]["name"]);
            is_another_id || (is_named && has_arguments(&piece) && has_arguments(call))
        };
        let index = piece["index"].as_u64();
        let open = self.open_calls.get(&index).filter(|&&open| !starts_anew(&self.calls[open]));
        let (open, more) = (open.copied(), text_of(&piece["function"]["arguments"]).to_owned());
        match open {
            Some(open) => merge(&mut self.calls[open], piece),
            None => {
                self.open_calls.insert(index, self.calls.len());
                self.calls.push(piece);
            }
        }
        let newest = self.calls.len() - 1;
        let name = text_of(&self.calls[newest]["function"]["name"]);
        let start = open.is_none().then(|| Piece::call_of(name));
        let more = Piece::of_arguments(name, &more).filter(|_| open.unwrap_or(newest) == newest);
        start.into_iter().chain(more).collect()
    }
}

fn merge(whole: &mut Value, piece: Value) {
    if let (Value::Object(whole), Value::Object(piece)) = (whole, piece) {
        merge_fields(whole, piece);
    }
}

fn merge_fields(whole: &mut Map<String, Value>, piece: Map<String, Value>) {
    for (field, more) in piece {
        match (whole.get_mut(&field), more) {
            (Some(Value::String(text)), Value::String(more)) if IN_PIECES.contains(&&*field) => {
                *text += &more;
            }
            (Some(inner @ Value::Object(_)), more @ Value::Object(_)) => merge(inner, more),
            (Some(_), more) if more.is_null() || more == "" => {}
            (_, more) => drop(whole.insert(field, more)),
        }
    }
}

fn objects(list: Option<Value>) -> impl Iterator<Item = Value> {
    let items = if let Some(Value::Array(items)) = list { items } else { Vec::new() };
    items.into_iter().filter(Value::is_object)
}
