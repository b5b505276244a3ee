//! Opens a PDF, and refuses one that would exhaust the memory or the stack of its parser, which
//! has no limits of its own. Neither failure could be caught afterwards.

use std::{
    fmt::Display,
    io::{self, Read},
    sync::LazyLock,
};

use flate2::read::ZlibDecoder;
use pdf_extract::{Dictionary, Document, Object, Stream};
use regex::bytes::Regex;

use super::page::MAX_UNPACKED_BYTES;

/// For drawings inside drawings, and for the tree of pages.
const MAX_DEPTH: usize = 32;

/// The start of a stream that is unpacked while the file is opened.
static INDEX_STREAM: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?s-u)/Type\s*/(?:XRef|ObjStm)\b.*?stream\r?\n"));
/// An entry in the table of objects without its last space. Viewers accept it; the parser does not.
static SHORT_ENTRY: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)(\d{10}) \d(\d{4} [nf])\n"));
static DRAW: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)/([^\s/]+)\s+Do\b"));

pub(super) fn load(bytes: &[u8]) -> Result<Document, String> {
    let mut budget = Budget(MAX_UNPACKED_BYTES);
    for start in INDEX_STREAM.find_iter(bytes) {
        budget.inflate(&bytes[start.end()..])?;
    }
    // The missing space is paid for with a leading zero, so that nothing in the file moves.
    let mended = || Document::load_mem(&SHORT_ENTRY.replace_all(bytes, b"$1 $2 \n"));
    let mut document = Document::load_mem(bytes).or_else(|_| mended()).map_err(damaged)?;
    if document.is_encrypted() {
        return Err("it is locked. Save a copy with no password.".into());
    }

    for stream in document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        let is = |key: &[u8], name: &[u8]| {
            stream.dict.get(key).and_then(Object::as_name).ok() == Some(name)
        };
        let is_unused = is(b"Subtype", b"Image") || is(b"Type", b"EmbeddedFile");
        let content = if is_unused { Vec::new() } else { budget.unpack(stream)? };
        stream.set_plain_content(content);
    }

    let mut budget = Budget(MAX_UNPACKED_BYTES);
    for page in document.page_iter() {
        let content = document.get_page_content(page).map_err(damaged)?;
        let resources = inherited_resources(&document, document.get_dictionary(page).ok())?;
        budget.draw(&document, &content, resources, 0)?;
    }
    Ok(document)
}

/// The bytes that are left.
struct Budget(u64);

impl Budget {
    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        let over = || format!("it unpacks to over {MAX_UNPACKED_BYTES} bytes. Split it up.");
        self.0 = self.0.checked_sub(bytes as u64).ok_or_else(over)?;
        Ok(())
    }

    /// As much as can be inflated: a stream with a bad checksum is still read by every viewer.
    fn inflate(&mut self, packed: &[u8]) -> Result<Vec<u8>, String> {
        let mut plain = Vec::new();
        let _: io::Result<_> = ZlibDecoder::new(packed).take(self.0 + 1).read_to_end(&mut plain);
        self.spend(plain.len()).map(|()| plain)
    }

    fn unpack(&mut self, stream: &Stream) -> Result<Vec<u8>, String> {
        let mut content = stream.content.clone();
        for filter in stream.filters().unwrap_or_default() {
            let mut step = Stream::new(stream.dict.clone(), content);
            step.dict.set("Filter", Object::Name(filter.to_vec()));
            content = match filter {
                b"FlateDecode" if !step.dict.has(b"DecodeParms") => self.inflate(&step.content)?,
                _ => {
                    self.inflate(&step.content)?;
                    step.decompressed_content().unwrap_or_default()
                }
            };
        }
        Ok(content)
    }

    /// Follows the drawings that `content` draws, as the parser will.
    fn draw(
        &mut self,
        document: &Document,
        content: &[u8],
        resources: Option<&Dictionary>,
        depth: usize,
    ) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(damaged("a drawing holds itself"));
        }
        self.spend(content.len() + 200)?; // An empty drawing takes time too.
        let Some(drawings) = resources.and_then(|all| dictionary(document, all, b"XObject")) else {
            return Ok(());
        };
        for call in DRAW.captures_iter(content) {
            if let Ok(drawing) = drawings.get_deref(&call[1], document).and_then(Object::as_stream)
            {
                let own = dictionary(document, &drawing.dict, b"Resources");
                self.draw(document, &drawing.content, own.or(resources), depth + 1)?;
            }
        }
        Ok(())
    }
}

fn inherited_resources<'a>(
    document: &'a Document,
    page: Option<&'a Dictionary>,
) -> Result<Option<&'a Dictionary>, String> {
    let mut upwards = std::iter::successors(page, |node| dictionary(document, node, b"Parent"));
    if upwards.clone().nth(MAX_DEPTH).is_some() {
        return Err(damaged("a page is its own parent"));
    }
    Ok(upwards.find_map(|node| dictionary(document, node, b"Resources")))
}

fn dictionary<'a>(
    document: &'a Document,
    of: &'a Dictionary,
    key: &[u8],
) -> Option<&'a Dictionary> {
    of.get_deref(key, document).ok()?.as_dict().ok()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns here are valid")
}

pub(super) fn damaged(cause: impl Display) -> String {
    format!("it is damaged, or not a PDF ({cause}). Download or save it again.")
}
