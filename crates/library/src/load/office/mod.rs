//! Reads Word, PowerPoint, Excel, OpenDocument and EPUB files, with anydoc.

mod look;
mod markdown;
mod mend;
mod package;

use agent_tools::Row;
use anydoc::{
    ConvertError, Format,
    model::{Block, Document, Inline, inlines_to_plain_text},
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
    let bytes = if bytes.starts_with(b"PK") { package::mended(bytes)? } else { bytes };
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
        let rows = Writer::new(document).rows(sheet).into_iter();
        let rows = rows.filter(|cells| cells.iter().any(|cell| !cell.is_empty())).zip(1..);
        let rows = rows.map(|(cells, number)| Row { number, start: 0, cells: Ok(cells) });
        let (place, mut part) = (place.clone(), 0);
        sheets.push(table::pages(stem.into(), rows, move |_| {
            part += 1;
            if part == 1 { place.clone() } else { format!("{place}#part={part}") }
        }));
    }
    Box::new(sheets.into_iter().flatten())
}
