//! Word, PowerPoint, Excel, OpenDocument and EPUB.

use crate::{
    files::{index, sources_and_text},
    samples::{docx, ooxml, open_document, relationships, zip},
};

async fn read(name: &str, content: Vec<u8>) -> Vec<String> {
    let (failed, passages) = sources_and_text(name, content).await;
    assert_eq!(failed, "");
    passages
}

fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

fn paragraph(properties: &str, runs: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>")
}

#[tokio::test]
async fn word_keeps_headings_clause_numbers_and_tables() {
    let p = |properties, text| paragraph(properties, &run("", text));
    let row = |a, b| format!("<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>", p("", a), p("", b));
    let clause = "<w:numPr><w:numId w:val='1'/></w:numPr>";
    let body = [
        p("<w:pStyle w:val='k1'/>", "R&amp;D"),
        p(clause, "Of\u{fb01}ce"),
        paragraph(
            &format!("{clause}<w:rPr><w:del/></w:rPr>"),
            "<w:del><w:r><w:delText>No</w:delText></w:r></w:del>",
        ),
        p(clause, "file_name"),
        format!("<w:tbl>{}{}</w:tbl>", row("Bay", "For"), row("A", "x|y")),
    ];
    let expected = "R&D: # R&D\n\n7. Office\n8. file_name\n\n| Bay | For |\n|-|-|\n| A | x\\|y |";
    assert_eq!(index("a.docx", docx(&body.concat())).await.1, [expected]);
}

#[tokio::test]
async fn headings_are_numbered_as_word_shows_them() {
    let style = |id, name, numbering| {
        format!(
            "<w:style w:styleId='{id}'><w:name w:val='{name}'/><w:pPr><w:numPr>{numbering}</w:numPr></w:pPr></w:style>"
        )
    };
    let styles = style("a", "heading 1", "<w:numId w:val='1'/>")
        + &style("b", "heading 2", "<w:ilvl w:val='1'/><w:numId w:val='1'/>")
        + &style("c", "heading 2", "<w:ilvl w:val='1'/><w:numId w:val='2'/>")
        + "<w:style w:styleId='d'><w:basedOn w:val='b'/></w:style>";
    let level = |n, text| {
        format!(
            "<w:lvl w:ilvl='{n}'><w:numFmt w:val='decimal'/><w:lvlText w:val='{text}'/></w:lvl>"
        )
    };
    let list = |n, more| format!("<w:num w:numId='{n}'><w:abstractNumId w:val='0'/>{more}</w:num>");
    let numbering = [
        format!(
            "<w:abstractNum w:abstractNumId='0'>{}{}</w:abstractNum>",
            level(0, "%1"),
            level(1, "%1.%2")
        ),
        list(1, ""),
        list(2, ""),
        list(3, "<w:lvlOverride w:ilvl='0'><w:startOverride w:val='9'/></w:lvlOverride>"),
    ];
    let headings = [
        ("a", None),
        ("b", None),
        ("b", None),
        ("a", None),
        ("c", None),
        ("d", None),
        ("b", Some(2)),
        ("a", Some(3)),
        ("b", Some(0)),
    ];
    let body = headings.map(|(style, list)| {
        let list =
            list.map_or(String::new(), |n| format!("<w:numPr><w:numId w:val='{n}'/></w:numPr>"));
        paragraph(&format!("<w:pStyle w:val='{style}'/>{list}"), &run("", "x"))
    });
    let file = zip(&[
        ("word/document.xml", &ooxml("w:document", &format!("<w:body>{}</w:body>", body.concat()))),
        ("word/styles.xml", &ooxml("w:styles", &styles)),
        ("word/numbering.xml", &ooxml("w:numbering", &numbering.concat())),
    ]);
    let text = read("a.docx", file).await.concat().replace(['#', '\n'], "");
    assert_eq!(text, "a.docx:  1 x 1.1 x 1.2 x 2 x 2.1 x 2.2 x 2.3 x 9 x x");
}

