//! Guesses a number of tokens from the length of a text.

use serde_json::Value;

use crate::{Message, Reply, Usage};

/// A rule of thumb for English text.
pub(crate) const BYTES_A_TOKEN: usize = 4;

pub(crate) fn prompt(messages: &[Message], tools: &[Value]) -> u64 {
    let messages = messages.iter().map(|message| message.to_json().to_string());
    tokens_in(messages.chain(tools.iter().map(Value::to_string)).map(|part| part.len()).sum())
}

pub(crate) fn usage(prompt_tokens: u64, reply: &Reply) -> Usage {
    let calls = reply.calls.iter().map(|call| call.name.len() + call.arguments.len());
    let completion_tokens = tokens_in(reply.text.len() + calls.sum::<usize>());
    Usage { estimated: true, ..Usage::new(prompt_tokens, completion_tokens) }
}

fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_A_TOKEN) as u64
}
