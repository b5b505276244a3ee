//! Finds a page's fenced blocks and the markers above them.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::{Problem, marker};

/// A fenced block.
pub struct Block<'a> {
    /// Its bytes in the page, from the opening fence to the closing one.
    pub range: Range<usize>,
    /// The marker on the line above it.
    pub marker: Option<&'a str>,
    /// The lines between the fences.
    pub content: String,
    language: String,
    /// What stands before each of its lines inside a list or a quotation.
    pub margin: &'a str,
}

impl Block<'_> {
    pub fn is_rust(&self) -> bool {
        let language = self.language.to_lowercase();
        matches!(language.split([',', ' ']).next(), Some("rust" | "rs"))
    }

    /// The block's Markdown with another content.
    pub fn with(&self, content: &str) -> String {
        let mut fence = "```".to_owned();
        while content.lines().any(|line| line.trim_start().starts_with(&fence)) {
            fence.push('`');
        }
        let mut markdown = format!("{fence}{}\n", self.language);
        for line in content.lines() {
            markdown += format!("{}{line}", self.margin).trim_end();
            markdown += "\n";
        }
        markdown + self.margin + &fence
    }
}

pub fn find(page: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(page).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else {
            continue;
        };
        let content = events.by_ref().map_while(|(event, _)| match event {
            Event::Text(text) => Some(text.into_string()),
            _ => None,
        });
        let mut lines_before = page[..range.start].rsplit('\n');
        let margin = lines_before.next().unwrap_or_default();
        let above = lines_before.next().unwrap_or_default();
        blocks.push(Block {
            marker: marker::in_line(above.trim_start_matches([' ', '>'])),
            content: content.collect(),
            language: language.into_string(),
            margin,
            range,
        });
    }
    blocks
}

/// Markers with no block directly below. They would seem to check something, and check nothing.
pub fn stray_markers(page: &str) -> Vec<Problem> {
    let blocks = find(page);
    let has_block = |end| blocks.iter().any(|block| block.range.start - block.margin.len() == end);
    Parser::new(page)
        .into_offset_iter()
        .filter(|(event, range)| match event {
            Event::Html(html) | Event::InlineHtml(html) => {
                marker::in_line(html).is_some() && !has_block(range.end)
            }
            _ => false,
        })
        .map(|(_, range)| (range.start, "put a fenced block directly below this marker".to_owned()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refilled(page: &str, content: &str) -> String {
        let block = &find(page)[0];
        let mut page = page.to_owned();
        page.replace_range(block.range.clone(), &block.with(content));
        assert_eq!(find(&page)[0].content, content);
        page
    }

    #[test]
    fn a_block_in_a_list_keeps_its_margin() {
        let page = "1. Run:\n\n   <!-- output: 01 -->\n   ```text\n   old\n   ```\n";
        assert_eq!(find(page)[0].marker, Some("output: 01"));
        assert_eq!(stray_markers(page), []);
        assert_eq!(refilled(page, "a\n\n b\n"), page.replace("old", "a\n\n    b"));
    }

    #[test]
    fn content_that_holds_a_fence_gets_a_longer_one() {
        assert_eq!(refilled("```md\n```\nafter\n", "```\n"), "````md\n```\n````\nafter\n");
    }

    #[test]
    fn a_marker_needs_a_block_directly_below() {
        assert_eq!(stray_markers("<!-- output: 01 -->\n\n```\n```\n").len(), 1);
        assert_eq!(stray_markers("<!-- a remark -->\n"), []);
    }

    #[test]
    fn a_marker_inside_a_block_is_only_an_example() {
        let page = "````md\n<!-- output: 01 -->\n```rust\n```\n````\n";
        assert_eq!(stray_markers(page), []);
        assert!(matches!(find(page)[..], [Block { marker: None, .. }]));
    }
}
