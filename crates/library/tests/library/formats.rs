//! PDF, Word, HTML, CSV and source code.

use std::{fs, path::Path};

use agent_library::{Location, Mode};
use agent_tools::Documents;
use testkit::{expect_contains, expect_lacks, tempfile::tempdir};

use crate::{
    create,
    files::{index, library},
    samples::{docx, pdf},
};

const HELLO: &str = "BT /F 10 Tf 50 700 Td (Hello) Tj ET";

#[tokio::test]
async fn a_pdf_has_headings_and_whole_words_and_each_passage_names_its_page() {
    // \256 is the ligature fi.
    let first = r"BT /F 20 Tf 50 700 Td (Guide) Tj /F 10 Tf 0 -30 Td (The \256rst para-) Tj
        0 -12 Td (graph.) Tj 0 -30 Td (Bay) Tj 90 0 Td (For) Tj ET";
    let (library, folder) = (library().await, tempdir().unwrap());
    let pages = [&[first, ""][..], &["/X Do"; 9]].concat();
    fs::write(folder.path().join("a.pdf"), pdf(&pages, HELLO)).unwrap();
    assert_eq!(library.index(&[&folder]).await.unwrap().embedded, 10);

    let pages = library.pages_titled("Guide").await.unwrap();
    assert_eq!(pages[0].body, "# Guide\n\nThe first paragraph.\n\nBay | For");
    assert_eq!(pages[1].body, "Hello");
    let numbers = pages.iter().map(|page| page.source.split_once("a.pdf#page=").unwrap().1);
    assert!(numbers.eq("1 3 4 5 6 7 8 9 10 11".split(' ')));
}

#[tokio::test]
async fn a_raised_digit_in_a_pdf_is_not_part_of_the_number() {
    let page = "BT /F 10 Tf 50 700 Td (10) Tj /F 7 Tf 4 Ts (12) Tj ET";
    assert_eq!(index("a.pdf", pdf(&[page], "")).await.1, ["a: 10^12"]);
}

#[tokio::test]
async fn a_pdf_page_that_panics_the_parser_costs_only_itself() {
    let (report, passages) = index("a.pdf", pdf(&["BT (No font) Tj ET", HELLO], "")).await;
    expect_contains("the failure", "page 1 cannot be read", &report.failed[0]);
    assert_eq!(passages, ["a: Hello"]);
}

