//! Opens a PDF within limits.

use std::{fmt::Display, sync::LazyLock};

use lopdf::{DecompressError, Document, LoadOptions, Object, ObjectId, Stream};
use regex::bytes::Regex;

use super::{mend::mend, objects::is, order::number_the_text};
use crate::load::page::MAX_UNPACKED_BYTES;

const MAX_PAGES: usize = 5_000;
const MAX_STREAM_BYTES: usize = 30_000_000;
/// The limit on one page's or drawing's commands, which take 100 times more memory once parsed.
const MAX_COMMAND_BYTES: usize = 4_000_000;
const PATH_COMMANDS: [&str; 15] =
    ["m", "l", "c", "v", "y", "h", "re", "S", "s", "f", "f*", "B", "B*", "b", "n"];

static INVISIBLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b3\s+Tr\b").expect("the pattern is valid"));

pub(super) struct Pdf(Document);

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
        mend(&mut pdf.0);
        number_the_text(&mut pdf.0);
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
                    let kept = lines.filter(|line| !is_path(line)).flatten();
                    // A shading of the whole page stands for them, as they may be behind white text.
                    stream.set_content(b"/All sh\n".iter().chain(kept).copied().collect());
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

    /// Makes invisible text visible. Returns whether there was any.
    pub(super) fn show_invisible_text(&mut self) -> bool {
        let with_any = streams(&mut self.0).filter(|stream| INVISIBLE.is_match(&stream.content));
        let show = |stream: &mut Stream| {
            stream.set_content(INVISIBLE.replace_all(&stream.content, b"0 Tr").into_owned());
        };
        with_any.map(show).count() > 0
    }

    /// Whether sizes are in points. The pages of a very large drawing can have a larger unit.
    pub(super) fn is_in_points(&self) -> bool {
        self.0.page_iter().flat_map(|id| self.0.get_dictionary(id)).all(|it| !it.has(b"UserUnit"))
    }

    pub(super) fn save(&mut self) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        self.0.save_to(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    /// Each page's number, and whether it draws so much that it cannot be blank.
    pub(super) fn pages(&self) -> impl Iterator<Item = (u32, bool)> {
        let draws_much = |page| self.size_of(&self.0.get_page_contents(page)) > 2_000;
        self.0.get_pages().into_iter().map(move |(number, page)| (number, draws_much(page)))
    }
}

/// Decompresses a stream and returns its size. An image is not needed, so it is emptied.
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

pub(super) fn damaged(cause: impl Display) -> String {
    format!("it is damaged, or not a PDF ({cause}). Download or save it again.")
}
