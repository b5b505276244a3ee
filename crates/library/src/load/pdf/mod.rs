//! Reads a PDF, with pdf-inspector. Each of its pages becomes one of ours, so that a passage can
//! be traced to it. Another crate, pdf_oxide, reads Arabic backwards.

mod area;
mod file;
mod ink;
mod kerning;
mod layout;
mod mend;
mod objects;
mod order;

use std::collections::{HashMap, HashSet};

use pdf_inspector::{
    DetectionConfig, OCR_REASON_SUSPECTED_GARBLED_TEXT, ScanStrategy, TextItem,
    detect_pdf_type_mem_with_config, extractor::extract_text_with_positions_mem_pages,
    types::ItemType,
};

use super::{
    markdown,
    page::{Layout, MAX_NAME_BYTES, Page, Pages, without_typesetting},
};
use file::{Pdf, damaged};

/// In square points: about half of an A4 page.
const SCAN_AREA: f32 = 250_000.0;
/// In points: just over 1, the smallest size that Word offers.
const TINY_SIZE: f32 = 1.1;

pub(super) fn pages(file: &str, stem: &str, bytes: Vec<u8>) -> Result<Pages<'static>, String> {
    let mut pdf = Pdf::load(bytes)?;
    let bytes = pdf.save()?;
    let every_page = DetectionConfig { strategy: ScanStrategy::Full, ..Default::default() };
    let found = detect_pdf_type_mem_with_config(&bytes, every_page).map_err(damaged)?;
    let mut items = items_by_page(&bytes, None)?;
    drop(bytes);

    // OCR leaves its text on a scan in invisible ink. Anywhere else such text is hidden.
    let pictures = items.iter().filter(|(_, items)| is_mostly_picture(items));
    let pictures: HashSet<u32> = pictures.map(|(&number, _)| number).collect();
    let mut with_ocr = HashMap::new();
    if !pictures.is_empty() && pdf.show_invisible_text() {
        with_ocr = items_by_page(&pdf.save()?, Some(&pictures))?;
    }

    let (mut title, mut pages) = (found.title.filter(|title| !is_filler(title)), Vec::new());
    let is_in_points = pdf.is_in_points();
    for (number, draws_much) in pdf.pages() {
        let mut visible = items.remove(&number).unwrap_or_default();
        let ocr = with_ocr.remove(&number).filter(|all| letters(all) > letters(&visible));
        visible.retain(|item| !(is_in_points && is_tiny(item)));
        let mut is_unread = ocr.is_none() && is_scan(&visible);
        let items = ocr.unwrap_or(visible);
        let has_image = items.iter().any(|item| matches!(item.item_type, ItemType::Image));
        let text = without_typesetting(&layout::to_markdown(items));
        let mut reasons = found.ocr_reasons_by_page.get(&number).into_iter().flatten();
        if reasons.any(|it| it == OCR_REASON_SUSPECTED_GARBLED_TEXT) || is_garbled(&text) {
            let problem = "its font does not say which letters it draws. Run OCR on it.";
            pages.push(Err(format!("page {number} cannot be read: {problem}")));
            continue;
        } else if text.trim().is_empty() {
            is_unread |= has_image || draws_much;
        } else {
            let title = title.get_or_insert_with(|| markdown::title(&text).unwrap_or(stem.into()));
            let (title, source) = (without_typesetting(title), format!("{file}#page={number}"));
            pages.push(Page::new(&title, &source, &text, Layout::Prose));
        }
        if is_unread {
            let problem = "is a picture, and any words in it were not read";
            pages.push(Err(format!("page {number} {problem}. If it is scanned, run OCR on it.")));
        }
    }
    if pages.iter().all(|page| page.as_ref().is_err_and(|it| it.contains("is a picture"))) {
        pages = vec![Err("it has no text, so it may be scanned. Run OCR on it first.".into())];
    }
    Ok(Box::new(pages.into_iter()))
}

fn items_by_page(
    bytes: &[u8],
    only: Option<&HashSet<u32>>,
) -> Result<HashMap<u32, Vec<TextItem>>, String> {
    let mut pages: HashMap<_, Vec<_>> = HashMap::new();
    for item in extract_text_with_positions_mem_pages(bytes, only).map_err(damaged)? {
        if only.is_none_or(|only| only.contains(&item.page)) {
            pages.entry(item.page).or_default().push(item);
        }
    }
    Ok(pages)
}

fn is_mostly_picture(items: &[TextItem]) -> bool {
    let images = items.iter().filter(|item| matches!(item.item_type, ItemType::Image));
    images.map(|image| image.width * image.height).sum::<f32>() > SCAN_AREA
}

/// A picture with at most a stamp or a running head. A slide's few words are larger.
fn is_scan(items: &[TextItem]) -> bool {
    is_mostly_picture(items) && letters(items) < 250 && items.iter().all(|it| it.font_size < 16.0)
}

/// The width is checked too, since a bitmap font can state a tiny size and draw large letters.
fn is_tiny(item: &TextItem) -> bool {
    let letter_width = item.width / item.text.chars().count() as f32;
    matches!(item.item_type, ItemType::Text) && item.font_size.max(letter_width) < TINY_SIZE
}

fn letters(items: &[TextItem]) -> usize {
    let texts = items.iter().filter(|item| matches!(item.item_type, ItemType::Text));
    texts.map(|item| item.text.chars().count()).sum()
}

/// Whether a tenth of the text is not letters of any script.
fn is_garbled(text: &str) -> bool {
    let letters = text.chars().filter(|c| !c.is_whitespace());
    let is_odd = |c: &char| c.is_control() || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}');
    10 * letters.clone().filter(is_odd).count() > letters.count()
}

/// Whether the title is a program's placeholder, and not one that the author wrote.
fn is_filler(title: &str) -> bool {
    let lower = title.trim().to_lowercase();
    let starts = ["untitled", "microsoft word - ", "powerpoint presentation", "(anonymous)"];
    !(1..=MAX_NAME_BYTES).contains(&lower.len())
        || starts.iter().any(|start| lower.starts_with(start))
        || [".doc", ".docx", ".dvi", ".pdf"].iter().any(|extension| lower.ends_with(extension))
}
