//! The order in which a PDF draws its text, which is nearly always the order of reading.
//!
//! pdf-inspector sorts text by position and guesses the columns, so it reads a price list as all
//! the names and then all the prices. But it reports each piece's outline colour, which means
//! nothing to us. So each piece is given its serial number as that colour.
//!
//! pdf-inspector also reads a page's white text, and drops a drawing's even on a dark box. So each
//! piece is made black, or invisible if it is white on white.

use lopdf::{
    Document, Object, Stream,
    content::{Content, Operation},
    dictionary,
};
use pdf_inspector::TextItem;

use super::{ink::Ink, mend::is};

/// Two of the ways to draw letters, which the command `Tr` chooses between.
const FILLED: u8 = 0;
const INVISIBLE: u8 = 3;

pub(super) fn number_the_text(pdf: &mut Document) {
    let mut count = 0;
    for page in pdf.page_iter().collect::<Vec<_>>() {
        if let Some(commands) = numbered(&pdf.get_page_content(page), Ink::new(false), &mut count) {
            let commands = pdf.add_object(Stream::new(dictionary! {}, commands));
            _ = pdf.get_dictionary_mut(page).map(|page| page.set("Contents", commands));
        }
    }
    let streams = pdf.objects.values_mut().flat_map(Object::as_stream_mut);
    for drawing in streams.filter(|stream| is(&stream.dict, b"Subtype", b"Form")) {
        // The page may have drawn anything behind it.
        if let Some(commands) = numbered(&drawing.content, Ink::new(true), &mut count) {
            drawing.set_content(commands);
        }
    }
}

/// `None` if the commands draw no text, or are too odd to be written again.
fn numbered(commands: &[u8], mut ink: Ink, count: &mut u32) -> Option<Vec<u8>> {
    let (mut operations, before) = (Vec::new(), *count);
    for operation in Content::decode_strict(commands).ok()?.operations {
        ink.follow(&operation);
        let is_text = ["Tj", "TJ", "'", "\""].contains(&&*operation.operator);
        if is_text {
            *count += 1;
            let [_, colour @ ..] = count.to_be_bytes().map(|byte| (f32::from(byte) / 255.0).into());
            operations.push(Operation::new("RG", colour.to_vec()));
            operations.push(Operation::new("g", vec![0.into()]));
        }
        if is_text && ink.is_unseen() {
            let mode = |mode: u8| Operation::new("Tr", vec![mode.into()]);
            operations.extend([mode(INVISIBLE), operation, mode(FILLED)]);
        } else if operation.operator != "BI" {
            // An inline image cannot be written again, and is not read.
            operations.push(operation);
        }
    }
    Content { operations }.encode().ok().filter(|_| *count > before)
}

/// A form's values have no number, and come last.
pub(super) fn sort_as_drawn(items: &mut [TextItem]) {
    items.sort_by_key(|item| item.stroke_color.unwrap_or([u8::MAX; 3]));
}
