//! Decodes and parses a web page, and finds its title and its main text.

use std::borrow::Cow;

use agent_tools::one_line;
use encoding_rs::{Encoding, UTF_8};
use html5ever::tendril::TendrilSink;
use scraper::HtmlTreeSink;

use crate::{
    markdown::Writer,
    visibility::{Visibility, selector},
};

const MAX_DEPTH: usize = 256;
const MAX_NODES: usize = 1_000_000;

/// What a web page says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Html {
    /// Its first heading if `<title>` starts with that, and else `<title>`.
    pub title: Option<String>,
    /// Its text as Markdown, without menus, scripts, or what is hidden or struck out.
    pub text: String,
}

/// Reads a web page, in UTF-8 or in the encoding that it declares.
///
/// ```
/// let page = agent_web::read_html(b"<h1>Tea</h1><p>Now <del>90</del><ins>70</ins> rupees")?;
/// assert_eq!(page.text, "# Tea\n\nNow 70 rupees");
/// # Ok::<(), String>(())
/// ```
pub fn read_html(bytes: &[u8]) -> Result<Html, String> {
    from_text(&decode(bytes)?)
}

pub(crate) fn from_text(html: &str) -> Result<Html, String> {
    let page = parse(html)?;
    let only = |css| match page.select(&selector(css)).collect::<Vec<_>>()[..] {
        [only] => Some(only),
        _ => None,
    };
    let root = only("main, [role=main]").or(only("body")).unwrap_or(page.root_element());
    let visibility = Visibility::of(&page);
    let writer = Writer::new(&visibility);

    // A <title> often adds the site's name to the heading.
    let title = only("head > title").map(|title| one_line(&title.text().collect::<String>()));
    let title = title.filter(|title| !title.is_empty());
    let headings = selector("h1, h2, h3");
    let heading = root.select(&headings).find(|&heading| visibility.shows_with_parents(heading));
    let heading = heading.map(|heading| writer.inline(heading)).filter(|heading| {
        !heading.is_empty() && title.as_ref().is_none_or(|title| title.starts_with(heading))
    });
    Ok(Html { title: heading.or(title), text: writer.write(root).trim().into() })
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    // An editor that saves a page as UTF-8 leaves its old declaration as it is.
    let declared = str::from_utf8(bytes).is_err().then(|| declared_encoding(bytes)).flatten();
    match declared.unwrap_or(UTF_8).decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text),
        (_, encoding, _) => {
            Err(format!("it is not {} text. Save the file as UTF-8.", encoding.name()))
        }
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = parse(&String::from_utf8_lossy(&bytes[..bytes.len().min(16_000)])).ok()?;
    start.select(&selector("meta")).find_map(|meta| match meta.attr("charset") {
        Some(label) => Encoding::for_label(label.as_bytes()),
        None => encoding_of(meta.attr("content")?),
    })
}

/// From a content type such as `text/html; charset=windows-1252`.
pub(crate) fn encoding_of(content_type: &str) -> Option<&'static Encoding> {
    let content_type = content_type.to_lowercase();
    let label = content_type.split_once("charset=")?.1.split(';').next()?;
    Encoding::for_label(label.trim_matches(['"', '\'']).as_bytes())
}

/// The parser slows down as elements nest, so it is fed a little at a time and watched.
fn parse(mut html: &str) -> Result<scraper::Html, String> {
    let sink = HtmlTreeSink::new(scraper::Html::new_document());
    let mut parser = html5ever::parse_document(sink, Default::default());
    while !html.is_empty() {
        let some;
        (some, html) = html.split_at(html.floor_char_boundary(500));
        parser.process(some.into());
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        let mut nodes = so_far.tree.nodes();
        if nodes.len() > MAX_NODES {
            return Err(format!("it has over {MAX_NODES} elements and texts. Split it up."));
        } else if nodes.next_back().is_some_and(|last| last.ancestors().count() > MAX_DEPTH) {
            return Err(format!("its elements nest over {MAX_DEPTH} deep. Look for open tags."));
        }
    }
    Ok(parser.finish())
}
