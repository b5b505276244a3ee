//! Guesses a number of tokens from the length of a text.

use serde_json::Value;

use crate::{Message, Reasoning, Reply, Usage};

/// A rule of thumb for English text.
pub(crate) const BYTES_A_TOKEN: usize = 4;

/// Services scale a picture down to about this many tokens, whatever its size in bytes.
const IMAGE_TOKENS: usize = 1_600;

pub(crate) fn prompt(messages: &[Message], tools: &[Value]) -> u64 {
    let tools = tools.iter().map(|tool| tool.to_string().len());
    tokens_in(messages.iter().map(bytes_in).chain(tools).fold(0, usize::saturating_add))
}

/// The size of `message`, as the bytes of text that would take the same number of tokens.
fn bytes_in(message: &Message) -> usize {
    let thought = |it: &Reasoning| (it.tokens.unwrap_or(0).min(1 << 20) as usize) * BYTES_A_TOKEN;
    let written = || message.to_json().to_string().len();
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
    let calls = reply.calls.iter().map(|call| call.name.len() + call.arguments.len());
    let completion_tokens = tokens_in(reply.text.len() + calls.sum::<usize>());
    Usage { estimated: true, ..Usage::new(prompt_tokens, completion_tokens) }
}

fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_A_TOKEN) as u64
}
