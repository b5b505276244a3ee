//! The kinds of file that hold pages, and which loader reads each.

use std::{fs::File, io::Read, iter, panic::catch_unwind, path::Path};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    csv, docx, html, json, markdown,
    page::{Layout, MAX_PAGE_BYTES, Page, Pages, without_typesetting},
    pdf,
};

const MAX_HTML_BYTES: u64 = 20_000_000;
const MAX_PACKED_BYTES: u64 = 200_000_000;
const MAX_STREAMED_BYTES: u64 = 1_000_000_000;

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
    Docx,
    Code,
}

impl Format {
    pub(crate) const NAMES: &str = "Markdown, text, JSON, CSV, HTML, PDF, .docx or source code";

    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Some(Self::Markdown),
            "txt" | "text" | "rst" => Some(Self::Text),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "csv" | "tsv" => Some(Self::Csv),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "pdf" => Some(Self::Pdf),
            "docx" => Some(Self::Docx),
            other => CODE.split(' ').any(|code| code == other).then_some(Self::Code),
        }
    }

    /// Whether such files are often not documents at all, as `package.json` or a bundle is not.
    pub(crate) fn is_often_data(self) -> bool {
        matches!(self, Self::Json | Self::Code)
    }

    /// The file's pages. One file must not end a run, even if its parser panics.
    pub(crate) fn pages(self, path: &Path) -> Pages<'static> {
        let crashed = |_| Err("its parser crashed, so it may be damaged. Save it again.".into());
        let pages = catch_unwind(|| self.read(path)).unwrap_or_else(crashed);
        pages.unwrap_or_else(|problem| Box::new(iter::once(Err(problem))))
    }

    fn read(self, path: &Path) -> Result<Pages<'static>, String> {
        let file = path.to_string_lossy().into_owned();
        let (title, body, layout) = match self {
            Self::Json => return Ok(Box::new(json::json_pages(file, stream(path)?))),
            Self::Csv => return csv::pages(file, stem(path), stream(path)?),
            Self::Pdf => return pdf::pages(&file, &stem(path), &bytes(path)?),
            Self::Markdown => {
                let text = text(path, MAX_PAGE_BYTES as u64)?;
                (markdown::title(&text), text, Layout::Markdown)
            }
            Self::Text => (None, text(path, MAX_PAGE_BYTES as u64)?, Layout::Prose),
            Self::Code => {
                let name = path.file_name().map(|name| name.to_string_lossy().into());
                (name, code(path)?, Layout::Lines)
            }
            Self::Html => {
                let (title, text) = html::title_and_text(&text(path, MAX_HTML_BYTES)?)?;
                (title, without_typesetting(&text), Layout::Prose)
            }
            Self::Docx => {
                let text = without_typesetting(&docx::text(&bytes(path)?)?);
                (markdown::title(&text), text, Layout::Prose)
            }
        };
        let page = || Page::new(&title.unwrap_or(stem(path)), &file, &body, layout);
        Ok(Box::new((!body.trim().is_empty()).then(page).into_iter()))
    }
}

/// A page that an earlier release stored from `file`, as it would be read today.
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
    let code = text(path, MAX_PAGE_BYTES as u64)?;
    if code.len() > 500 * (code.lines().count() + 1) {
        return Err("it looks minified. Index the source that it was made from.".into());
    }
    Ok(code)
}

fn text(path: &Path, limit: u64) -> Result<String, String> {
    let text = agent_tools::read_text(path, limit);
    text.map_err(|error| error.to_string().replacen(&format!("{}: ", path.display()), "", 1))
}

fn bytes(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    open(path, MAX_PACKED_BYTES)?.read_to_end(&mut bytes).map_err(unreadable)?;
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
