//! Opens a PDF within limits, and mends what pdf-inspector would misread.

use std::{fmt::Display, iter::successors, sync::LazyLock};

use lopdf::{
    DecompressError, Dictionary, Document, LoadOptions, Object, ObjectId, Stream,
    decode_text_string,
};
use regex::bytes::{Captures, Regex};

use crate::load::{page::MAX_UNPACKED_BYTES, symbol::symbol};

const MAX_PAGES: usize = 5_000;
const MAX_STREAM_BYTES: usize = 30_000_000;
/// For the commands of one page or one drawing, which take a hundred times as much once parsed.
const MAX_COMMAND_BYTES: usize = 4_000_000;
const PATH_COMMANDS: [&str; 15] =
    ["m", "l", "c", "v", "y", "h", "re", "S", "s", "f", "f*", "B", "B*", "b", "n"];

static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\b3\s+Tr\b"));
/// A line of a font's table of letters that gives a private code in place of a letter.
static PRIVATE_CODE: LazyLock<Regex> = LazyLock::new(|| regex(r"(?im-u)^(<\w+>\s*)<(F0\w\w)>\s*$"));

pub(super) struct Pdf(Document);

/// What pdf-inspector does not tell of a page.
pub(super) struct Extras {
    /// Text that was typed onto it in a viewer, as a form with no fields is filled in.
    pub(super) typed: String,
    /// So much that it is not blank, though it may have no text.
    pub(super) draws_much: bool,
}

impl Pdf {
    pub(super) fn load(bytes: Vec<u8>) -> Result<Self, String> {
        let limit =
            LoadOptions { max_decompressed_size: Some(MAX_STREAM_BYTES), ..Default::default() };
        let mut document = Document::load_mem_with_options(&bytes, limit).map_err(damaged)?;
        drop(bytes);
        if document.is_encrypted() {
            return Err("it is locked. Save a copy with no password.".into());
        }
        match document.page_iter().count() {
            0 => return Err(damaged("it has no pages")),
            1..=MAX_PAGES => {}
            _ => return Err(format!("it has over {MAX_PAGES} pages. Split it up.")),
        }
        let mut room = MAX_UNPACKED_BYTES as usize;
        for stream in streams(&mut document) {
            room -= unpack(stream, room)?;
        }
        let mut pdf = Self(document);
        pdf.limit_commands()?;
        pdf.hand_down_resources();
        pdf.name_encodings();
        pdf.name_symbols();
        Ok(pdf)
    }

    /// A map or a chart can be far over the limit, but its lines and curves are not needed.
    fn limit_commands(&mut self) -> Result<(), String> {
        let is_form =
            |it: &Object| it.as_stream().is_ok_and(|it| is(&it.dict, b"Subtype", b"Form"));
        let forms = self.0.objects.iter().filter(|(_, it)| is_form(it)).map(|(&id, _)| vec![id]);
        let pages = self.0.page_iter().map(|page| self.0.get_page_contents(page));
        for ids in pages.chain(forms).collect::<Vec<_>>() {
            if self.size_of(&ids) <= MAX_COMMAND_BYTES {
                continue;
            }
            for &id in &ids {
                if let Ok(stream) = self.0.get_object_mut(id).and_then(Object::as_stream_mut) {
                    let lines = stream.content.split_inclusive(|byte| b"\r\n".contains(byte));
                    stream.set_content(
                        lines.filter(|line| !is_path(line)).flatten().copied().collect(),
                    );
                }
            }
            if self.size_of(&ids) > MAX_COMMAND_BYTES {
                return Err(format!(
                    "a page has over {MAX_COMMAND_BYTES} bytes of commands. Print it to a new PDF."
                ));
            }
        }
        Ok(())
    }

    fn size_of(&self, streams: &[ObjectId]) -> usize {
        let streams =
            streams.iter().flat_map(|&id| self.0.get_object(id).and_then(Object::as_stream));
        streams.map(|stream| stream.content.len()).sum()
    }

    /// A page can inherit its images and drawings, but they are looked for only on the page itself.
    fn hand_down_resources(&mut self) {
        for id in self.0.page_iter().collect::<Vec<_>>() {
            let upwards = successors(self.0.get_dictionary(id).ok(), |node| {
                node.get_deref(b"Parent", &self.0).and_then(Object::as_dict).ok()
            });
            let nearest = upwards.take(32).find_map(|node| node.get(b"Resources").ok()).cloned();
            if let (Some(resources), Ok(page)) = (nearest, self.0.get_dictionary_mut(id)) {
                page.set("Resources", resources);
            }
        }
    }

