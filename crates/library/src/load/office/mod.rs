//! Reads Word, PowerPoint, Excel, OpenDocument and EPUB files, with anydoc.

mod look;
mod markdown;
mod mend;
mod numbering;
mod package;
mod xls;
mod xml;

use agent_tools::Row;
use anydoc::{
    ConvertError, Format,
    model::{Block, CellSlot, Document, Inline, Table, inlines_to_plain_text},
};

use super::{
    markdown::title,
    page::{Layout, Page, Pages, without_typesetting},
    table,
};
use markdown::Writer;
use mend::{HIDDEN_SLIDE, SLIDE};

pub(super) fn pages(file: &str, stem: &str, bytes: Vec<u8>) -> Result<Pages<'static>, String> {
    // Go by the content if possible, since an extension is often wrong.
    let format = Format::from_bytes(&bytes).or(Format::from_path(file.as_ref()));
    let format = format.ok_or_else(|| package::damaged("its kind is unknown"))?;
    if matches!(format, Format::Doc | Format::Ppt | Format::Rtf | Format::Pdf) {
        return Err("its format does not match its name. Open it, and save it again.".into());
    }
    let bytes = if bytes.starts_with(b"PK") { package::mended(bytes)? } else { xls::mended(bytes) };
    let document = anydoc::to_document(&bytes, format).map_err(|error| match error {
        ConvertError::Encrypted => "it is locked. Save a copy with no password.".into(),
        ConvertError::ResourceLimit { .. } => format!("it is too large ({error}). Split it up."),
        error => package::damaged(error),
    })?;

    let parts = match format {
        Format::Excel | Format::Ods => return Ok(sheets(file, stem, &document)),
        Format::Pptx | Format::Odp => numbered(&document, "slide", starts_slide),
        Format::Epub => numbered(&document, "chapter", starts_chapter),
        _ => vec![(String::new(), Writer::whole(&document, &document.blocks))],
    };
    let before = document.blocks.first().filter(|_| format == Format::Epub);
    let stated = before.and_then(|block| title(&Writer::new(&document).block(block)));
    let title = stated.or_else(|| title(&parts.first()?.1)).unwrap_or(stem.into());
    let pages = parts.iter().filter(|(_, text)| !text.trim().is_empty()).map(|(place, text)| {
        Page::new(&title, &format!("{file}{place}"), &without_typesetting(text), Layout::Prose)
    });
    Ok(Box::new(pages.collect::<Vec<_>>().into_iter()))
}

/// The place and text of each slide or chapter.
fn numbered(document: &Document, kind: &str, starts: fn(&Block) -> bool) -> Vec<(String, String)> {
    let parts = document.blocks.chunk_by(|_, next| !starts(next)).filter(|part| starts(&part[0]));
    let shown = parts.zip(1..).filter(|(part, _)| plain_text(&part[0]) != HIDDEN_SLIDE);
    let text = |part: &[Block]| Writer::whole(document, &part[1..]);
    shown.map(|(part, number)| (format!("#{kind}={number}"), text(part))).collect()
}

fn starts_slide(block: &Block) -> bool {
    [SLIDE, HIDDEN_SLIDE].contains(&&*plain_text(block))
}

/// anydoc starts each chapter with an anchor that is its path. Other anchors have a `#`.
fn starts_chapter(block: &Block) -> bool {
    matches!(block, Block::Paragraph(only) if matches!(&only[..], [Inline::Anchor(path)] if !path.contains('#')))
}

fn plain_text(block: &Block) -> String {
    match block {
        Block::Paragraph(content) | Block::Heading { content, .. } => {
            inlines_to_plain_text(content)
        }
        _ => String::new(),
    }
}

/// anydoc gives a table for each sheet, after its name if there are several.
fn sheets(file: &str, stem: &str, document: &Document) -> Pages<'static> {
    let (mut sheets, mut place) = (Vec::new(), file.to_owned());
    for block in &document.blocks {
        let Block::Table(sheet) = block else {
            place = format!("{file}#sheet={}", plain_text(block));
            continue;
        };
        let mut is_after_gap = true;
        let rows =
            unmerged(document, sheet).into_iter().zip(1..).filter_map(move |(cells, number)| {
                let is_empty = cells.iter().all(String::is_empty);
                let follows_gap = std::mem::replace(&mut is_after_gap, is_empty);
                (!is_empty).then_some(Row { number, start: 0, follows_gap, cells: Ok(cells) })
            });
        let (place, mut part) = (place.clone(), 0);
        sheets.push(table::pages(stem.into(), rows, move |_| {
            part += 1;
            if part == 1 { place.clone() } else { format!("{place}#part={part}") }
        }));
    }
    Box::new(sheets.into_iter().flatten())
}

/// A sheet's rows, with a merged cell's text in each place that it covers. One that runs across
/// from the first column is a title, and a long one is a note, so those are not copied across.
fn unmerged(document: &Document, sheet: &Table) -> Vec<Vec<String>> {
    let mut rows = Writer::new(document).rows(sheet);
    for (y, slots) in sheet.grid.iter().enumerate() {
        for (x, slot) in slots.iter().enumerate() {
            if let &CellSlot::Covered { origin_row, origin_col } = slot
                && (origin_col > 0 || x == 0)
                && rows[origin_row][origin_col].len() <= 200
            {
                rows[y][x] = rows[origin_row][origin_col].clone();
            }
        }
    }
    rows
}
