//! HTML, CSV, source code, and files of any kind that cannot be read.

use std::path::Path;

use agent_library::Mode;
use testkit::{expect_contains, expect_lacks};

use crate::{
    files::{index, library},
    pdf::HELLO,
    samples::{docx, pdf},
};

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

    for (content, expected) in [
        ("Tea,2\nJam,3", "Tea; 2\nJam; 3"),
        ("Ada,London\nBob,Paris", "Ada; London\nBob; Paris"),
        ("Tea,n/a,2\nJam,4,3\nOil,5,6", "Tea; n/a; 2\nJam; 4; 3\nOil; 5; 6"),
        ("What,Size,\nname,cm,kg\nTea,1,2", "What Size\nname: Tea; cm: 1; kg: 2"),
        ("Only,row", "Only; row"),
        ("Name,Town\nBob,Paris", "Name: Bob; Town: Paris"),
        (",2023,2024\nSales,12,15", "Sales; 2023: 12; 2024: 15"),
    ] {
        assert_eq!(index("a.csv", content).await.1, [format!("a: {expected}")]);
    }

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
        ("circle.pdf", pdf(&["/X Do"], "/X Do"), "has no text"),
        ("huge.pdf", pdf(&[&" ".repeat(30_000_001)], ""), "unpacks to over"),
        ("dense.pdf", pdf(&[&"(x) Tj ".repeat(600_000)], ""), "bytes of commands"),
        ("long.pdf", pdf(&[""; 5_001], ""), "over 5000 pages"),
        ("locked.docx", b"\xd0\xcf\x11\xe0".into(), "locked"),
        ("text.docx", "Text".into(), "not what its name says"),
        ("open.docx", docx("<w:p>"), "damaged"),
        ("deep.docx", docx(&"<w:p>".repeat(100_000)), "nests over 256"),
        ("mixed.docx", docx("<w:altChunk/>"), "another format"),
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
    let library = library().await;
    let failed = library.index(&[Path::new(&folder)]).await.unwrap().failed;
    assert_eq!(failed.len(), 2, "{failed:?}");
    expect_contains("a failure", "images-only.pdf: it has no text", &failed[0]);
    expect_contains("a failure", "password.pdf: it is locked", &failed[1]);

    let more = ["kinds", "office"].map(|name| Path::new(&folder).join("../more").join(name));
    assert_eq!(library.index(&more).await.unwrap().failed, [""; 0]);

    let hits = library.search("all", Mode::Vector, 500).await.unwrap();
    for (file, title, text) in [
        ("libreoffice.pdf#page=1", "", "sed diam nonumy eirmod tempor"),
        ("two-columns.pdf#page=1", "Two-Column Document", "two columns filled with"),
        ("google.pdf#page=1", "", "Beautiful is better than ugly."),
        ("arabic.pdf#page=1", "", "Python من الأدوات القوية"),
        ("form.pdf#page=1", "Example for a Form", "First Name: Alice"),
        ("slides.pptx#slide=2", "AutoGen", "2cdda5c8"),
        ("word.docx", "AutoGen: Enabling", "| 49e168b7"),
        ("word.docx", "AutoGen: Enabling", "# Abstract"),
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