    /// A standard font that names no encoding has PDF's own, and would be read in that of Windows.
    fn name_encodings(&mut self) {
        for font in self.0.objects.values_mut().flat_map(Object::as_dict_mut) {
            let name = font.get(b"BaseFont").and_then(Object::as_name).unwrap_or_default();
            if ["Courier", "Helvetica", "Times-"].iter().any(|it| name.starts_with(it.as_bytes()))
                && is(font, b"Subtype", b"Type1")
                && !(font.has(b"Encoding") || font.has(b"FontDescriptor"))
            {
                font.set("Encoding", "StandardEncoding");
            }
        }
    }

    /// Word gives the Symbol font's µ the private code F06D, which would be read as m.
    fn name_symbols(&mut self) {
        let table = |font: &Object| {
            let font = font.as_dict().ok()?;
            let name = String::from_utf8_lossy(font.get(b"BaseFont").ok()?.as_name().ok()?);
            let family = ["Symbol", "Wingdings"].into_iter().find(|it| name.contains(it))?;
            Some((family, font.get(b"ToUnicode").ok()?.as_reference().ok()?))
        };
        for (family, id) in self.0.objects.values().filter_map(table).collect::<Vec<_>>() {
            let Ok(table) = self.0.get_object_mut(id).and_then(Object::as_stream_mut) else {
                continue;
            };
            let named = PRIVATE_CODE.replace_all(&table.content, |line: &Captures| {
                let code = u32::from_str_radix(&String::from_utf8_lossy(&line[2]), 16);
                let letter = u32::from(symbol(family, code.unwrap_or_default()));
                [&line[1], format!("<{letter:04X}>").as_bytes()].concat()
            });
            table.set_content(named.into_owned());
        }
    }

    /// Returns whether there was any.
    pub(super) fn show_invisible_text(&mut self) -> bool {
        let with_any = streams(&mut self.0).filter(|stream| INVISIBLE.is_match(&stream.content));
        let show = |stream: &mut Stream| {
            stream.set_content(INVISIBLE.replace_all(&stream.content, b"0 Tr").into_owned());
        };
        with_any.map(show).count() > 0
    }

    pub(super) fn save(&mut self) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        self.0.save_to(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    /// For each page, after its number.
    pub(super) fn extras(&self) -> impl Iterator<Item = (u32, Extras)> {
        let typed = |note: &Dictionary| {
            let text = note
                .get_deref(b"Contents", &self.0)
                .ok()
                .filter(|_| is(note, b"Subtype", b"FreeText"));
            Some(format!("\n\n{}", decode_text_string(text?).ok()?))
        };
        self.0.get_pages().into_iter().map(move |(number, page)| {
            let notes = self.0.get_page_annotations(page).unwrap_or_default();
            let draws_much = self.size_of(&self.0.get_page_contents(page)) > 2_000;
            (number, Extras { typed: notes.into_iter().filter_map(typed).collect(), draws_much })
        })
    }
}

/// Returns the size that it comes to. An image is not read, so it is emptied.
fn unpack(stream: &mut Stream, room: usize) -> Result<usize, String> {
    if is(&stream.dict, b"Subtype", b"Image") || is(&stream.dict, b"Type", b"EmbeddedFile") {
        stream.set_plain_content(Vec::new());
    }
    match stream.get_plain_content_with_limit(room.min(MAX_STREAM_BYTES)) {
        Ok(content) => stream.set_plain_content(content),
        Err(lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. })) => {
            return Err(format!(
                "it unpacks to over {MAX_UNPACKED_BYTES} bytes, or a part of it to over \
                 {MAX_STREAM_BYTES}. Split it up."
            ));
        }
        Err(_) => return Ok(0), // It may be one that no page uses.
    }
    Ok(stream.content.len())
}

/// Whether a line of commands only draws a shape. One that ends with a number is not whole.
fn is_path(line: &[u8]) -> bool {
    let words = || str::from_utf8(line).unwrap_or_default().split_ascii_whitespace();
    words().next_back().is_some_and(|last| PATH_COMMANDS.contains(&last))
        && words().all(|word| word.parse::<f32>().is_ok() || PATH_COMMANDS.contains(&word))
}

fn streams(document: &mut Document) -> impl Iterator<Item = &mut Stream> {
    document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok())
}

fn is(dictionary: &Dictionary, key: &[u8], name: &[u8]) -> bool {
    dictionary.get(key).and_then(Object::as_name).ok() == Some(name)
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns here are valid")
}

pub(super) fn damaged(cause: impl Display) -> String {
    format!("it is damaged, or not a PDF ({cause}). Download or save it again.")
}