#[tokio::test]
async fn word_is_read_as_it_is_seen() {
    let half = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>\
        <m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>";
    let text_box = format!(
        "<w:r><w:pict><w:txbxContent>{}</w:txbxContent></w:pict></w:r>",
        paragraph("", &run("", "30"))
    );
    let raised = "<w:vertAlign w:val='superscript'/>";
    for (middle, expected) in [
        ("<w:r><w:sym w:font='Symbol' w:char='F06D'/></w:r>".into(), "5µg"),
        (run("<w:rFonts w:ascii='Symbol'/>", "\u{f0b1}m"), "5±µg"),
        ("<w:r><w:noBreakHyphen/></w:r>".into(), "5-g"),
        (half.into(), "5 1/2 g"),
        (text_box.replacen("<w:r>", "<w:r><w:rPr><w:sz w:val='2'/></w:rPr>", 1), "5\n\n30\n\ng"),
        (text_box, "5\n\n30\n\ng"),
        (run(raised, "1") + &run(raised, "2"), "5^12g"),
        (run("<w:vanish/>", "0"), "5g"),
        (run("<w:rStyle w:val='gone'/>", "0"), "5g"),
        (run("<w:rStyle w:val='gone'/><w:vanish w:val='0'/>", "0"), "50g"),
        (run("<w:strike/>", "0"), "5g"),
        (run("<w:sz w:val='2'/>", "0 0"), "5 g"),
        (run("<w:sz w:val='12'/>", "0"), "50g"),
        (run("<w:rStyle w:val='tiny'/>", "0"), "5g"),
        (run("<w:rStyle w:val='tiny'/><w:sz w:val='24'/>", "0"), "50g"),
        (run("<w:sz w:val='2'/><w:szCs w:val='24'/><w:rtl/>", "0"), "50g"),
        (
            format!("<w:moveFrom>{}</w:moveFrom><w:ins>{}</w:ins>", run("", "9"), run("", "7")),
            "57g",
        ),
        ("<w:r><w:footnoteReference w:id='2'/></w:r>".into(), "5[^1]g\n\n[^1]: Weekdays."),
    ] {
        let body = paragraph("", &[run("", "5"), middle, run("", "g")].concat());
        assert_eq!(read("a.docx", docx(&body)).await, [format!("a.docx: {expected}")]);
    }
}

#[tokio::test]
async fn white_text_is_left_out_only_where_the_page_is_known_to_be_white() {
    let shaded = |fill| format!("<w:shd w:val='clear' w:fill='{fill}'/>");
    let (white, automatic) = ("<w:color w:val='FFFFFF'/>", "<w:color w:val='auto'/>");
    let text = |of_paragraph: &str, of_run: &str| {
        paragraph(of_paragraph, &(run("", "A") + &run(&format!("{white}{of_run}"), "B")))
    };
    let cell = format!("<w:tc><w:tcPr>{}</w:tcPr>{}</w:tc>", shaded("000080"), text("", ""));
    let picture = paragraph("", "<w:r><w:pict/></w:r>");
    for (body, expected) in [
        (text("", ""), "A"),
        (text(&shaded("auto"), ""), "A"),
        (paragraph("<w:pStyle w:val='white'/>", &(run(automatic, "A") + &run("", "B"))), "A"),
        (text(&shaded("000080"), ""), "AB"),
        (text("", "<w:highlight w:val='black'/>"), "AB"),
        (text("", "") + &picture, "AB"),
        (format!("<w:tbl><w:tr>{cell}</w:tr></w:tbl>{}", text("", "")), "AB\n\nA"),
    ] {
        assert_eq!(read("a.docx", docx(&body)).await, [format!("a.docx: {expected}")], "{body}");
    }

    let with_letterhead = zip(&[
        ("word/document.xml", &ooxml("w:document", &format!("<w:body>{}</w:body>", text("", "")))),
        ("word/header1.xml", &ooxml("w:hdr", &picture)),
    ]);
    assert_eq!(read("a.docx", with_letterhead).await, ["a.docx: AB"]);
}

#[tokio::test]
async fn each_slide_that_is_shown_is_a_page() {
    let slide = |name, text| {
        let runs =
            format!("<a:r><a:t>{text}</a:t></a:r><a:r><a:rPr baseline='30000'/><a:t>2</a:t></a:r>");
        let tiny = "<a:r><a:rPr sz='100'/><a:t>9</a:t></a:r>";
        let shape = format!("<p:sp><p:txBody><a:p>{tiny}{runs}</a:p></p:txBody></p:sp>");
        ooxml(name, &format!("<p:cSld><p:spTree>{shape}</p:spTree></p:cSld>"))
    };
    let order = "<p:sldIdLst><p:sldId r:id='c.xml'/><p:sldId r:id='b.xml'/><p:sldId r:id='a.xml'/></p:sldIdLst>";
    let deck = zip(&[
        ("ppt/presentation.xml", &ooxml("p:presentation", order)),
        ("ppt/_rels/presentation.xml.rels", &relationships("slide", &["a.xml", "b.xml", "c.xml"])),
        ("ppt/a.xml", &slide("p:sld", "30")),
        ("ppt/b.xml", &slide("p:sld show='0'", "20")),
        ("ppt/c.xml", &slide("p:sld", "10")),
    ]);
    assert_eq!(read("a.pptx", deck).await, ["a.pptx#slide=1: 10^2", "a.pptx#slide=3: 30^2"]);

    let page = "<draw:page><draw:frame><draw:text-box><text:p>Hi</text:p></draw:text-box></draw:frame></draw:page>";
    let deck = open_document("presentation", &format!("<draw:page/>{page}"));
    assert_eq!(read("a.odp", deck).await, ["a.odp#slide=2: Hi"]);
}

