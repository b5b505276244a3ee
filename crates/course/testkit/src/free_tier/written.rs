//! What the scripted model wrote, counted and cut as a service would.

use serde_json::{Value, json};

use super::Tally;
use crate::{Reply, Request};

const BYTES_A_TOKEN: usize = 4;

pub(super) struct Script {
    model: Box<dyn FnMut(&Request) -> Reply + Send>,
    /// The requests whose replies were cut, with the whole replies. The model would write the same
    /// again, so a script need not repeat itself.
    cut: Vec<(Value, Reply)>,
}

pub(super) struct Written {
    pub message: Value,
    pub finish_reason: Value,
    pub usage: Value,
    pub tokens: u64,
}

pub(super) fn prompt_tokens(request: &Request) -> u64 {
    let tools = request.body.get("tools").map_or(0, |tools| tools.to_string().len());
    (request.body["messages"].to_string().len() + tools).div_ceil(BYTES_A_TOKEN) as u64
}

pub(super) fn reply_limit(request: &Request) -> Option<u64> {
    request.body["max_completion_tokens"].as_u64().or(request.body["max_tokens"].as_u64())
}

pub(super) fn messages(request: &Request) -> &[Value] {
    request.body["messages"].as_array().map_or(&[], Vec::as_slice)
}

impl Script {
    pub fn new(model: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        Self { model: Box::new(model), cut: Vec::new() }
    }

    /// The model's reply. `Err` is a fault that the script has in its place.
    pub fn write(&mut self, request: &Request, tally: &mut Tally) -> Result<Written, Reply> {
        let again = self.cut.iter().position(|(asked, _)| *asked == request.body["messages"]);
        let reply = again.map_or_else(|| (self.model)(request), |it| self.cut.remove(it).1);
        let Reply::Http(200, _, body) = &reply else { return Err(reply) };
        let mut choice = body.parse::<Value>().unwrap()["choices"][0].take();
        let (mut message, mut finish_reason) =
            (choice["message"].take(), choice["finish_reason"].take());
        let room = reply_limit(request).map_or(usize::MAX, |limit| limit as usize * BYTES_A_TOKEN);
        let (bytes, is_cut) = cut(&mut message, room);
        if is_cut {
            finish_reason = "length".into();
            self.cut.push((request.body["messages"].clone(), reply));
        }
        let (prompt, written) = (prompt_tokens(request), bytes.div_ceil(BYTES_A_TOKEN) as u64);
        let tokens = prompt + written;
        (tally.requests, tally.tokens) = (tally.requests + 1, tally.tokens + tokens);
        let usage =
            json!({"prompt_tokens": prompt, "completion_tokens": written, "total_tokens": tokens});
        Ok(Written { message, finish_reason, usage, tokens })
    }
}

/// Cuts the message's text and calls to `room` bytes. Returns their size, and whether any was cut.
fn cut(message: &mut Value, room: usize) -> (usize, bool) {
    let (mut left, mut is_cut) = (room, false);
    let mut keep = |text: Option<&mut Value>| {
        let was_cut = is_cut;
        if let Some(Value::String(text)) = text {
            is_cut |= text.len() > left;
            text.truncate(text.floor_char_boundary(left));
            left = if is_cut { 0 } else { left - text.len() };
        }
        !was_cut
    };
    keep(message.get_mut("content"));
    if let Some(Value::Array(calls)) = message.get_mut("tool_calls") {
        calls.retain_mut(|call| keep(call.pointer_mut("/function/arguments")));
    }
    (room - left, is_cut)
}

impl Written {
    /// The call that the limit fell inside, if it did.
    pub fn cut_call(&self) -> Option<&Value> {
        self.message["tool_calls"].as_array()?.last().filter(|_| self.finish_reason == "length")
    }

    /// As a completion, or as a stream if the request asks for one.
    pub fn into_reply(self, request: &Request) -> Reply {
        let Self { message, finish_reason, usage, .. } = self;
        if request.body["stream"] != true {
            let choice = json!({"message": message, "finish_reason": finish_reason});
            return Reply::json(&json!({"choices": [choice], "usage": usage}));
        }
        let words = message["content"].as_str().unwrap_or_default().split_inclusive(' ');
        let calls = message["tool_calls"].as_array().into_iter().flatten();
        let deltas = words
            .map(|it| json!({"content": it}))
            .chain(calls.map(|it| json!({"tool_calls": [it]})));
        let last = json!({"choices": [{"finish_reason": finish_reason}], "usage": usage});
        let events = String::from_iter(deltas.map(crate::chat::delta));
        Reply::status(200, format!("{events}data: {last}\n\ndata: [DONE]\n\n"))
            .header("content-type", "text/event-stream")
    }
}
