//! Cuts Markdown into pieces, and reads it as the text that a person would see.

use std::sync::LazyLock;

use pulldown_cmark::{
    BrokenLink, CodeBlockKind::Fenced, Event, LinkType, Options, Parser, Tag, TagEnd,
};
use regex::Regex;

use crate::pattern;

/// HTML that only styles its text. Any other tag is kept, since `Vec<T>` looks like one.
static STYLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^</?(a|b|code|em|i|kbd|span|strong|u)[ />]"));
/// The end of a sentence with any citations after it, or else a span in which no sentence ends.
static END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) (?<end> (?: ["“][^"“”]*[.!?]["”] | \p{STerm}['’"”)*_]* )
                        (?: [\ \t]* [\[【][^\[\]【】]*[\]】] )* \s+ | [。！？] )
           | `[^`]*` | (?:(?-u:\B)"|“)[^"“”]*["”] | \[[^\[\]]*\]"#,
    )
});
/// `J`, `Dr` or `a.m`, whose full stop seldom ends a sentence.
static SHORTENED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\p{Lu}\p{Ll}{0,2}|(\p{L}\.)*\p{L})$"));

/// A sentence, a heading, a table's row or a block of code.
pub(crate) struct Piece<'a> {
    pub written: &'a str,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind<'a> {
    Prose,
    /// A sentence in a list.
    Item,
    /// A heading, or a table's header.
    Heading,
    /// A row under this header.
    Row(&'a str),
    Code,
}

/// The parser only says where to cut. Every character is in some piece, so no markup can hide one.
pub(crate) fn pieces(markdown: &str) -> Vec<Piece<'_>> {
    let (mut cuts, mut header, mut list_end) = (vec![(0, Kind::Prose)], "", 0);
    for (event, place) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let kind = match event {
            Event::Start(Tag::Item) => {
                list_end = list_end.max(place.end);
                Kind::Item
            }
            Event::Start(Tag::Paragraph) if place.start < list_end => Kind::Item,
            Event::Start(Tag::Paragraph | Tag::HtmlBlock) => Kind::Prose,
            Event::Start(Tag::Heading { .. }) => Kind::Heading,
            Event::Start(Tag::TableHead) => {
                header = &markdown[place.clone()];
                Kind::Heading
            }
            Event::Start(Tag::TableRow) => Kind::Row(header),
            Event::Start(Tag::CodeBlock(_)) => Kind::Code,
            _ => continue,
        };
        // The `1.` or `>` that starts a line belongs to the block on that line.
        let line = markdown[..place.start].rfind('\n').map_or(0, |end| end + 1);
        cuts.push((line.max(cuts[cuts.len() - 1].0), kind));
    }
    cuts.push((markdown.len(), Kind::Prose));
    let blocks = cuts.windows(2).flat_map(|pair| {
        let (block, kind) = (&markdown[pair[0].0..pair[1].0], pair[0].1);
        let is_prose = matches!(kind, Kind::Prose | Kind::Item);
        let all = if is_prose { sentences(block) } else { vec![block] };
        all.into_iter().map(move |written| Piece { written: written.trim(), kind })
    });
    blocks.filter(|piece| !piece.written.is_empty()).collect()
}

/// Where in doubt it does not cut: a judge can read two sentences together, but not half of one.
fn sentences(block: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for end in END.captures_iter(block).filter_map(|found| found.name("end")) {
        let last_word = block[..end.start()].rsplit([' ', '\n', '(']).next().unwrap_or_default();
        let is_shortened = end.as_str().trim() == "." && SHORTENED.is_match(last_word);
        let has_words = block[start..end.end()].contains(char::is_alphabetic);
        if has_words && !is_shortened && !block[end.end()..].starts_with(char::is_lowercase) {
            sentences.push(&block[start..end.end()]);
            start = end.end();
        }
    }
    sentences.push(&block[start..]);
    sentences
}

impl Piece<'_> {
    /// Its words on one line. A row has each value after its column's name, so it can be read alone.
    pub fn text(&self) -> String {
        let cells = |row: &str| Vec::from_iter(row.trim().trim_matches('|').split('|').map(line));
        let header = match self.kind {
            Kind::Row(header) => header,
            Kind::Heading if self.written.contains("-|") || self.written.contains("- |") => {
                return cells(self.written.lines().next().unwrap_or_default()).join("; ");
            }
            _ => return line(self.written),
        };
        let mut names = cells(header).into_iter().map(|name| name + ": ");
        let named =
            cells(self.written).into_iter().map(|it| names.next().unwrap_or_default() + &it);
        named.collect::<Vec<_>>().join("; ").trim_start_matches(": ").into()
    }
}

/// A space that does not break is kept, since it may stand inside a number.
fn line(markdown: &str) -> String {
    read(markdown).0.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text without its markup, and where its links lead.
pub(crate) fn read(markdown: &str) -> (String, Vec<String>) {
    // The parser would swallow `[Limits]: 16` as a link's definition. An invisible space stops it.
    let markdown = markdown.replace("]:", "]\u{200b}:");
    // `[words][label]` is a link whose label some other passage defines. `rows[0][1]` is not.
    let defined_elsewhere = |link: BrokenLink| {
        let is_index = markdown[..link.span.start].ends_with(char::is_alphanumeric);
        (link.link_type == LinkType::Reference && !is_index).then(|| ("".into(), "".into()))
    };
    let (mut text, mut links, options) = (String::new(), Vec::new(), Options::ENABLE_TASKLISTS);
    for event in Parser::new_with_broken_link_callback(&markdown, options, Some(defined_elsewhere))
    {
        match event {
            Event::InlineHtml(tag) if STYLE.is_match(&tag) => {}
            Event::InlineHtml(tag) if tag.starts_with("<br") => text.push('\n'),
            Event::Text(words) | Event::Code(words) => text += &words,
            Event::Html(words) | Event::InlineHtml(words) => text += &words,
            // A line that starts with "64." is more likely a fact than an item of a list.
            Event::Start(Tag::List(Some(number @ 10..))) => text += &format!("\n{number}."),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.extend((!dest_url.is_empty()).then(|| dest_url.to_string()));
            }
            // One word after a fence names the language. More than that is text.
            Event::Start(Tag::CodeBlock(Fenced(label))) if label.contains(' ') => text += &label,
            Event::Start(Tag::Emphasis | Tag::Strong) => {}
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            _ => text.push('\n'),
        }
    }
    (text.replace('\u{200b}', ""), links)
}
