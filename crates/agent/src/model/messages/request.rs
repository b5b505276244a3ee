//! Writes a request to the Messages API.

use agent_tools::Image;
use serde_json::{Map, Value, json};

use super::reply::{BLOCKS, read_blocks};
use crate::{
    Request, ToolCall, ToolChoice,
    model::{
        entry::{Entry, Said, legal_id},
        json::{text_of, without_nulls},
    },
};

/// Writes the body. Chat-format fields in `extra` that have an equivalent here are moved into it.
pub(in crate::model) fn write(
    request: Request<'_>,
    entries: &[Entry<'_>],
    extra: &mut Map<String, Value>,
) -> Value {
    let (mut system, messages) = conversation(entries);
    // There are two prompt-cache marks. One caches the whole request for the next step. The other
    // caches only the tools and the system prompt, for a new or trimmed conversation.
    let cache = extra.get("cache_control").cloned().unwrap_or(json!({"type": "ephemeral"}));
    if let Some(last) = system.last_mut().filter(|_| !cache.is_null()) {
        last["cache_control"] = cache.clone();
    }
    let tool_choice = match request.tool_choice {
        ToolChoice::Auto => Value::Null,
        ToolChoice::None => json!({"type": "none"}),
        ToolChoice::Required => json!({"type": "any"}),
        ToolChoice::Tool(name) => json!({"type": "tool", "name": name}),
    };
    let (thinking, effort) = match request.settings.reasoning_effort.as_deref() {
        None => (None, None),
        Some("none") => (Some(json!({"type": "disabled"})), None),
        effort => (Some(json!({"type": "adaptive"})), effort),
    };
    let format = extra.shift_remove("response_format").filter(|format| format["type"] != "text");
    let format =
        format.map(|it| json!({"type": it["type"], "schema": it["json_schema"]["schema"]}));
    let output_config = without_nulls(json!({"effort": effort, "format": format}));
    let has_tools = !request.tools.is_empty();
    json!({
        "system": (!system.is_empty()).then_some(system),
        "messages": messages,
        "tools": has_tools.then(|| request.tools.iter().map(tool).collect::<Value>()),
        "tool_choice": has_tools.then_some(tool_choice),
        "max_tokens": request.max_tokens,
        "temperature": request.settings.temperature,
        "stop_sequences": extra.shift_remove("stop"),
        "thinking": thinking,
        "output_config": (output_config != json!({})).then_some(output_config),
        "cache_control": cache,
        "stream": request.is_streamed().then_some(true),
    })
}

/// The system prompt's blocks, and the messages. A tool's result goes in a user message.
fn conversation(entries: &[Entry<'_>]) -> (Vec<Value>, Value) {
    let (mut system, mut turns) = (Vec::new(), Vec::<(&str, Vec<Value>)>::new());
    for entry in entries {
        let (role, blocks) = match entry {
            Entry::System(text) => {
                system.extend(content(text, &[]));
                continue;
            }
            // A message must not be empty.
            Entry::User(text, images) if text.trim().is_empty() && images.is_empty() => {
                ("user", content("(No text.)", &[]))
            }
            Entry::User(text, images) => ("user", content(text, images)),
            Entry::Assistant(said) => ("assistant", assistant(said)),
            Entry::Tool(id, text, images) => {
                let (id, result) = (legal_id(id), content(text, images));
                ("user", vec![json!({"type": "tool_result", "tool_use_id": id, "content": result})])
            }
        };
        match turns.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            _ if blocks.is_empty() => {}
            _ => turns.push((role, blocks)),
        }
    }
    let turn = |(role, blocks)| json!({"role": role, "content": blocks});
    (system, turns.into_iter().map(turn).collect())
}

fn assistant(said: &Said<'_>) -> Vec<Value> {
    if let Some(blocks) = said.original(BLOCKS, read_blocks) {
        let is_blank = |it: &Value| it["type"] == "text" && text_of(&it["text"]).trim().is_empty();
        return blocks.iter().filter(|it| !is_blank(it)).cloned().map(without_nulls).collect();
    }
    let call = |call: &ToolCall| {
        let (id, input) = (legal_id(&call.id), call.wire_arguments().parse::<Value>().ok());
        json!({"type": "tool_use", "id": id, "name": call.wire_name(), "input": input})
    };
    content(said.text, &[]).into_iter().chain(said.calls.iter().map(call)).collect()
}

/// Anthropic refuses a block of blank text.
fn content(text: &str, images: &[&Image]) -> Vec<Value> {
    let text = (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}));
    let image = |image: &&Image| {
        let source = match image.encoded() {
            Some((kind, data)) => json!({"type": "base64", "media_type": kind, "data": data}),
            None => json!({"type": "url", "url": image.url()}),
        };
        json!({"type": "image", "source": source})
    };
    text.into_iter().chain(images.iter().map(image)).collect()
}

fn tool(definition: &Value) -> Value {
    let function = &definition["function"];
    let mut schema = function["parameters"].as_object().cloned().unwrap_or_default();
    schema.entry("type").or_insert("object".into());
    json!({"name": function["name"], "description": function["description"], "input_schema": schema})
}
