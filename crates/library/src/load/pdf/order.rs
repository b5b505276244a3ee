//! The order in which a PDF draws its text, which is nearly always the order of reading.
//!
//! pdf-inspector sorts text by position and guesses the columns, so it reads a price list as all
//! the names and then all the prices. But it reports each piece's outline colour, which means
//! nothing to us. So each piece is given its serial number as that colour.
//!
//! pdf-inspector also reads a page's white text, and drops a drawing's even on a dark box. So each
//! piece is made black, or invisible if nobody can see it.

use lopdf::{
    Dictionary, Document, Object, ObjectId, Stream,
    content::{Content, Operation},
    dictionary,
};
use pdf_inspector::TextItem;

use super::{
    ink::{Sights, sights},
    kerning::Spacing,
    objects::is,
};

/// The way of drawing letters that leaves no ink, among those that the command `Tr` chooses from.
const INVISIBLE: u8 = 3;

pub(super) fn number_the_text(pdf: &mut Document) {
    let (sights, mut count) = (sights(pdf), 0);
    for id in pdf.page_iter().collect::<Vec<_>>() {
        let Ok(page) = pdf.get_dictionary(id) else { continue };
        if let Some(commands) =
            numbered(pdf, (id, page), &pdf.get_page_content(id), &sights, &mut count)
        {
            let commands = pdf.add_object(Stream::new(dictionary! {}, commands));
            _ = pdf.get_dictionary_mut(id).map(|page| page.set("Contents", commands));
        }
    }
    for id in pdf.objects.keys().copied().collect::<Vec<_>>() {
        if let Some(Object::Stream(drawing)) = pdf.objects.get(&id)
            && is(&drawing.dict, b"Subtype", b"Form")
            && let Some(commands) =
                numbered(pdf, (id, &drawing.dict), &drawing.content, &sights, &mut count)
        {
            _ = pdf
                .get_object_mut(id)
                .and_then(Object::as_stream_mut)
                .map(|it| it.set_content(commands));
        }
    }
}

/// `None` if the commands draw no text, or are too odd to be written again.
fn numbered(
    pdf: &Document,
    (id, owner): (ObjectId, &Dictionary),
    commands: &[u8],
    sights: &Sights,
    count: &mut u32,
) -> Option<Vec<u8>> {
    let (mut operations, before) = (Vec::new(), *count);
    let (mut spacing, mut mode, mut saved) = (Spacing::default(), vec![0.into()], Vec::new());
    for (at, mut operation) in
        Content::decode_strict(commands).ok()?.operations.into_iter().enumerate()
    {
        spacing.follow(&mut operation, pdf, owner);
        match &*operation.operator {
            "q" => saved.push((spacing, mode.clone())),
            "Q" => (spacing, mode) = saved.pop().unwrap_or((spacing, mode)),
            "Tr" => mode = operation.operands.clone(),
            "BI" => continue, // An inline image cannot be written again, and is not read.
            "Tj" | "TJ" | "'" | "\"" => {
                *count += 1;
                let [_, colour @ ..] =
                    count.to_be_bytes().map(|byte| (f32::from(byte) / 255.0).into());
                operations.push(Operation::new("RG", colour.to_vec()));
                operations.push(Operation::new("g", vec![0.into()]));
            }
            _ => {}
        }
        if sights.get(&(id, at)) == Some(&false) {
            // The spare 0 tells this from a scan's OCR text, which is made visible later.
            let hide = Operation::new("Tr", vec![INVISIBLE.into(), 0.into()]);
            operations.extend([hide, operation, Operation::new("Tr", mode.clone())]);
        } else {
            operations.push(operation);
        }
    }
    Content { operations }.encode().ok().filter(|_| *count > before)
}

/// A form's values have no number, and come last.
pub(super) fn sort_as_drawn(items: &mut [TextItem]) {
    items.sort_by_key(|item| item.stroke_color.unwrap_or([u8::MAX; 3]));
}
