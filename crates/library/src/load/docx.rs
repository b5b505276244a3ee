//! Reads a Word file, which is a zip of XML, as Markdown.

use std::{
    collections::HashMap,
    fmt::Display,
    io::{Cursor, Read},
    mem::take,
};

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};
use zip::{ZipArchive, result::ZipError};

use super::{
    page::{MAX_UNPACKED_BYTES, one_line},
    table::{cells_spanned, markdown_table},
};

/// How a file with a password starts, and so does an old `.doc`.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub(super) fn text(bytes: &[u8]) -> Result<String, String> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err("it is locked, or in Word's old format. Save a .docx with no password.".into());
    }
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let styles = unpack(&mut zip, "word/styles.xml")?.unwrap_or_default();
    let mut writer = Writer { headings: heading_levels(&styles)?, ..Writer::default() };
    let document = unpack(&mut zip, "word/document.xml")?;
    writer.read(&document.ok_or_else(|| damaged("it has no word/document.xml"))?)?;
    for notes in ["word/footnotes.xml", "word/endnotes.xml"] {
        writer.read(&unpack(&mut zip, notes)?.unwrap_or_default())?;
    }
    Ok(writer.text)
}

fn unpack(zip: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<Option<String>, String> {
    let part = match zip.by_name(name) {
        Err(ZipError::FileNotFound) => return Ok(None),
        part => part.map_err(damaged)?,
    };
    let (size, mut xml) = (part.size(), String::new());
    if size > MAX_UNPACKED_BYTES {
        return Err(format!("it unpacks to over {MAX_UNPACKED_BYTES} bytes. Split it up."));
    }
    // One byte more lets the reader reach the end, where it compares the checksum.
    if part.take(size + 1).read_to_string(&mut xml).map_err(damaged)? as u64 != size {
        return Err(damaged("a part is not the size that it claims"));
    }
    Ok(Some(xml))
}

/// By the style's id, which is in the author's language. Its name is always in English.
fn heading_levels(styles: &str) -> Result<HashMap<String, usize>, String> {
    let (mut reader, mut levels, mut id) = (Reader::from_str(styles), HashMap::new(), None);
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(tag) if name(&tag) == "style" => id = attribute(&tag, "styleId"),
            Event::Empty(tag) if name(&tag) == "name" => {
                levels.extend(id.take().zip(heading_level(&attribute(&tag, "val"))));
            }
            Event::Eof => return Ok(levels),
            _ => {}
        }
    }
}

fn heading_level(style: &Option<String>) -> Option<usize> {
    match style.as_ref()?.to_lowercase().as_str() {
        "title" => Some(1),
        style => Some(style.strip_prefix("heading")?.trim().parse::<usize>().ok()?.min(5) + 1),
    }
}

#[derive(Default)]
struct Writer {
    headings: HashMap<String, usize>,
    text: String,
    /// The paragraph that is being read, and its `#` or `-`.
    paragraph: String,
    mark: String,
    /// The outermost table that is being read. One inside it is only text in a cell.
    tables_open: usize,
    rows: Vec<Vec<String>>,
    row: Vec<String>,
    cell: String,
    spanned: usize,
}

impl Writer {
    fn read(&mut self, xml: &str) -> Result<(), String> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event().map_err(damaged)? {
                Event::Start(tag) => match name(&tag) {
                    "t" => {
                        let span = reader.read_to_end(tag.name()).map_err(damaged)?;
                        let text = &xml[span.start as usize..span.end as usize];
                        self.paragraph += &quick_xml::escape::unescape(text).map_err(damaged)?;
                    }
                    // What a tracked change took away, and a drawing's second copy.
                    "del" | "moveFrom" | "pPrChange" | "Fallback" => {
                        reader.read_to_end(tag.name()).map_err(damaged)?;
                    }
                    _ => self.start(&tag),
                },
                Event::End(tag) => self.end(tag.local_name().into_inner()),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: &BytesStart) {
        let value = attribute(tag, "val");
        match name(tag) {
            "pStyle" => {
                let known = value.as_ref().and_then(|id| self.headings.get(id)).copied();
                let level = known.or(heading_level(&value));
                self.mark = level.map(|level| "#".repeat(level) + " ").unwrap_or_default();
            }
            "numPr" if self.mark.is_empty() => self.mark = "- ".into(),
            "tab" | "br" | "cr" => self.paragraph.push(' '),
            "noBreakHyphen" => self.paragraph.push('-'),
            "vertAlign" if value.as_deref() == Some("superscript") => self.paragraph.push('^'),
            "tbl" => self.tables_open += 1,
            "gridSpan" if self.tables_open == 1 => self.spanned = cells_spanned(value.as_deref()),
            _ => {}
        }
    }

    fn end(&mut self, name: &str) {
        match (name, self.tables_open) {
            ("p", _) => {
                let (mark, paragraph) = (take(&mut self.mark), take(&mut self.paragraph));
                match one_line(paragraph.trim_matches('^')) {
                    words if words.is_empty() => {}
                    words if self.tables_open > 0 => self.cell += &format!("{words} "),
                    words => self.text += &format!("{mark}{words}\n\n"),
                }
            }
            ("tc", 1) => {
                self.row.push(take(&mut self.cell));
                self.row.extend(vec![String::new(); take(&mut self.spanned)]);
            }
            ("tr", 1) => self.rows.push(take(&mut self.row)),
            ("tbl", open) => {
                self.tables_open -= 1;
                if open == 1 {
                    self.text += &format!("{}\n\n", markdown_table(&take(&mut self.rows)));
                }
            }
            _ => {}
        }
    }
}

fn name<'a>(tag: &'a BytesStart) -> &'a str {
    tag.local_name().into_inner()
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|one| one.key.local_name().into_inner() == name);
    Some(found?.value.into_owned())
}

fn damaged(cause: impl Display) -> String {
    format!("it is damaged, or not a Word file ({cause}). Save it again as .docx.")
}
