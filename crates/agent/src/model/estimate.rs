//! Guesses a number of tokens from the length of a text.

use serde_json::Value;

use crate::{Message, Reasoning, Reply, Usage};

/// A rule of thumb for English text.
pub(crate) const BYTES_A_TOKEN: usize = 4;

/// Services scale a picture down to about this many tokens, whatever its size in bytes.
const IMAGE_TOKENS: usize = 1_600;

pub(crate) fn prompt(messages: &[Message], tools: &[Value]) -> u64 {
    let tools = tools.iter().map(|tool| weight(&tool.to_string()));
    tokens_in(messages.iter().map(bytes_in).chain(tools).fold(0, usize::saturating_add))
}

/// The size of `message`, as the bytes of text that would take the same number of tokens.
fn bytes_in(message: &Message) -> usize {
    let thought = |it: &Reasoning| (it.tokens.unwrap_or(0).min(1 << 20) as usize) * BYTES_A_TOKEN;
    let written = || weight(&message.to_json().to_string());
    match message {
        Message::Image(_) => IMAGE_TOKENS * BYTES_A_TOKEN,
        Message::Reasoning(reasoning) => thought(reasoning),
        Message::Assistant(_, calls) => {
            written()
                + calls.iter().filter_map(|it| it.reasoning.as_deref()).map(thought).sum::<usize>()
        }
        _ => written(),
    }
}

pub(crate) fn usage(prompt_tokens: u64, reply: &Reply) -> Usage {
    let calls = reply.calls.iter().map(|call| call.name.len() + weight(&call.arguments));
    let completion_tokens = tokens_in(weight(&reply.text) + calls.sum::<usize>());
    Usage { estimated: true, ..Usage::new(prompt_tokens, completion_tokens) }
}

/// The length of `text`, with more for its numbers. Many models take a whole token for each digit,
/// and one for the space or comma before a number.
fn weight(text: &str) -> usize {
    let numbers = text.as_bytes().split(|byte| !byte.is_ascii_digit());
    let tokens: usize = numbers.filter(|it| !it.is_empty()).map(|digits| digits.len() + 1).sum();
    text.len() + tokens * (BYTES_A_TOKEN - 1)
}

fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_A_TOKEN) as u64
}
