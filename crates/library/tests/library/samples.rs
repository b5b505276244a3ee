//! Small PDF and Word files, made in memory.

use std::io::{Cursor, Write};

use pdf_extract::{Document, Object, Stream, dictionary};
use zip::{ZipWriter, write::SimpleFileOptions};

/// Each page has these drawing commands. They can use the font `/F`, and draw `/X`, which has
/// the commands `drawing`.
pub fn pdf(pages: &[&str], drawing: &str) -> Vec<u8> {
    let mut pdf = Document::with_version("1.5");
    let stream = |dictionary, commands: &str| {
        let mut stream = Stream::new(dictionary, commands.into());
        stream.compress().unwrap();
        stream
    };
    let drawing = pdf.add_object(stream(dictionary! {"Subtype" => "Form"}, drawing));
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
    let (tree, mut kids) = (pdf.new_object_id(), Vec::<Object>::new());
    for commands in pages {
        let contents = pdf.add_object(stream(dictionary! {}, commands));
        let page = dictionary! {"Type" => "Page", "Parent" => tree, "Contents" => contents};
        kids.push(pdf.add_object(page).into());
    }
    pdf.set_object(
        tree,
        dictionary! {
            "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids,
            "MediaBox" => [0, 0, 600, 800].map(Object::from).to_vec(),
            "Resources" => dictionary! {
                "Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"X" => drawing},
            },
        },
    );
    let catalog = pdf.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
    pdf.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

/// The style `k1` is a heading.
pub fn docx(body: &str) -> Vec<u8> {
    let styles = r#"<w:style w:styleId="k1"><w:name w:val="heading 1"/></w:style>"#;
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [("word/document.xml", body), ("word/styles.xml", styles)] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        write!(zip, "<w:root>{xml}</w:root>").unwrap();
    }
    zip.finish().unwrap().into_inner()
}
