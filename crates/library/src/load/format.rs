//! The kinds of file that hold pages, and which loader reads each.

use std::{fs::File, io::Read, path::Path, time::Duration};

use agent_tools::Rows;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    contain::contained,
    json, markdown,
    page::{Layout, MAX_PAGE_BYTES, Page, Pages},
    table,
};

const MAX_STREAMED_BYTES: u64 = 1_000_000_000;

const OFFICE: &str = "docx docm pptx pptm ppsx xlsx xlsm xlsb xls odt odp ods epub";
const CODE: &str = "rs py js jsx mjs cjs ts tsx go java kt scala c h cc cpp cxx hpp cs swift rb php \
    pl lua r jl dart ex exs erl hs ml clj zig sh bash zsh ps1 sql proto vue svelte";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Markdown,
    Text,
    Json,
    Csv,
    Html,
    Pdf,
    Office,
    Code,
}

impl Format {
    pub(crate) const NAMES: &str = "Markdown, text, JSON, CSV, HTML, PDF, .docx, .pptx, Excel, \
        OpenDocument, EPUB or source code";

    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Some(Self::Markdown),
            "txt" | "text" | "rst" => Some(Self::Text),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "csv" | "tsv" => Some(Self::Csv),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "pdf" => Some(Self::Pdf),
            other if OFFICE.split(' ').any(|office| office == other) => Some(Self::Office),
            other => CODE.split(' ').any(|code| code == other).then_some(Self::Code),
        }
    }

    /// Whether such files are often not documents at all, like `package.json` or a minified bundle.
    pub(crate) fn is_often_data(self) -> bool {
        matches!(self, Self::Json | Self::Code)
    }

    /// Whether the file is a list of records, any one of which an edit can make unreadable.
    pub(crate) fn has_records(self) -> bool {
        matches!(self, Self::Json | Self::Csv)
    }

    /// Ends the id of each page that today's reader has read. Raise it when a reader is corrected,
    /// and the next `index` reads every stored file of that kind again.
    pub(crate) fn edition(self) -> &'static str {
        match self {
            Self::Csv | Self::Html | Self::Pdf | Self::Office => ".2",
            Self::Markdown | Self::Text | Self::Json | Self::Code => "",
        }
    }

    /// The file's pages, or why none of it can be read.
    pub(crate) async fn pages(self, path: &Path) -> Result<Pages<'static>, String> {
        let megabytes = path.metadata().map_or(0, |file| file.len() >> 20);
        let (path, limit) = (path.to_owned(), Duration::from_secs(120 * (1 + megabytes.min(14))));
        contained(limit, move || self.read(&path)).await
    }

    fn read(self, path: &Path) -> Result<Pages<'static>, String> {
        let file = path.to_string_lossy().into_owned();
        let (title, body, layout) = match self {
            Self::Json => return Ok(Box::new(json::json_pages(file, stream(path)?))),
            Self::Csv => {
                let rows = Rows::new(stream(path)?).map_err(unreadable)?;
                return Ok(table::pages(stem(path), rows, move |row| format!("{file}#row={row}")));
            }
            Self::Markdown => {
                let text = text(path)?;
                (markdown::title(&text), text, Layout::Markdown)
            }
            Self::Text => (None, text(path)?, Layout::Prose),
            Self::Code => {
                let name = path.file_name().map(|name| name.to_string_lossy().into());
                (name, code(path)?, Layout::Lines)
            }
            #[cfg(feature = "html")]
            Self::Html => {
                let agent_web::Html { title, text } =
                    agent_web::read_html(&bytes(path, 20_000_000)?)?;
                (title, super::page::without_typesetting(&text), Layout::Prose)
            }
            #[cfg(feature = "office")]
            Self::Pdf => return super::pdf::pages(&file, &stem(path), bytes(path, 200_000_000)?),
            #[cfg(feature = "office")]
            Self::Office => {
                return super::office::pages(&file, &stem(path), bytes(path, 200_000_000)?);
            }
            #[cfg(not(feature = "html"))]
            Self::Html => return Err(lacks_feature("html")),
            #[cfg(not(feature = "office"))]
            Self::Pdf | Self::Office => return Err(lacks_feature("office")),
        };
        let page = || Page::new(&title.unwrap_or(stem(path)), &file, &body, layout);
        Ok(Box::new((!body.trim().is_empty()).then(page).into_iter()))
    }
}

/// A page that a version 1 store has from `file`, as it would be read today.
pub(crate) fn reread(file: &str, page: Page) -> Page {
    let path = Path::new(file);
    match Format::of(path).filter(|_| path.is_absolute()) {
        Some(Format::Markdown) => {
            Page { title: markdown::title(&page.body).unwrap_or(page.title), ..page }
        }
        Some(Format::Text) => Page { layout: Layout::Prose, ..page },
        _ => page,
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn code(path: &Path) -> Result<String, String> {
    let code = text(path)?;
    if code.len() > 500 * (code.lines().count() + 1) {
        return Err("it looks minified. Index the source that it was made from.".into());
    }
    Ok(code)
}

fn text(path: &Path) -> Result<String, String> {
    let text = agent_tools::read_text(path, MAX_PAGE_BYTES as u64);
    text.map_err(|error| error.to_string().replacen(&format!("{}: ", path.display()), "", 1))
}

#[cfg(not(all(feature = "html", feature = "office")))]
fn lacks_feature(feature: &str) -> String {
    format!("this program has no reader for it. Build agent-library with its feature `{feature}`.")
}

#[cfg(any(feature = "html", feature = "office"))]
fn bytes(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    open(path, limit)?.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// The file as UTF-8, a little at a time.
fn stream(path: &Path) -> Result<impl Read + Send + use<>, String> {
    let file = open(path, MAX_STREAMED_BYTES)?;
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
}

fn open(path: &Path, limit: u64) -> Result<File, String> {
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > limit {
        return Err(format!("it is over the limit of {limit} bytes. Split it up."));
    }
    Ok(file)
}

fn unreadable(error: std::io::Error) -> String {
    format!("{error}. Check the path.")
}
