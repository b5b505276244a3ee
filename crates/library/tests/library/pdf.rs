//! PDF.

use std::fs;

use agent_tools::Documents;
use lopdf::{Object, Stream, dictionary};
use testkit::{expect_contains, tempfile::tempdir};

use crate::{
    files::{library, sources_and_text},
    samples::{pdf, pdf_with},
};

pub const HELLO: &str = "BT /F 10 Tf 50 700 Td (Hello) Tj ET";
const SCAN: &str = "q 600 0 0 800 0 0 cm /I Do Q ";

#[tokio::test]
async fn it_has_headings_and_whole_words_and_each_passage_names_its_page() {
    // \256 is the ligature fi.
    let first = r"BT /F 20 Tf 50 700 Td (Guide) Tj /F 10 Tf 0 -30 Td (The \256rst para-) Tj
        0 -12 Td (graph.) Tj 0 -30 Td (Bay) Tj 90 0 Td (For) Tj ET";
    let (library, folder) = (library().await, tempdir().unwrap());
    let pages = [&[first, ""][..], &["/X Do"; 9]].concat();
    fs::write(folder.path().join("a.pdf"), pdf(&pages, HELLO)).unwrap();
    assert_eq!(library.index(&[&folder]).await.unwrap().failed, [""; 0]);

    let pages = library.pages_titled("Guide").await.unwrap();
    assert_eq!(pages[0].body, "# Guide\n\nThe first paragraph.\n\nBay | For");
    assert_eq!(pages[1].body, "Hello");
    let numbers = pages.iter().map(|page| page.source.strip_prefix("a.pdf#page=").unwrap());
    assert!(numbers.eq("1 3 4 5 6 7 8 9 10 11".split(' ')));
}

#[tokio::test]
async fn it_is_read_as_it_is_seen() {
    for (commands, expected) in [
        ("(10) Tj /F 7 Tf 4 Ts (12) Tj ET", "10^12"),
        ("12 TL (One) Tj (two) ' 1 0 (three) \" ET", "One\ntwo\nthree"),
        (
            "(A) Tj 50 0 Td (B) Tj 50 0 Td (C) Tj -100 -12 Td (1) Tj 100 0 Td (3) Tj ET",
            "A | B | C\n1 |  | 3",
        ),
        (&format!("(Map) Tj ET\n{}", "100.125 200.125 l\n".repeat(230_000)), "Map"),
        ("(Seen) Tj 3 Tr ( unseen) Tj ET", "Seen"),
        ("(Seen) Tj /F 1 Tf ( tiny) Tj /F 0 Tf 0 -12 Td (none) Tj ET", "Seen"),
        ("(Seen) Tj 0.05 0 0 0.05 50 600 Tm (shrunk) Tj ET", "Seen"),
        ("/F 1 Tf 10 0 0 10 50 700 Tm (Enlarged) Tj ET", "Enlarged"),
        ("[(the) -333 (mo) -130 (del)] TJ ET", "the model"),
        ("[(Yes.) -220 (Set) -150 (very) -150 (tightly)] TJ ET", "Yes. Set very tightly"),
        ("[(the mo ) 250 (del)] TJ ET", "the model"),
        ("(the ) Tj -2.5 Tw (mo del) Tj ET", "the model"),
        ("[(set) -140 (tightly)] TJ -1 Tw ( as well) Tj ET", "set tightly as well"),
        ("(Seen) Tj 600 0 Td (right) Tj -900 0 Td (left) Tj 300 200 Td (above) Tj ET", "Seen"),
        ("(Seen) Tj ET 1 0 0 1 0 -900 cm /X Do BT 50 700 Td (below) Tj ET", "Seen"),
        ("(Total) Tj 0 -680 Td (42) Tj ET", "Total\n\n42"),
        ("(90) Tj 14 0 Td (70 now) Tj ET 50 703 m 61 703 l S", "~~90~~ 70 now"),
    ] {
        let file = pdf(&[&format!("BT /F 10 Tf 50 700 Td {commands}")], "");
        assert_eq!(sources_and_text("a.pdf", file).await.1, [format!("a.pdf#page=1: {expected}")]);
    }
}

#[tokio::test]
async fn white_text_is_left_out_only_where_nothing_is_behind_it() {
    let large_map = "100.125 200.125 l\n".repeat(230_000) + "f\n";
    for (before, pen, is_read) in [
        ("", "1 g", false),
        ("", "1 1 1 rg", false),
        ("", "0 0 0 0 k", false),
        ("", "/DeviceRGB cs 1 1 1 sc", false),
        ("q 1 g 0 0 600 800 re f Q", "1 g", false),
        ("", "0.99 g", false),
        ("0 0 600 50 re f q 90 0 0 30 400 750 cm /I Do Q", "1 g", false),
        ("10 10 580 780 re S 0 690 600 1 re f", "1 g", false),
        ("q 0 0 600 50 re W n /Sky sh Q", "1 g", false),
        ("q 2 0 0 2 0 0 cm 20 330 100 30 re f Q", "1 g", true),
        ("/Sky sh", "1 g", true),
        ("", "1 1 0 rg", true),
        ("", "/Spot cs 1 scn", true),
        ("", "1 g 2 Tr", true),
        ("q 1 g Q", "", true),
        ("30 w 40 690 m 140 690 l S", "1 g", true),
        ("q 90 0 0 30 40 680 cm /I Do Q", "1 g", true),
        (&large_map, "1 g", true),
    ] {
        let page = format!(
            "{before} BT /F 10 Tf 12 TL 50 700 Td (A) Tj {pen} (B) ' [(C)] TJ 0 g (D) ' ET"
        );
        let text = sources_and_text("a.pdf", pdf(&[&page], "")).await.1.concat();
        let letters: String = text.matches(char::is_uppercase).collect();
        assert_eq!(letters, if is_read { "ABCD" } else { "AD" }, "{before:.30} {pen}");
    }
}

