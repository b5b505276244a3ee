//! Writes a request to the Responses API.

use agent_tools::Image;
use serde_json::{Map, Value, json};

use super::reply::{ITEMS, read_items};
use crate::{
    Request, ToolCall, ToolChoice,
    model::{
        entry::{Entry, Said, legal_id},
        json::without_nulls,
    },
};

/// Writes the body. Chat-format fields in `extra` that have an equivalent here are moved into it.
pub(in crate::model) fn write(
    request: Request<'_>,
    entries: &[Entry<'_>],
    extra: &mut Map<String, Value>,
) -> Value {
    let instructions: Vec<&str> = entries
        .iter()
        .map_while(|entry| if let Entry::System(text) = entry { Some(*text) } else { None })
        .collect();
    let input: Value = entries[instructions.len()..].iter().flat_map(items).collect();
    let tool_choice = match request.tool_choice {
        ToolChoice::Auto => Value::Null,
        ToolChoice::None => "none".into(),
        ToolChoice::Required => "required".into(),
        ToolChoice::Tool(name) => json!({"type": "function", "name": name}),
    };
    let (settings, has_tools) = (request.settings, !request.tools.is_empty());
    json!({
        "instructions": Some(instructions.join("\n\n")).filter(|text| !text.is_empty()),
        "input": input,
        "tools": has_tools.then(|| request.tools.iter().map(tool).collect::<Value>()),
        "tool_choice": has_tools.then_some(tool_choice),
        "max_output_tokens": request.max_tokens,
        "temperature": settings.temperature,
        "reasoning": settings.reasoning_effort.as_ref().map(|effort| json!({"effort": effort})),
        "text": extra.shift_remove("response_format").map(text_format),
        // OpenAI must not store the conversation, so we ask for the encrypted reasoning and keep
        // it.
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "stream": request.is_streamed().then_some(true),
    })
}

fn items(entry: &Entry<'_>) -> Vec<Value> {
    match entry {
        Entry::System(text) => vec![json!({"role": "system", "content": text})],
        Entry::User(text, images) => {
            vec![json!({"role": "user", "content": content(text, images)})]
        }
        Entry::Assistant(said) => match said.original(ITEMS, read_items) {
            Some(items) => items.iter().cloned().map(without_nulls).collect(),
            None => written_afresh(said),
        },
        Entry::Tool(id, text, images) => {
            let (id, output) = (legal_id(id), content(text, images));
            vec![json!({"type": "function_call_output", "call_id": id, "output": output})]
        }
    }
}

fn written_afresh(said: &Said<'_>) -> Vec<Value> {
    let message = json!({"type": "message", "role": "assistant", "content": said.text});
    let call = |call: &ToolCall| {
        json!({
            "type": "function_call",
            "call_id": legal_id(&call.id),
            "name": call.wire_name(),
            "arguments": call.wire_arguments(),
        })
    };
    let message = (!said.text.is_empty()).then_some(message);
    message.into_iter().chain(said.calls.iter().map(call)).collect()
}

fn content(text: &str, images: &[&Image]) -> Value {
    if images.is_empty() {
        return text.into();
    }
    let text = (!text.is_empty()).then(|| json!({"type": "input_text", "text": text}));
    let image =
        |it: &&Image| json!({"type": "input_image", "image_url": it.url(), "detail": "auto"});
    text.into_iter().chain(images.iter().map(image)).collect()
}

fn tool(definition: &Value) -> Value {
    let function = &definition["function"];
    json!({
        "type": "function",
        "name": function["name"],
        "description": function["description"],
        "parameters": function["parameters"],
        // In strict mode, the default, OpenAI makes every optional argument required.
        "strict": false,
    })
}

/// The chat format nests a schema one level deeper.
fn text_format(mut format: Value) -> Value {
    if let Some(fields) = format.as_object_mut()
        && let Some(Value::Object(schema)) = fields.shift_remove("json_schema")
    {
        fields.extend(schema);
    }
    json!({"format": format})
}
