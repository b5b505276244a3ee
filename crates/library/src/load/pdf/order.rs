//! The order in which a PDF draws its text, which is nearly always the order of reading.
//!
//! pdf-inspector sorts text by position and guesses the columns, so it reads a price list as all
//! the names and then all the prices. But it reports each piece's outline colour, which means
//! nothing to us. So each piece is given its serial number as that colour.
//!
//! Each piece is also made black. pdf-inspector drops a drawing's white text, even on a dark box.

use lopdf::{
    Document, Object, Stream,
    content::{Content, Operation},
    dictionary,
};
use pdf_inspector::TextItem;

use super::mend::is;

pub(super) fn number_the_text(pdf: &mut Document) {
    let mut count = 0;
    for page in pdf.page_iter().collect::<Vec<_>>() {
        if let Some(commands) = numbered(&pdf.get_page_content(page), &mut count) {
            let commands = pdf.add_object(Stream::new(dictionary! {}, commands));
            _ = pdf.get_dictionary_mut(page).map(|page| page.set("Contents", commands));
        }
    }
    let streams = pdf.objects.values_mut().flat_map(Object::as_stream_mut);
    for drawing in streams.filter(|stream| is(&stream.dict, b"Subtype", b"Form")) {
        if let Some(commands) = numbered(&drawing.content, &mut count) {
            drawing.set_content(commands);
        }
    }
}

/// `None` if the commands draw no text, or are too odd to be written again.
fn numbered(commands: &[u8], count: &mut u32) -> Option<Vec<u8>> {
    let (mut operations, before) = (Vec::new(), *count);
    for operation in Content::decode_strict(commands).ok()?.operations {
        if ["Tj", "TJ", "'", "\""].contains(&&*operation.operator) {
            *count += 1;
            let [_, colour @ ..] = count.to_be_bytes().map(|byte| (f32::from(byte) / 255.0).into());
            operations.push(Operation::new("RG", colour.to_vec()));
            operations.push(Operation::new("g", vec![0.into()]));
        }
        // An inline image cannot be written again, and is not read.
        operations.extend((operation.operator != "BI").then_some(operation));
    }
    Content { operations }.encode().ok().filter(|_| *count > before)
}

/// A form's values have no number, and come last.
pub(super) fn sort_as_drawn(items: &mut [TextItem]) {
    items.sort_by_key(|item| item.stroke_color.unwrap_or([u8::MAX; 3]));
}
