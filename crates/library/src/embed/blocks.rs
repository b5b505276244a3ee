//! Finds the outermost blocks of Markdown, and those that need care when a page is cut.

use std::{ops::Range, sync::LazyLock};

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<!--.*?-->|<script.*?</script>|<style.*?</style>|<[^>]*>|&nbsp;")
        .expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block {
    Heading,
    Table,
    /// HTML with no text, such as an anchor or a comment.
    Markup,
    Other,
}

pub(super) fn blocks(markdown: &str) -> Vec<(Block, Range<usize>)> {
    let (mut blocks, mut depth) = (Vec::new(), 0);
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == 0 {
                    blocks.push((kind(&tag, &markdown[range.clone()]), range));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    blocks
}

fn kind(tag: &Tag, text: &str) -> Block {
    let is_markup = || TAG.replace_all(text, "").trim().is_empty();
    let is_link = |event| matches!(event, Event::Start(Tag::Link { .. }));
    match tag {
        Tag::Heading { .. } => Block::Heading,
        Tag::Table(_) => Block::Table,
        Tag::HtmlBlock if is_markup() => Block::Markup,
        // `<https://example.com>` looks like a tag, and is text.
        Tag::Paragraph
            if text.starts_with('<') && is_markup() && !Parser::new(text).any(is_link) =>
        {
            Block::Markup
        }
        _ => Block::Other,
    }
}

/// Whether there is text to embed. A horizontal rule, a lone code fence or a link's address is not.
pub(super) fn says_something(markdown: &str) -> bool {
    markdown.contains(char::is_alphanumeric)
        && Parser::new_ext(markdown, Options::ENABLE_FOOTNOTES).next().is_some()
}
