//! Writes a chat request.

use agent_tools::Image;
use serde_json::{Value, json};

use super::reply::REASONING_FIELDS;
use crate::{
    Message, Request, ToolChoice,
    model::{
        entry::{Entry, Said},
        json::without_nulls,
    },
};

pub(in crate::model) fn write(request: Request<'_>, entries: &[Entry<'_>]) -> Value {
    let tool_choice = match request.tool_choice {
        ToolChoice::Auto => Value::Null,
        ToolChoice::None => "none".into(),
        ToolChoice::Required => "required".into(),
        ToolChoice::Tool(name) => json!({"type": "function", "function": {"name": name}}),
    };
    let has_tools = !request.tools.is_empty();
    json!({
        "messages": messages(entries),
        "tools": has_tools.then_some(request.tools),
        "tool_choice": has_tools.then_some(tool_choice),
        "max_tokens": request.max_tokens,
        "temperature": request.settings.temperature,
        "seed": request.settings.seed,
        "reasoning_effort": request.settings.reasoning_effort,
        "stream": request.is_streamed().then_some(true),
        "stream_options": request.is_streamed().then(|| json!({"include_usage": true})),
    })
}

fn messages(entries: &[Entry<'_>]) -> Vec<Value> {
    let (mut messages, mut pictures) = (Vec::new(), Vec::new());
    for (index, entry) in entries.iter().enumerate() {
        messages.push(match entry {
            Entry::System(text) => json!({"role": "system", "content": text}),
            Entry::User(text, images) if images.is_empty() => user(json!(text)),
            Entry::User(text, images) => user(parts(text, images).collect()),
            Entry::Assistant(said) => assistant(said),
            Entry::Tool(id, text, images) => {
                if !images.is_empty() {
                    pictures.extend(parts(&format!("From the result of the call {id}:"), images));
                }
                json!({"role": "tool", "tool_call_id": id, "content": text})
            }
        });
        // Only a user's message can hold an image, and it must not come between two results.
        if !pictures.is_empty() && !matches!(entries.get(index + 1), Some(Entry::Tool(..))) {
            messages.push(user(std::mem::take(&mut pictures).into()));
        }
    }
    messages
}

fn user(content: Value) -> Value {
    json!({"role": "user", "content": content})
}

fn parts(text: &str, images: &[&Image]) -> impl Iterator<Item = Value> {
    let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
    let image = |image: &&Image| json!({"type": "image_url", "image_url": {"url": image.url()}});
    text.into_iter().chain(images.iter().map(image))
}

fn assistant(said: &Said<'_>) -> Value {
    let calls = said.calls.iter().zip(&said.signatures).map(|(call, signature)| {
        without_nulls(json!({
            "id": call.id,
            "type": "function",
            "function": {"name": call.wire_name(), "arguments": call.wire_arguments()},
            "extra_content": signature,
        }))
    });
    let has_calls = !said.calls.is_empty();
    let mut message = json!({
        "role": "assistant",
        "content": (!said.text.is_empty() || !has_calls).then_some(said.text),
        "tool_calls": has_calls.then(|| calls.collect::<Value>()),
    });
    for field in REASONING_FIELDS {
        message[field] = json!(said.reasoning.and_then(|reasoning| reasoning.get(field)));
    }
    without_nulls(message)
}

impl Message {
    /// The message in OpenAI's chat format, with only the fields that every provider knows.
    /// Reasoning has none of those, and is null.
    pub fn to_json(&self) -> Value {
        messages(&Entry::all(std::slice::from_ref(self), None)).pop().unwrap_or_default()
    }
}
