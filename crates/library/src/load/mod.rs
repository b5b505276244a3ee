//! Turns files into pages.

mod json;
mod markdown;

use std::path::Path;

use sha2::{Digest, Sha256};

pub(crate) use json::json_pages;

const MAX_FILE_BYTES: u64 = 100_000_000;
const MAX_PAGE_BYTES: usize = 2_000_000;
/// For titles and sources, which are repeated with every piece.
const MAX_NAME_BYTES: usize = 2_000;

/// A whole document.
pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) source: String,
    pub(crate) body: String,
}

/// Each page of a file, or why it cannot be used. They are parsed one at a time.
pub(crate) type Pages<'a> = Box<dyn Iterator<Item = Result<Page, String>> + Send + 'a>;

impl Page {
    fn new(title: &str, source: &str, body: &str) -> Result<Self, String> {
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
        let title = if title.trim().is_empty() { source } else { title };
        Ok(Self {
            // Titles are matched exactly, and nobody types a line break or a no-break space.
            title: title.split_whitespace().collect::<Vec<_>>().join(" "),
            source: source.to_owned(),
            body: without_inline_data(body.trim()).replace("\r\n", "\n").replace('\r', "\n"),
        })
    }

    /// A page is known by a hash of all that it is, so a changed page is simply a new one.
    pub(crate) fn id(&self, file: &str) -> String {
        let mut hash = Sha256::new();
        for part in [file, &self.title, &self.source, &self.body] {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        hex(&hash.finalize()[..16])
    }
}

/// Exports put whole images in the text. Embedded, one would be a thousand pieces of noise.
fn without_inline_data(body: &str) -> String {
    let is_data = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    let mut parts = body.split(";base64,");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| text + ";base64,…" + part.trim_start_matches(is_data))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The kinds of file that hold pages.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Markdown,
    Text,
    Json,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Some(Self::Markdown),
            "txt" | "text" | "rst" => Some(Self::Text),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            _ => None,
        }
    }

    pub(crate) fn read(self, path: &Path) -> Result<String, agent_tools::FileError> {
        let limit = match self {
            Self::Markdown | Self::Text => MAX_PAGE_BYTES as u64,
            Self::Json => MAX_FILE_BYTES,
        };
        agent_tools::read_text(path, limit)
    }

    pub(crate) fn pages<'a>(self, file: &'a str, text: &'a str) -> Pages<'a> {
        let title = match self {
            _ if text.trim().is_empty() => return Box::new(std::iter::empty()),
            Self::Json => return json_pages(file, text),
            Self::Markdown => markdown::title(text),
            Self::Text => None,
        };
        let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        Box::new(std::iter::once(Page::new(title.as_deref().unwrap_or(&stem), file, text)))
    }
}

#[test]
fn an_inline_image_keeps_its_place_and_loses_its_bytes() {
    let page = Page::new("T", "", "A ![map](data:image/png;base64,iVBO+/Rw==) of Goa.").unwrap();
    assert_eq!(page.body, "A ![map](data:image/png;base64,…) of Goa.");
}
