//! A server's result as the text that a model reads.

use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

pub(crate) fn text(result: &CallToolResult) -> String {
    let mut parts: Vec<String> = result.content.iter().map(part).collect();
    // A server that sends JSON should repeat it as text, and not all do.
    if !result.content.iter().any(|part| part.as_text().is_some()) {
        parts.extend(result.structured_content.as_ref().map(ToString::to_string));
    }
    if parts.is_empty() { "[the tool returned nothing]".into() } else { parts.join("\n") }
}

fn part(part: &ContentBlock) -> String {
    let left_out = |what: &str| format!("[{what} was left out: only text can be shown]");
    match part {
        ContentBlock::Text(part) => part.text.clone(),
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