#[tokio::test]
async fn white_text_on_a_dark_box_is_read_on_a_page_and_in_a_drawing() {
    let banner = format!("0 g 40 690 100 30 re f 1 g {HELLO}");
    let (_, passages) = sources_and_text("a.pdf", pdf(&[&banner, "/X Do"], &banner)).await;
    assert_eq!(passages, ["a.pdf#page=1: Hello", "a.pdf#page=2: Hello"]);
}

#[tokio::test]
async fn a_drawings_white_text_is_read_only_if_some_page_puts_a_colour_behind_it() {
    let (white, seen) = (format!("1 g {HELLO}"), "BT /F 10 Tf 50 600 Td (Seen) Tj ET");
    let (_, passages) = sources_and_text("a.pdf", pdf(&[&format!("{seen} /X Do")], &white)).await;
    assert_eq!(passages, ["a.pdf#page=1: Seen"]);
    let (_, passages) = sources_and_text("a.pdf", pdf(&["0 0 600 800 re f /X Do"], &white)).await;
    assert_eq!(passages, ["a.pdf#page=1: Hello"]);
}

#[tokio::test]
async fn text_that_is_cropped_off_a_picture_is_not_taken_for_its_ocr() {
    let page = format!("{SCAN} BT /F 30 Tf 50 300 Td (Slide) Tj 0 400 Td (Cropped) Tj ET");
    let file = pdf_with(&[&page], "", |pdf| {
        let edges = [0, 0, 600, 600].map(Object::from).to_vec();
        pdf.get_dictionary_mut(pdf.get_pages()[&1]).unwrap().set("CropBox", edges);
    });
    assert_eq!(sources_and_text("a.pdf", file).await.1, ["a.pdf#page=1: Slide"]);
}

#[tokio::test]
async fn a_word_is_whole_in_a_font_whose_widths_have_fractions() {
    let page = "BT /F 10 Tf 50 700 Td (mmmmmmmm) Tj 44.2 0 Td (m) Tj ET";
    let file = pdf_with(&[page], "", |pdf| bitmap_font(pdf, 0.1, 5.5));
    assert_eq!(sources_and_text("a.pdf", file).await.1, ["a.pdf#page=1: mmmmmmmmm"]);
}

/// As TeX can write its fonts. It has only the letter m, which is `width` of `unit` wide.
fn bitmap_font(pdf: &mut lopdf::Document, unit: f32, width: f32) {
    let numbers = |all: &[f32]| all.iter().map(|&it| Object::from(it)).collect::<Vec<_>>();
    let table = pdf.add_object(table_for_m("006D"));
    let font = pdf.add_object(dictionary! {
        "Type" => "Font", "Subtype" => "Type3", "ToUnicode" => table,
        "FontMatrix" => numbers(&[unit, 0.0, 0.0, unit, 0.0, 0.0]), "FontBBox" => numbers(&[0.0; 4]),
        "FirstChar" => 109, "LastChar" => 109, "Widths" => numbers(&[width]),
    });
    let page = pdf.get_dictionary_mut(pdf.get_pages()[&1]).unwrap();
    page.set("Resources", dictionary! {"Font" => dictionary! {"F" => font}});
}

#[tokio::test]
async fn text_that_only_states_a_tiny_size_is_read() {
    let page = "BT /F 0.12 Tf 50 700 Td (mm) Tj ET";
    let in_large_units = pdf_with(&[page], "", |pdf| {
        pdf.get_dictionary_mut(pdf.get_pages()[&1]).unwrap().set("UserUnit", 72);
    });
    let in_bitmap_font = pdf_with(&[page], "", |pdf| bitmap_font(pdf, 1.0, 70.0));
    for file in [in_large_units, in_bitmap_font] {
        assert_eq!(sources_and_text("a.pdf", file).await.1, ["a.pdf#page=1: mm"]);
    }
}

