//! Shows a turn as it happens: the reply in pieces, each call, and how much was sent.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use agent_cli::{Flags, note, piece_of_result};
use agent_loop::{Event, Message};

/// The reply goes to stdout, and the rest to stderr.
pub fn observer(flags: &Flags) -> impl Fn(Event<'_>) + Send + Sync + use<> {
    let (usual, is_json) = (flags.observer(), flags.json);
    let (sent, tokens) = (AtomicUsize::new(0), AtomicU64::new(0));
    move |event| {
        match event {
            Event::Text(_) if is_json => return,
            Event::Text(piece) => return piece_of_result(piece),
            Event::Calling(call) => note!("  ({} {})", call.name, call.arguments),
            Event::HookAsked { text, .. } => note!("  (summary: {text:?})"),
            Event::Asking { messages, .. } => sent.store(count(messages), Relaxed),
            Event::Replied { usage, .. } => tokens.store(usage.prompt_tokens, Relaxed),
            Event::Stopped(run) if run.answer().is_some() => {
                // The answer was not yet among the messages.
                let (sent, kept) = (sent.load(Relaxed), count(&run.messages) - 1);
                let about = if run.this_turn().usage.estimated { "about " } else { "" };
                let tokens = tokens.load(Relaxed);
                note!("  (sent {sent} of {kept} messages, {about}{tokens} tokens)");
            }
            _ => {}
        }
        usual(event);
    }
}

/// Counts the messages. An image or reasoning counts as part of the message beside it.
pub fn count(messages: &[Message]) -> usize {
    messages.iter().filter_map(Message::text).count()
}