#[tokio::test]
async fn each_sheet_names_its_columns_and_leaves_out_what_is_hidden_or_struck() {
    let text = |at, text| format!("<c r='{at}' t='inlineStr'><is><t>{text}</t></is></c>");
    let header = [text("A1", "Was"), text("B1", "Now"), text("C1", "Sum")].concat();
    let row = "<c r='A2' s='1'><v>90</v></c><c r='B2'><v>70</v></c><c r='C2'><f>B2*2</f></c>";
    let sheet = ooxml(
        "worksheet",
        &format!("<sheetData><row r='1'>{header}</row><row r='2'>{row}</row></sheetData>"),
    );
    let sheets =
        "<sheets><sheet name='Tea' r:id='a.xml'/><sheet name='Jam' r:id='b.xml'/></sheets>";
    let styles = "<fonts><font/><font><strike/></font></fonts><cellXfs><xf fontId='0'/><xf fontId='1'/></cellXfs>";
    let book = zip(&[
        ("xl/workbook.xml", &ooxml("workbook", sheets)),
        ("xl/_rels/workbook.xml.rels", &relationships("worksheet", &["a.xml", "b.xml"])),
        ("xl/a.xml", &sheet),
        ("xl/b.xml", &sheet),
        ("xl/styles.xml", &ooxml("styleSheet", styles)),
    ]);
    let expected = ["Tea", "Jam"].map(|name| format!("a.xlsx#sheet={name}: Now: 70; Sum: =B2*2"));
    assert_eq!(read("a.xlsx", book).await, expected);

    let row = |attributes, cells: [&str; 2]| {
        let cells =
            cells.map(|it| format!("<table:table-cell><text:p>{it}</text:p></table:table-cell>"));
        format!("<table:table-row {attributes}>{}</table:table-row>", cells.concat())
    };
    let hidden = "table:visibility='collapse'";
    let rows = [row("", ["Cost", "Price"]), row(hidden, ["1", "2"]), row("", ["3", "4"])].concat();
    let sheet = format!(
        "<table:table><table:table-column {hidden}/><table:table-column/>{rows}</table:table>"
    );
    assert_eq!(read("a.ods", open_document("spreadsheet", &sheet)).await, ["a.ods: Price: 4"]);
}

#[tokio::test]
async fn open_document_text_is_read_as_it_is_seen() {
    let span = |style, text| format!("<text:span text:style-name='{style}'>{text}</text:span>");
    let text = format!("<text:p>10{} &amp; {}more</text:p>", span("up", "6"), span("gone", "no "));
    assert_eq!(read("a.odt", open_document("text", &text)).await, ["a.odt: 10^6 & more"]);
}

#[tokio::test]
async fn each_chapter_is_a_page() {
    let package = "<package><title>Book</title><item id='a' href='a.xhtml'/><item id='b' href='b.xhtml'/>\
        <itemref idref='a'/><itemref idref='b'/></package>";
    let book = zip(&[
        ("mimetype", "application/epub+zip"),
        ("META-INF/container.xml", "<container><rootfile full-path='book.opf'/></container>"),
        ("book.opf", package),
        ("book.css", ".up { vertical-align: super }"),
        (
            "a.xhtml",
            r#"<html><body><p id="x">10<sup>2</sup> 5<span class="up">3</span></p></body></html>"#,
        ),
        ("b.xhtml", "<html><body><p>Now&nbsp;<del>90</del>70</p></body></html>"),
    ]);
    assert_eq!(index("a.epub", &book).await.1[0], "Book: 10^2 5^3");
    assert_eq!(
        read("a.epub", book).await,
        ["a.epub#chapter=1: 10^2 5^3", "a.epub#chapter=2: Now 70"]
    );
}
