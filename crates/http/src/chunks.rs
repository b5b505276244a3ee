//! Puts a streamed chat reply together, into the completion that it would have been unstreamed.

use std::{collections::HashMap, num::NonZeroUsize};

use serde_json::{Map, Value, json};
use sse_core::{SseDecoder, SseEvent};

/// The fields whose text comes a piece at a time. Any other field comes whole.
const IN_PIECES: [&str; 7] =
    ["content", "refusal", "reasoning", "reasoning_content", "arguments", "text", "summary"];

pub(crate) struct Chunks {
    events: SseDecoder,
    message: Value,
    calls: Vec<Value>,
    /// Where in `calls` the latest call with each `index` is.
    open_calls: HashMap<Option<u64>, usize>,
    reasoning_details: Vec<Value>,
    finish_reason: Value,
    usage: Value,
    error: Option<Value>,
    is_over: bool,
}

impl Chunks {
    pub fn new() -> Self {
        Self {
            // The caller caps the whole stream.
            events: SseDecoder::with_limit(NonZeroUsize::MAX),
            message: json!({"role": "assistant"}),
            calls: Vec::new(),
            open_calls: HashMap::new(),
            reasoning_details: Vec::new(),
            finish_reason: Value::Null,
            usage: Value::Null,
            error: None,
            is_over: false,
        }
    }

    /// Takes the next bytes, which may end anywhere, and returns the text that they add.
    pub fn feed(&mut self, mut bytes: &[u8]) -> String {
        let mut text = String::new();
        while !self.is_over
            && let Some(event) = self.events.next(&mut bytes)
        {
            if let Ok(SseEvent::Message(event)) = event {
                text += &self.read(&event.event, event.data.trim());
            }
        }
        text
    }

    /// Whether the service has said that nothing more will come.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// The completion, or the service's error. `None` if the stream broke off before either.
    pub fn finish(mut self) -> Option<Value> {
        // Some servers leave out the end mark, and others the finish reason. One will do.
        if !self.is_over && self.finish_reason.is_null() {
            return None;
        }
        for (field, list) in
            [("tool_calls", self.calls), ("reasoning_details", self.reasoning_details)]
        {
            if !list.is_empty() {
                self.message[field] = list.into();
            }
        }
        let choice = json!({"message": self.message, "finish_reason": self.finish_reason});
        Some(self.error.unwrap_or(json!({"choices": [choice], "usage": self.usage})))
    }

    fn read(&mut self, kind: &str, data: &str) -> String {
        let chunk = match (kind, data.parse::<Value>()) {
            (_, _) if data == "[DONE]" => {
                self.is_over = true;
                return String::new();
            }
            ("error", Ok(chunk)) if chunk["error"].is_null() => json!({"error": chunk}),
            ("error", Err(_)) => json!({"error": data}),
            (_, Ok(chunk)) => chunk,
            // To read past it would leave a hole in the answer.
            ("message", Err(_)) if !data.is_empty() => json!({"error": "a chunk was not JSON"}),
            (_, Err(_)) => return String::new(),
        };
        let choice = &chunk["choices"][0];
        if let Some(error) = [&chunk["error"], &choice["error"]].iter().find(|it| !it.is_null()) {
            (self.error, self.is_over) = (Some(json!({"error": error})), true);
            return String::new();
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
        self.add(choice["delta"].as_object().cloned().unwrap_or_default())
    }

    fn add(&mut self, mut delta: Map<String, Value>) -> String {
        objects(delta.shift_remove("tool_calls")).for_each(|piece| self.add_to_call(piece));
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
        let text: String = match delta.shift_remove("content") {
            Some(Value::String(text)) => text,
            Some(Value::Array(parts)) => {
                parts.iter().filter_map(|it| it["text"].as_str()).collect()
            }
            _ => String::new(),
        };
        delta.insert("content".into(), text.as_str().into());
        merge(&mut self.message, delta.into());
        text
    }

    /// `index` alone is not enough: Gemini leaves it out, and Ollama has given every call index 0.
    fn add_to_call(&mut self, piece: Value) {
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
        match self.open_calls.get(&index).filter(|&&open| !starts_anew(&self.calls[open])) {
            Some(&open) => merge(&mut self.calls[open], piece),
            None => {
                self.open_calls.insert(index, self.calls.len());
                self.calls.push(piece);
            }
        }
    }
}

fn merge(whole: &mut Value, piece: Value) {
    let (Value::Object(whole), Value::Object(piece)) = (whole, piece) else { return };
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

#[cfg(test)]
mod tests {
    use testkit::proptest::{collection::vec, prelude::*};

    use super::*;

    const WORDS: &[&str] = &[
        "content",
        "tool_calls",
        "function",
        "name",
        "arguments",
        "id",
        "index",
        "text",
        "{}",
        "固",
        "reasoning_details",
    ];

    fn read<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> (String, Option<Value>) {
        let mut chunks = Chunks::new();
        (pieces.map(|bytes| chunks.feed(bytes)).collect(), chunks.finish())
    }

    fn any_event() -> impl Strategy<Value = Vec<u8>> {
        let any = || testkit::any_json(WORDS);
        let delta = prop_oneof![
            any(),
            any().prop_map(|content| json!({"content": content})),
            vec(any(), 0..3).prop_map(|it| json!({"tool_calls": it, "reasoning_details": it})),
        ];
        let event = |data: Value| format!("data: {data}\r\n\r\n").into_bytes();
        prop_oneof![
            8 => delta.prop_map(move |delta| event(json!({"choices": [{"delta": delta}]}))),
            1 => any().prop_map(event),
            1 => vec(prop::num::u8::ANY, 0..8),
        ]
    }

    proptest! {
        #![proptest_config(testkit::seeded(300))]

        #[test]
        fn any_stream_cut_anywhere_reads_the_same(events in vec(any_event(), 0..8), size in 1..40_usize) {
            let stream = [&events.concat()[..], b"\n\ndata: [DONE]\n\n"].concat();
            let whole = read([&stream[..]].into_iter());
            prop_assert!(whole.1.is_some());
            prop_assert_eq!(read(stream.chunks(size)), whole);
        }
    }
}
