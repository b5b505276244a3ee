//! Rewrites the parts of a PDF that pdf-inspector would misread.

use std::sync::LazyLock;

use lopdf::{Document, Object, dictionary};
use regex::bytes::{Captures, Regex};

use super::{
    kerning::refine_widths,
    objects::{inherited, is},
};
use crate::load::symbol::symbol;

/// An annotation's flags `Hidden` and `NoView`.
const UNSEEN: i64 = 2 | 32;

/// A line of a font's table of letters that gives a private code in place of a letter.
static PRIVATE_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?im-u)^(<\w+>\s*)<(F0\w\w)>\s*$").expect("the pattern is valid")
});

pub(super) fn mend(pdf: &mut Document) {
    hand_down_resources(pdf);
    list_fields(pdf);
    name_encodings(pdf);
    name_symbols(pdf);
    refine_widths(pdf);
}

/// Makes the form's list of fields anew from what its pages show. The list is often missing, or
/// keeps the values where they are not looked for. Text that was typed onto a page counts too.
fn list_fields(pdf: &mut Document) {
    let mut fields = Vec::new();
    for page in pdf.page_iter() {
        for shown in pdf.get_page_annotations(page).unwrap_or_default() {
            let get = |key| Some(pdf.dereference(inherited(pdf, shown, key)?).ok()?.1.clone());
            let (kind, value) = match get("FT") {
                _ if is(shown, b"Subtype", b"FreeText") => (Some("Tx".into()), get("Contents")),
                // Of a group of buttons, each says for itself whether it is on.
                Some(kind) if kind == "Btn".into() => (Some(kind), get("AS").or(get("V"))),
                kind => (kind, get("V")),
            };
            let flags = get("F").and_then(|flags| flags.as_i64().ok()).unwrap_or(0);
            if let (Some(kind), Some(value), Some(place), 0) =
                (kind, value, get("Rect"), flags & UNSEEN)
            {
                let mut field =
                    dictionary! {"FT" => kind, "V" => value, "Rect" => place, "P" => page};
                // `TU` is the name that is meant for people.
                let name = get("TU").or(get("T")).filter(|_| !is(shown, b"Subtype", b"FreeText"));
                field.set("T", name.unwrap_or(Object::Null));
                fields.push(field);
            }
        }
    }
    let fields: Vec<Object> =
        fields.into_iter().map(|field| pdf.add_object(field).into()).collect();
    if let Ok(catalog) = pdf.catalog_mut() {
        catalog.set("AcroForm", dictionary! {"Fields" => fields});
    }
}

/// A page can inherit its images and drawings, but they are looked for only on the page itself.
fn hand_down_resources(pdf: &mut Document) {
    for id in pdf.page_iter().collect::<Vec<_>>() {
        let nearest =
            pdf.get_dictionary(id).ok().and_then(|page| inherited(pdf, page, "Resources")).cloned();
        if let (Some(resources), Ok(page)) = (nearest, pdf.get_dictionary_mut(id)) {
            page.set("Resources", resources);
        }
    }
}

/// A standard font that names no encoding has PDF's own, and would be read in that of Windows.
fn name_encodings(pdf: &mut Document) {
    for font in pdf.objects.values_mut().flat_map(Object::as_dict_mut) {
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
fn name_symbols(pdf: &mut Document) {
    let table = |font: &Object| {
        let font = font.as_dict().ok()?;
        let name = String::from_utf8_lossy(font.get(b"BaseFont").ok()?.as_name().ok()?);
        let family = ["Symbol", "Wingdings"].into_iter().find(|it| name.contains(it))?;
        Some((family, font.get(b"ToUnicode").ok()?.as_reference().ok()?))
    };
    for (family, id) in pdf.objects.values().filter_map(table).collect::<Vec<_>>() {
        let Ok(table) = pdf.get_object_mut(id).and_then(Object::as_stream_mut) else {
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