#[tokio::test]
async fn word_keeps_headings_lists_and_tables() {
    let p = |properties: &str, text: &str| {
        format!("<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>")
    };
    let row = |a, b| format!("<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>", p("", a), p("", b));
    let body = [
        p(r#"<w:pStyle w:val="k1"/>"#, "R&amp;D"),
        p("<w:numPr/>", "Of\u{fb01}ce"),
        format!("<w:moveFrom>{}</w:moveFrom>", p("", "Moved away")),
        format!("<w:tbl>{}{}</w:tbl>", row("Bay", "For"), row("A", "x|y")),
    ];
    let (_, passages) = index("a.docx", docx(&body.concat())).await;
    assert_eq!(passages, ["R&D: ## R&D\n\n- Office\n\n| Bay | For |\n|-|-|\n| A | x\\|y |"]);
}

#[tokio::test]
async fn html_keeps_the_text_and_loses_the_menus() {
    let text = "<h1>Leave</h1><script>track()</script><p>Take <b>25</b>\n days &amp; rest.
        <ul><li><p>One<li>10<sup>2</sup></ul>
        <table><tr><td>Who<td>When<tr><td rowspan=2>Ada<td>May<tr><td>June</table>";
    for page in [
        format!("<title>Leave | Acme</title><div>Menu</div><main>{text}</main><p>Imprint"),
        format!("<header>Acme</header><nav>Menu</nav>{text}<footer>Imprint</footer>"),
    ] {
        let expected = "Leave: # Leave\n\nTake 25 days & rest.\n\n- One\n\n- 10^2\n\n\
            | Who | When |\n|-|-|\n| Ada | May |\n|  | June |";
        assert_eq!(index("a.html", page).await.1, [expected]);
    }
}

#[tokio::test]
async fn a_csv_gives_the_same_rows_however_it_was_saved() {
    let clean = "name,price\nTea,\"1,50\"\nCafé,2\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [
        clean.into(),
        utf16,
        Vec::from("\u{feff}sep=;\r\nname;price\r\nTea;1,50\r\n;\r\nCafé;2"),
        "name\tprice\t\rTea\t 1,50\t\r\rname\tprice\t\rCafé\t2\t".into(),
    ] {
        assert_eq!(
            index("a.csv", content).await.1,
            ["a: name: Tea; price: 1,50\nname: Café; price: 2"]
        );
    }
    let (_, passages) = index("a.csv", "Menu,\nname,price\nTea,1").await;
    assert_eq!(passages, ["a: Menu\nname: Tea; price: 1"]);
    let (_, passages) = index("a.csv", "Title,Body,Team\nKeys,At the desk.,Ops").await;
    assert_eq!(passages, ["Keys: At the desk.\n\nTeam: Ops"]);

    let rows: String = (0..2_000).map(|n| format!("P{n},{n}\n")).collect();
    let (report, passages) = index("a.csv", format!("part,grams\n{rows}")).await;
    assert!(report.embedded > 1 && passages.concat().matches("; grams: ").count() == 2_000);
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let good = pdf(&[HELLO], "");
    let mut huge_docx = docx("");
    let directory = huge_docx.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    huge_docx[directory + 24..][..4].copy_from_slice(&200_000_000_u32.to_le_bytes());
    for (name, content, cause) in [
        ("scan.pdf", pdf(&["0 0 9 9 re f"], ""), "has no text"),
        ("cut.pdf", good[..good.len() / 2].to_vec(), "damaged"),
        ("circle.pdf", pdf(&["/X Do"], "/X Do"), "holds itself"),
        ("huge.pdf", pdf(&[&"/X Do ".repeat(2_000)], &" ".repeat(60_000)), "unpacks to over"),
        ("locked.docx", b"\xd0\xcf\x11\xe0".into(), "locked"),
        ("text.docx", "Text".into(), "not a Word file"),
        ("open.docx", docx("<w:p>"), "damaged"),
        ("huge.docx", huge_docx, "unpacks to over"),
        ("deep.html", "<div>".repeat(100_000).into(), "nest over 256"),
        ("latin.csv", b"a,b\ncaf\xe9,1".into(), "row 2: it is not UTF-8"),
        ("quote.csv", "a,b\n1,\"2\n3,4".into(), "row 2: a quote is opened"),
        ("comma.csv", "a,b\n1,2\n1,2,3".into(), "row 3: there are more cells"),
    ] {
        let (report, _) = index(name, content).await;
        expect_contains(name, cause, &report.failed.concat());
    }
}

#[tokio::test]
async fn source_code_is_kept_as_it_is() {
    let code = "# A comment\n\n<T>\n\ndef area(r):\n    return 3.14 * r * r";
    assert_eq!(index("shapes.py", code).await.1, [format!("shapes.py: {code}")]);
}

#[tokio::test]
#[ignore = "needs DOCUMENTS_DIR"]
async fn files_that_others_made() {
    let folder = std::env::var("DOCUMENTS_DIR").expect("DOCUMENTS_DIR should name a folder");
    let library = create(&Location::Memory).await;
    let failed = library.index(&[Path::new(&folder)]).await.unwrap().failed;
    assert_eq!(failed.len(), 2, "{failed:?}");
    expect_contains("a failure", "images-only.pdf: it has no text", &failed[0]);
    expect_contains("a failure", "password.pdf: it is locked", &failed[1]);

    let hits = library.search("all", Mode::Vector, 500).await.unwrap();
    for (file, title, text) in [
        ("libreoffice.pdf#page=1", "", "sed diam nonumy eirmod tempor"),
        ("two-columns.pdf#page=1", "Two-Column Document", "two columns filled with"),
        ("word.docx", "AutoGen: Enabling", "| 49e168b7"),
        ("word.docx", "AutoGen: Enabling", "## Abstract"),
        ("blog.html", "Does Model and Inference Parameter Matter", "## Experiment Setup"),
    ] {
        let mut of_file = hits.iter().filter(|hit| hit.source.ends_with(file));
        let hit = of_file.find(|hit| hit.body.contains(text)).expect(text);
        assert!(hit.title.starts_with(title), "{}", hit.title);
    }
    for hit in hits.iter().filter(|hit| hit.source.ends_with("blog.html")) {
        ["Recent posts", "function"].iter().for_each(|x| expect_lacks("the blog", x, &hit.body));
    }
}
