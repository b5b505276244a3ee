//! Finds the title of a Markdown page.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// The `title:` of the front matter, else the first top-level heading.
pub(super) fn title(markdown: &str) -> Option<String> {
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
        match event {
            Event::Start(Tag::Heading { .. } | Tag::MetadataBlock(_)) => text.clear(),
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::SoftBreak => text.push(' '),
            Event::End(TagEnd::Heading(HeadingLevel::H1)) if !text.trim().is_empty() => {
                return Some(text);
            }
            Event::End(TagEnd::MetadataBlock(_)) => {
                if let Some(title) = text.lines().find_map(|line| line.strip_prefix("title:")) {
                    return Some(title.trim().trim_matches(['"', '\'']).to_owned());
                }
            }
            _ => {}
        }
    }
    None
}
