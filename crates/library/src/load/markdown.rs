//! Finds the title of a Markdown page.

use agent_tools::one_line;
use pulldown_cmark::{Event, MetadataBlockKind, Options, Parser, Tag, TagEnd};
use yaml_rust2::{parser as yaml, scanner::TScalarStyle};

use super::page::{MAX_NAME_BYTES, with_plain_line_ends};

/// The `title` of the front matter, else the first heading.
pub(super) fn title(markdown: &str) -> Option<String> {
    let markdown = with_plain_line_ends(markdown.trim());
    let front_matter = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut text = String::new();
    Parser::new_ext(&markdown, front_matter).find_map(|event| {
        match &event {
            Event::Start(Tag::Heading { .. } | Tag::MetadataBlock(_)) => text.clear(),
            Event::Text(part) | Event::Code(part) => text.push_str(part),
            Event::SoftBreak => text.push(' '),
            _ => {}
        }
        let title = match event {
            Event::End(TagEnd::Heading(_)) => text.clone(),
            Event::End(TagEnd::MetadataBlock(MetadataBlockKind::YamlStyle)) => yaml_title(&text)?,
            Event::End(TagEnd::MetadataBlock(_)) => toml_title(&text)?,
            _ => return None,
        };
        Some(one_line(&title)).filter(|title| (1..=MAX_NAME_BYTES).contains(&title.len()))
    })
}

fn toml_title(toml: &str) -> Option<String> {
    let table = toml::de::DeTable::parse(toml).ok()?;
    Some(table.get_ref().get("title")?.get_ref().as_str()?.to_owned())
}

/// Reads YAML events, since building a tree would expand every alias and turn `1.10` into 1.1.
fn yaml_title(yaml: &str) -> Option<String> {
    let mut parser = yaml::Parser::new_from_str(yaml);
    // The top-level keys and values, alternating, with `None` for any that is not text.
    let (mut outermost, mut depth) = (Vec::new(), 0);
    loop {
        let (event, is_outermost) = (parser.next_token().ok()?.0, depth == 1);
        let item = match event {
            yaml::Event::StreamEnd => break,
            yaml::Event::Scalar(text, TScalarStyle::Plain, ..) if is_null(&text) => None,
            yaml::Event::Scalar(text, ..) => Some(text),
            yaml::Event::MappingStart(..) | yaml::Event::SequenceStart(..) => {
                depth += 1;
                None
            }
            yaml::Event::MappingEnd | yaml::Event::SequenceEnd => {
                depth -= 1;
                continue;
            }
            _ => None,
        };
        outermost.extend(is_outermost.then_some(item));
    }
    let [_, title] =
        outermost.as_chunks().0.iter().find(|[key, _]| key.as_deref() == Some("title"))?;
    title.clone()
}

fn is_null(scalar: &str) -> bool {
    ["~", "null", "Null", "NULL"].contains(&scalar)
}
