//! Reads Markdown as the text that a person would see.

use std::sync::LazyLock;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};

/// HTML that only styles its text. Any other tag is kept, since `Vec<T>` looks like one.
const STYLES: [&str; 10] = ["a", "b", "br", "code", "em", "i", "kbd", "span", "strong", "u"];

/// In an answer, this stands on both sides of code. Unicode leaves such characters to programs.
pub(crate) const CODE: char = '\u{fdd0}';
/// In an answer, this starts an item of a list.
pub(crate) const ITEM: char = '\u{fdd1}';

static LIST_MARK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^[ \t]*(\x{fdd1}?)(?:[Ss]tep ([0-9]+)[.:]?|\(?([0-9]+)[.)])[ \t]+";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Text without its markup. A link is left as `[its words]`, and a blank line ends each block.
#[derive(Default)]
pub(crate) struct Plain {
    pub text: String,
    /// Where the links lead.
    pub links: Vec<String>,
}

/// Reads a page, or any text in which brackets cite nothing.
pub(crate) fn read(markdown: &str) -> Plain {
    let Plain { text, links } = read_with(markdown, is_reference);
    Plain { text: text.replace([CODE, ITEM], ""), links }
}

/// Reads an answer, where `[One][Two]` is two citations.
pub(crate) fn read_answer(markdown: &str) -> Plain {
    read_with(markdown, |_, _| false)
}

fn read_with(markdown: &str, is_link: fn(&str, &BrokenLink) -> bool) -> Plain {
    // The parser would swallow `[Limits]: 16` as a link's definition. An invisible space stops it.
    let markdown = markdown.replace("]:", "]\u{200b}:");
    let events = Parser::new_with_broken_link_callback(
        &markdown,
        Options::ENABLE_TASKLISTS,
        Some(|link: BrokenLink| is_link(&markdown, &link).then(|| ("".into(), "".into()))),
    );
    let (mut plain, mut is_fenced, mut link_ends) = (Plain::default(), false, Vec::new());
    let unmarked = |words: &str| words.replace(|c| ('\u{fdd0}'..='\u{fdef}').contains(&c), "");
    for (event, place) in events.into_offset_iter() {
        let text = &mut plain.text;
        match event {
            Event::Code(words) => *text += &format!("{CODE}{}{CODE}", unmarked(&words)),
            Event::InlineHtml(tag) if is_style(&tag) => {
                text.extend(tag.starts_with("<br").then_some('\n'))
            }
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                *text += &unmarked(&words)
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                is_fenced = true;
                // One word names the language. More than that is text.
                let label = if label.contains(' ') { unmarked(&label) } else { String::new() };
                *text += &format!("\n\n{label}{CODE}");
            }
            Event::End(TagEnd::CodeBlock) if std::mem::take(&mut is_fenced) => {
                *text += &format!("{CODE}\n\n")
            }
            // A heading leads in to what follows it.
            Event::End(TagEnd::Heading(_)) if !text.ends_with(['.', ':', '?', '!']) => {
                *text += ":\n\n"
            }
            // The parser drops an item's number, which may be a claim.
            Event::Start(Tag::Item) => {
                let mark = markdown[place].split_whitespace().next().unwrap_or_default();
                let is_number = mark.starts_with(|c: char| c.is_ascii_digit());
                *text += &format!("\n\n{ITEM}{} ", if is_number { mark } else { "" });
            }
            Event::Start(
                Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. },
            ) => {
                let is_bare = matches!(link_type, LinkType::Autolink | LinkType::Email);
                text.push(if is_bare { '<' } else { '[' });
                link_ends.push(if is_bare { '>' } else { ']' });
                plain.links.extend((!dest_url.is_empty()).then(|| dest_url.to_string()));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => text.extend(link_ends.pop()),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Paragraph) => {}
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => {}
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::TaskListMarker(_) => {}
            _ => *text += "\n\n",
        }
    }
    plain.text = without_list_marks(&plain.text).replace('\u{200b}', "");
    plain
}

/// Whether this is `[words][label]`, whose label is defined in some other passage.
fn is_reference(markdown: &str, link: &BrokenLink) -> bool {
    let is_index = markdown[..link.span.start].ends_with(char::is_alphanumeric);
    link.link_type == LinkType::Reference && !is_index
}

fn is_style(tag: &str) -> bool {
    let name = tag.trim_start_matches(['<', '/']).split([' ', '/', '>']).next();
    name.is_some_and(|name| STYLES.contains(&name))
}

/// The 1, 2, 3 of a numbered list claim nothing. A line that starts with "64." does.
fn without_list_marks(text: &str) -> String {
    let mut highest = 0_usize;
    let drop_mark = |mark: &Captures| {
        let item = mark.get(2).or(mark.get(3)).and_then(|item| item.as_str().parse().ok());
        match item.filter(|item| (1..=highest + 1).contains(item)) {
            Some(item) => {
                highest = highest.max(item);
                mark[1].to_owned()
            }
            None => mark[0].to_owned(),
        }
    };
    LIST_MARK.replace_all(text, drop_mark).into_owned()
}
