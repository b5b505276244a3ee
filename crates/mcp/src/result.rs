//! A tool's result, from MCP's form to ours and back.

use agent_tools::{Image, Output, ToolError};
use rmcp::model::{CallToolResult, ContentBlock, Resource, ResourceContents};
use serde_json::{Value, json};

use crate::secrets::Secrets;

/// Our tool's result, for a client.
pub(crate) fn write(output: Output) -> CallToolResult {
    let images = output.images.iter().map(|image| match image.encoded() {
        Some((media_type, base64)) => ContentBlock::image(base64, media_type),
        None => ContentBlock::resource_link(Resource::new(image.url(), "an image")),
    });
    let content = [ContentBlock::text(output.text)].into_iter().chain(images);
    let mut result = CallToolResult::success(content.collect());
    // Before version 2026-07-28, this field could hold only an object.
    result.structured_content =
        output.data.map(|data| if data.is_object() { data } else { json!({"result": data}) });
    result
}

/// A server's result, for our model.
pub(crate) fn read(result: CallToolResult, secrets: &Secrets) -> Result<Output, ToolError> {
    let (mut output, is_error) = (Output::default(), result.is_error == Some(true));
    let mut parts = Vec::new();
    for part in result.content {
        match part.as_image().filter(|_| !is_error).map(|it| Image::from_base64(&it.data)) {
            Some(Ok(image)) => output.images.push(image),
            Some(Err(error)) => parts.push(format!("[an image was left out: {error}]")),
            None => parts.push(secrets.without_key(&text(part))),
        }
    }
    output.data = result.structured_content.map(|data| secrets.data_without_key(data));
    // The model reads only the text, so the data is added to it.
    let unsaid = output.data.as_ref().filter(|data| !is_repeated(data, &parts));
    parts.extend(unsaid.map(Value::to_string));

    output.text = match parts.join("\n") {
        text if !text.is_empty() => text,
        _ if output.images.is_empty() => "[the tool returned nothing]".into(),
        _ => "[the tool returned an image]".into(),
    };
    if is_error { Err(ToolError::Failed(output.text)) } else { Ok(output) }
}

/// Most servers send their data as text too, and the model should not pay to read it twice.
fn is_repeated(data: &Value, parts: &[String]) -> bool {
    let says = |part: &String, value: &Value| {
        value == part || serde_json::from_str::<Value>(part).is_ok_and(|said| said == *value)
    };
    // Python's library puts what is not an object under "result", and gives a list a text per item.
    let inner = match data.as_object() {
        Some(fields) if fields.len() == 1 => fields.get("result").unwrap_or(data),
        _ => data,
    };
    let is_listed = |items: &Vec<Value>| {
        !parts.is_empty()
            && items.len() == parts.len()
            && parts.iter().zip(items).all(|(part, item)| says(part, item))
    };
    parts.iter().any(|part| says(part, data) || says(part, inner))
        || inner.as_array().is_some_and(is_listed)
}

fn text(part: ContentBlock) -> String {
    let left_out = |what: &str| format!("[{what} was left out: it cannot be shown]");
    match part {
        ContentBlock::Text(part) => part.text,
        ContentBlock::Image(image) => left_out(&image.mime_type),
        ContentBlock::Audio(audio) => left_out(&audio.mime_type),
        ContentBlock::ResourceLink(link) => format!("[a link to {}: {}]", link.name, link.uri),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => format!("{uri}\n{text}"),
            ResourceContents::BlobResourceContents { uri, .. } => left_out(uri),
            _ => left_out("a file"),
        },
        _ => left_out("a part"),
    }
}
