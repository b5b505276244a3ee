//! Unpacks an office file, which is a zip of XML, within limits, and packs it again mended.

use std::{
    fmt::Display,
    io::{Cursor, Read, Write},
};

use quick_xml::events::Event;
use roxmltree::{Document, ParsingOptions};
use zip::{CompressionMethod::Stored, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{
    look::Styles,
    mend::{mend, raised_tags},
    xls,
};
use crate::load::page::MAX_UNPACKED_BYTES;

/// The most XML nodes in one part. anydoc takes about 450 bytes for each, and half that for an
/// attribute.
const MAX_NODES: usize = 1_500_000;
const MAX_DEPTH: usize = 256;
const MEDIA: &str = "png jpg jpeg gif bmp tif tiff emf wmf svg webp mp3 mp4 m4a mov wav ttf otf";
const NOT_TEXT: [&str; 4] = ["media", "embeddings", "customXml", "Configurations2"];

pub(super) fn mended(bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    let mut parts = unpack(bytes)?;
    // The rest refers to the numbering and the styles. A header or footer can put a picture behind the main text,
    // and that text can put one behind the notes.
    let order = ["numbering", "styles", "header", "footer", "document"];
    parts.sort_by_key(|(name, _)| order.map(|kind| !name.contains(kind)));
    let (mut zip, mut styles) = (ZipWriter::new(Cursor::new(Vec::new())), Styles::default());
    let css = parts.iter().filter(|(name, _)| name.ends_with(".css"));
    let css: String = css.map(|(_, css)| String::from_utf8_lossy(css)).collect();
    let raised = raised_tags(&css).map_err(damaged)?;
    for (name, mut content) in parts {
        if name.ends_with(".xml") && !content.is_empty() {
            check_size(&content)?;
            let text = encoding_rs::UTF_8.decode(&content).0;
            let options = ParsingOptions { allow_dtd: true, ..Default::default() };
            let xml = Document::parse_with_options(&text, options).map_err(damaged)?;
            styles.learn(&xml);
            content = mend(&xml, &styles)?.into();
        } else if name.ends_with("styles.bin") {
            xls::mend_styles(&mut content);
        } else if name.contains("htm") {
            // A chapter of an EPUB. Unmarked, 10² would be 102.
            check_size(&content)?;
            content = raised.replace_all(&content, b"^$0").into();
        }
        let options = SimpleFileOptions::default().compression_method(Stored);
        zip.start_file(name, options).map_err(damaged)?;
        zip.write_all(&content).map_err(damaged)?;
    }
    Ok(zip.finish().map_err(damaged)?.into_inner())
}

/// Each part's name and content. Images and the like are left empty.
fn unpack(bytes: Vec<u8>) -> Result<Vec<(String, Vec<u8>)>, String> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut parts, mut room) = (Vec::new(), MAX_UNPACKED_BYTES);
    for index in 0..zip.len() {
        let part = zip.by_index(index).map_err(damaged)?;
        let (name, mut content) = (part.name().to_owned(), Vec::new());
        let is_media = MEDIA.split(' ').any(|kind| name.to_lowercase().ends_with(kind));
        if !is_media && !name.split('/').any(|folder| NOT_TEXT.contains(&folder)) {
            let size = part.size();
            let over = || format!("it unpacks to over {MAX_UNPACKED_BYTES} bytes. Split it up.");
            room = room.checked_sub(size).ok_or_else(over)?;
            // One byte more lets the reader reach the end, where it compares the checksum.
            if part.take(size + 1).read_to_end(&mut content).map_err(damaged)? as u64 != size {
                return Err(damaged("a part is not the size that it claims"));
            }
        }
        parts.push((name, content));
    }
    Ok(parts)
}

/// Checks the XML's size and depth without keeping it. Running out of memory or stack later could
/// not be caught.
fn check_size(xml: &[u8]) -> Result<(), String> {
    let text = encoding_rs::UTF_8.decode(xml).0;
    let mut reader = quick_xml::Reader::from_str(&text);
    reader.config_mut().check_end_names = false;
    let size = |tag: &[u8]| 1 + tag.iter().filter(|&&byte| byte == b'=').count().div_ceil(2);
    let (mut nodes, mut depth) = (0, 0_usize);
    while nodes <= MAX_NODES && depth <= MAX_DEPTH {
        match reader.read_event().map_err(damaged)? {
            Event::Start(tag) => (nodes, depth) = (nodes + size(&tag), depth + 1),
            Event::Empty(tag) => nodes += size(&tag),
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => return Ok(()),
            _ => nodes += 1,
        }
    }
    Err(format!(
        "a part of it has over {MAX_NODES} XML nodes, or nests over {MAX_DEPTH} deep. \
         Split it up, or save a large sheet as CSV."
    ))
}

pub(super) fn damaged(cause: impl Display) -> String {
    format!("it is damaged, locked, or not what its name says ({cause}). Save it again.")
}
