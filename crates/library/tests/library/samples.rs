//! Small PDF and office files, made in memory.

use std::io::{Cursor, Write};

use lopdf::{Document, Object, Stream, dictionary};
use zip::{ZipWriter, write::SimpleFileOptions};

/// Each page has these drawing commands. They can use the font `/F`, the image `/I`, and `/X`, which
/// has the commands `drawing`.
pub fn pdf(pages: &[&str], drawing: &str) -> Vec<u8> {
    pdf_with(pages, drawing, |_| {})
}

/// The same, after a `change`.
pub fn pdf_with(pages: &[&str], drawing: &str, change: impl FnOnce(&mut Document)) -> Vec<u8> {
    let mut pdf = Document::with_version("1.5");
    let stream = |dictionary, commands: &str| {
        let mut stream = Stream::new(dictionary, commands.into());
        stream.compress().unwrap();
        stream
    };
    let drawing = pdf.add_object(stream(dictionary! {"Subtype" => "Form"}, drawing));
    let image = dictionary! {"Subtype" => "Image", "Width" => 1, "Height" => 1};
    let image = pdf.add_object(stream(image, "x"));
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
    let font = pdf.add_object(font);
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
                "Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"X" => drawing, "I" => image},
            },
        },
    );
    let catalog = pdf.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
    pdf.trailer.set("Root", catalog);
    change(&mut pdf);
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    zip_of(parts)
}

pub fn zip_of(parts: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

const OOXML: &str = "http://schemas.openxmlformats.org";

/// An element with the namespaces of Word, PowerPoint and Excel, after a byte-order mark.
pub fn ooxml(name: &str, inside: &str) -> String {
    format!(
        "\u{feff}<?xml version='1.0'?><{name} xmlns='{OOXML}/spreadsheetml/2006/main' \
         xmlns:w='{OOXML}/wordprocessingml/2006/main' xmlns:m='{OOXML}/officeDocument/2006/math' \
         xmlns:p='{OOXML}/presentationml/2006/main' xmlns:a='{OOXML}/drawingml/2006/main' \
         xmlns:r='{OOXML}/officeDocument/2006/relationships'>{inside}</{}>",
        name.split(' ').next().unwrap()
    )
}

/// Each is of the `kind`, and has its target for an id.
pub fn relationships(kind: &str, targets: &[&str]) -> String {
    let kind = format!("{OOXML}/officeDocument/2006/relationships/{kind}");
    let all =
        targets.iter().map(|it| format!("<Relationship Id='{it}' Type='{kind}' Target='{it}'/>"));
    let all: String = all.collect();
    format!("<Relationships xmlns='{OOXML}/package/2006/relationships'>{all}</Relationships>")
}

/// It has the styles `k1` (a heading), `gone` (hidden), `tiny` and `white`, the list 1 from 7, and
/// the footnote 2.
pub fn docx(body: &str) -> Vec<u8> {
    let styles = "<w:style w:styleId='k1'><w:name w:val='heading 1'/></w:style>
        <w:style w:styleId='tiny'><w:rPr><w:sz w:val='2'/></w:rPr></w:style>
        <w:style w:styleId='white'><w:rPr><w:color w:val='FFFFFF'/></w:rPr></w:style>
        <w:style w:styleId='base'><w:rPr><w:vanish/></w:rPr></w:style>
        <w:style w:styleId='gone'><w:basedOn w:val='base'/></w:style>";
    let numbering = "<w:abstractNum w:abstractNumId='0'><w:lvl w:ilvl='0'><w:start w:val='7'/>
        <w:numFmt w:val='decimal'/><w:lvlText w:val='%1.'/></w:lvl></w:abstractNum>
        <w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num>";
    let note = "<w:footnote w:id='2'><w:p><w:r><w:t>Weekdays.</w:t></w:r></w:p></w:footnote>";
    zip(&[
        ("_rels/.rels", &relationships("officeDocument", &["word/document2.xml"])),
        ("word/document2.xml", &ooxml("w:document", &format!("<w:body>{body}</w:body>"))),
        ("word/styles.xml", &ooxml("w:styles", styles)),
        ("word/numbering.xml", &ooxml("w:numbering", numbering)),
        ("word/footnotes.xml", &ooxml("w:footnotes", note)),
    ])
}

/// An OpenDocument file. It has the styles `up` (raised) and `gone` (hidden).
pub fn open_document(kind: &str, body: &str) -> Vec<u8> {
    let prefixes = ["office", "text", "table", "style", "presentation", "drawing"].map(|name| {
        let prefix = name.trim_end_matches("ing");
        format!("xmlns:{prefix}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0' ")
    });
    let content = format!(
        "<office:document-content {}><office:automatic-styles>
         <style:style style:name='up'><style:text-properties style:text-position='super 58%'/></style:style>
         <style:style style:name='gone'><style:text-properties text:display='none'/></style:style>
         </office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>
         </office:document-content>",
        prefixes.concat()
    );
    let mime_type = format!("application/vnd.oasis.opendocument.{kind}");
    zip(&[("mimetype", &mime_type), ("content.xml", &content)])
}