#[tokio::test]
async fn a_list_is_read_across_and_columns_of_prose_down() {
    let at = |x, row: usize, text: String| {
        format!("BT /F 10 Tf {x} {} Td ({text}) Tj ET\n", 700 - 12 * row)
    };
    let (name, price) =
        (|row| at(50, row, format!("Part {row}")), |row| at(320, row, format!("{row}.00")));
    let by_rows: String = (0..30).map(|row| name(row) + &price(row)).collect();
    let by_columns: String = (0..30).map(name).chain((0..30).map(price)).collect();
    let rows: Vec<_> = (0..30).map(|row| format!("Part {row} | {row}.00")).collect();
    for page in [by_rows, by_columns] {
        let expected = format!("a.pdf#page=1: {}", rows.join("\n"));
        assert_eq!(sources_and_text("a.pdf", pdf(&[&page], "")).await.1, [expected]);
    }

    let lines = [0, 1, 2, 3].map(|n| format!("This is line {n} of some prose in two columns."));
    let page: String = (0..4).map(|n| at([50, 320][n / 2], n % 2, lines[n].clone())).collect();
    let expected = format!("a.pdf#page=1: {}", lines.join(" "));
    assert_eq!(sources_and_text("a.pdf", pdf(&[&page], "")).await.1, [expected]);
}

#[tokio::test]
async fn a_scan_is_named_unless_it_has_had_ocr_and_its_old_text_goes() {
    let (library, folder) = (library().await, tempdir().unwrap());
    let words = "word ".repeat(2);
    let with_ocr = format!("{SCAN} BT 3 Tr /F 8 Tf 50 700 Td ({words}) Tj ET");
    let slide = format!("{SCAN} BT /F 30 Tf 50 700 Td (Slide) Tj ET");
    let stamped = format!("{SCAN} {HELLO}");
    for pages in [&["BT /F 10 Tf 50 700 Td (Old) Tj ET"][..], &[&with_ocr, SCAN, &slide, &stamped]]
    {
        fs::write(folder.path().join("a.pdf"), pdf(pages, "")).unwrap();
        library.index(&[&folder]).await.unwrap();
    }
    let failed = library.index(&[&folder]).await.unwrap().failed;
    assert_eq!(failed.len(), 2);
    expect_contains("the failure", "page 2 is a picture", &failed[0]);
    expect_contains("the failure", "page 4 is a picture", &failed[1]);
    let pages = library.pages_titled("a").await.unwrap();
    assert!(pages.iter().map(|page| &page.body).eq([words.trim(), "Slide", "Hello"]));
}

#[tokio::test]
async fn what_was_filled_in_is_there() {
    let file = pdf_with(&[HELLO], "", |pdf| {
        let text = Object::string_literal;
        let place = |y| [90, y, 200, y + 12].map(Object::from).to_vec();
        let value = pdf.add_object(text("Ada"));
        let field = pdf.add_object(dictionary! {"FT" => "Tx", "T" => text("Name"), "V" => value});
        let shown = [
            dictionary! {"Parent" => field, "Rect" => place(698)},
            dictionary! {"Parent" => field, "Rect" => place(650), "F" => 2},
            dictionary! {"FT" => "Btn", "T" => text("Agreed"), "AS" => "Yes", "Rect" => place(600)},
            dictionary! {"FT" => "Btn", "V" => "Yes", "AS" => "Off", "Rect" => place(550)},
            dictionary! {"Subtype" => "FreeText", "Contents" => text("Paid"), "Rect" => place(500)},
        ];
        let shown = shown.map(|it| Object::from(pdf.add_object(it))).to_vec();
        pdf.get_dictionary_mut(pdf.get_pages()[&1]).unwrap().set("Annots", shown);
    });
    let expected = "a.pdf#page=1: Hello | Name: Ada\n\nAgreed: Yes\n\nPaid";
    assert_eq!(sources_and_text("a.pdf", file).await.1, [expected]);
}

fn table_for_m(code: &str) -> Stream {
    let table = format!(
        "1 begincodespacerange\n<00> <FF>\nendcodespacerange\n1 beginbfchar\n<6D> <{code}>\nendbfchar"
    );
    Stream::new(dictionary! {}, table.into())
}

/// A PDF in a font of this name, whose table gives `code` for the letter m.
fn with_table(font: &str, code: &str, text: &str) -> Vec<u8> {
    pdf_with(&[&format!("BT /F 10 Tf 50 700 Td ({text}) Tj ET")], "", |pdf| {
        let table = pdf.add_object(table_for_m(code));
        let font = dictionary! {"Type" => "Font", "Subtype" => "TrueType", "BaseFont" => font, "ToUnicode" => table};
        let font = pdf.add_object(font);
        let page = pdf.get_dictionary_mut(pdf.get_pages()[&1]).unwrap();
        page.set("Resources", dictionary! {"Font" => dictionary! {"F" => font}});
    })
}

#[tokio::test]
async fn a_symbol_is_itself_and_a_font_with_no_letters_is_named() {
    assert_eq!(
        sources_and_text("a.pdf", with_table("SymbolMT", "F06D", "5m")).await.1,
        ["a.pdf#page=1: 5µ"]
    );
    let (failed, passages) = sources_and_text("a.pdf", with_table("Odd", "E001", "mmm")).await;
    expect_contains("the failure", "page 1 cannot be read", &failed);
    assert_eq!(passages, [""; 0]);
}
