//! Reads a PDF. Each of its pages becomes one of ours, so that a passage can be traced to it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::{Document, decode_text_string, output_doc_page};

use super::{
    markdown,
    page::{Layout, MAX_NAME_BYTES, Page, Pages, without_typesetting},
    pdf_limits::{self, damaged},
    pdf_text::PageText,
};

const MAX_PAGES: usize = 5_000;

pub(super) fn pages(file: &str, stem: &str, bytes: &[u8]) -> Result<Pages<'static>, String> {
    let document = pdf_limits::load(bytes)?;
    let texts: Vec<_> = match document.get_pages().len() {
        0 => return Err(damaged("it has no pages")),
        count @ ..=MAX_PAGES => (1..=count as u32).map(|number| text(&document, number)).collect(),
        _ => return Err(format!("it has over {MAX_PAGES} pages. Split it up.")),
    };
    let heading = texts[0].as_deref().and_then(markdown::title);
    let title = stated_title(&document).or(heading).unwrap_or(stem.into());

    let mut pages = Vec::new();
    for (text, number) in texts.into_iter().zip(1..) {
        let source = format!("{file}#page={number}");
        match text {
            Some(text) if text.trim().is_empty() => {}
            Some(text) => pages.push(Page::new(&title, &source, &text, Layout::Prose)),
            None => {
                pages.push(Err(format!("page {number} cannot be read. Print it to a new PDF.")))
            }
        }
    }
    if pages.is_empty() {
        return Err("it has no text, so it may be scanned. Run OCR on it first.".into());
    }
    Ok(Box::new(pages.into_iter()))
}

/// The parser panics on what it does not know, such as a rare font. That costs only the one page.
fn text(document: &Document, number: u32) -> Option<String> {
    let mut text = PageText::default();
    catch_unwind(AssertUnwindSafe(|| output_doc_page(document, &mut text, number))).ok()?.ok()?;
    Some(without_typesetting(&text.to_markdown()))
}

/// Unless it is what a program puts there when the author has put nothing.
fn stated_title(document: &Document) -> Option<String> {
    let info = document.trailer.get_deref(b"Info", document).ok()?.as_dict().ok()?;
    let title = decode_text_string(info.get_deref(b"Title", document).ok()?).ok()?;
    let lower = title.trim().to_lowercase();
    let is_filler = lower.is_empty()
        || ["untitled", "microsoft word - ", "(anonymous)"].iter().any(|s| lower.starts_with(s))
        || [".doc", ".docx", ".dvi", ".pdf"].iter().any(|extension| lower.ends_with(extension));
    (!is_filler && title.len() <= MAX_NAME_BYTES).then(|| without_typesetting(&title))
}
