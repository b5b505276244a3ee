//! [`Page`]: what every loader makes.

use std::collections::BTreeSet;

use agent_tools::one_line;
use sha2::{Digest, Sha256};

pub(super) const MAX_PAGE_BYTES: usize = 2_000_000;
/// For titles and sources, which are repeated with every passage.
pub(super) const MAX_NAME_BYTES: usize = 2_000;
/// For one JSON object, with its escapes and the fields that are not stored.
pub(super) const MAX_RECORD_BYTES: usize = 16_000_000;
/// For what a PDF or an office file unpacks to, without its images.
#[cfg(feature = "office")]
pub(super) const MAX_UNPACKED_BYTES: u64 = 100_000_000;
/// Change this whenever pages are titled or split differently. Indexing redoes each page whose id
/// has another prefix.
pub(crate) const ID_PREFIX: &str = "2-";

/// A whole document, a page of a PDF, a slide, a chapter, or some rows of a table.
pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) source: String,
    pub(crate) body: String,
    pub(crate) layout: Layout,
}

/// The kind of text in a page, which decides where it can be cut.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// Markdown as people write it, with HTML tags and comments.
    Markdown,
    /// Headings, paragraphs and tables. What looks like a tag is text.
    Prose,
    /// Only lines, as in source code.
    Lines,
}

/// Each page of a file, or why it cannot be used.
pub(crate) type Pages<'a> = Box<dyn Iterator<Item = Result<Page, String>> + Send + 'a>;

impl Page {
    pub(super) fn new(
        title: &str,
        source: &str,
        body: &str,
        layout: Layout,
    ) -> Result<Self, String> {
        if body.len() > MAX_PAGE_BYTES {
            return Err(format!(
                "the page is over the limit of {MAX_PAGE_BYTES} bytes. Split it up."
            ));
        }
        if title.len().max(source.len()) > MAX_NAME_BYTES {
            return Err(format!(
                "the title, url or id is over {MAX_NAME_BYTES} bytes. Shorten it."
            ));
        }
        if body.trim().is_empty() {
            return Err("the page's body is empty. Fill it in, or remove the page.".into());
        }
        Ok(Self {
            // Titles are matched exactly, and nobody types a line break or a no-break space.
            title: one_line(if title.trim().is_empty() { source } else { title }),
            source: source.to_owned(),
            body: with_plain_line_ends(&without_inline_data(body.trim())),
            layout,
        })
    }

    /// A hash of the page's file, title, source and body, so a changed page is simply a new one.
    pub(crate) fn id(&self, file: &str) -> String {
        format!("{ID_PREFIX}{}", hash([file, &self.title, &self.source, &self.body]))
    }

    /// What stays the same when the page's file is moved or renamed.
    pub(crate) fn fingerprint(&self, tags: &BTreeSet<String>) -> String {
        hash(tags.iter().chain([&self.body]).map(String::as_str))
    }
}

fn hash<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:032x}", u128::from_be_bytes(hash.finalize().as_chunks().0[0]))
}

/// Splits a source such as `report.pdf#page=3` into the document and the place in it.
pub(crate) fn place(source: &str) -> (&str, u64) {
    let numbered = |mark| {
        let (document, number) = source.rsplit_once(mark)?;
        Some((document, number.parse().ok()?))
    };
    let marks = ["#page=", "#row=", "#slide=", "#chapter=", "#part="];
    marks.into_iter().find_map(numbered).unwrap_or((source, 0))
}

pub(super) fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Removes ligatures and soft hyphens, which would hide a word from a search.
#[cfg(any(feature = "html", feature = "office"))]
pub(super) fn without_typesetting(text: &str) -> String {
    let letters = ('\u{fb00}'..='\u{fb06}').zip(["ff", "fi", "fl", "ffi", "ffl", "st", "st"]);
    letters.fold(text.replace(['\u{ad}', '\0'], ""), |text, (one, many)| text.replace(one, many))
}

/// Removes inline data, such as an exported image, which would become a thousand useless passages.
fn without_inline_data(body: &str) -> String {
    let is_data = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    let mut parts = body.split(";base64,");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| text + ";base64,…" + part.trim_start_matches(is_data))
}

#[test]
fn an_inline_image_keeps_its_place_and_loses_its_bytes() {
    let body = "A ![map](data:image/png;base64,iVBO+/Rw==) of Goa.";
    let page = Page::new("T", "", body, Layout::Markdown).unwrap();
    assert_eq!(page.body, "A ![map](data:image/png;base64,…) of Goa.");
}
