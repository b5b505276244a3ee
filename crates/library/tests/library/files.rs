//! Files as people save them.

use std::fs;

use agent_library::{Library, Location, Mode, Report};
use agent_tools::Documents;
use testkit::{expect_contains, tempfile::tempdir};

use crate::voyage;

pub async fn library() -> Library {
    Library::create(&Location::Memory, voyage::model(&voyage::server(2))).await.unwrap()
}

/// The report on this one file, and each passage as `title: body`.
pub async fn index(name: &str, content: impl AsRef<[u8]>) -> (Report, Vec<String>) {
    let (library, folder) = (library().await, tempdir().unwrap());
    fs::write(folder.path().join(name), content).unwrap();
    let report = library.index(&[folder.path().join(name)]).await.unwrap();
    let hits = library.search("all", Mode::Vector, 500).await.unwrap();
    (report, hits.iter().map(|hit| format!("{}: {}", hit.title, hit.body)).collect())
}

/// What could not be read of this one file, and each passage as `source: body`.
pub async fn sources_and_text(name: &str, content: Vec<u8>) -> (String, Vec<String>) {
    let (library, folder) = (library().await, tempdir().unwrap());
    fs::write(folder.path().join(name), content).unwrap();
    let failed = library.index(&[&folder]).await.unwrap().failed;
    let hits = library.search("all", Mode::Vector, 500).await.unwrap();
    (failed.join("\n"), hits.iter().map(|hit| format!("{}: {}", hit.source, hit.body)).collect())
}

#[tokio::test]
async fn json_gives_the_same_pages_in_every_form() {
    let (a, b) = (r#"{"title": "A", "body": "é", "more": [1]}"#, r#"{"text": "two", "title": 2}"#);
    let utf16 = format!("\u{feff}{a}\r\n{b}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, content) in [
        ("lines.jsonl", format!("{a}\n{b}\n").into_bytes()),
        ("array.json", format!(" [{a},\n{b}]").into_bytes()),
        ("mongoexport.json", format!("{a}\n{b}").into_bytes()),
        ("pretty.json", format!("{a}\n{b}").replace(", ", ",\n  ").into_bytes()),
        ("WINDOWS.JSONL", format!("\u{feff}{a}\r\n\r\n{b}\r\n").into_bytes()),
        ("powershell.ndjson", utf16),
    ] {
        let (report, pieces) = index(name, content).await;
        assert_eq!(pieces, ["A: é", "2: two"], "{name}: {report:?}");
    }
}

#[tokio::test]
async fn a_source_is_the_url_else_the_id_else_the_file() {
    let library = library().await;
    let fields = [
        r#""url": "u", "id": "x""#,
        r#""url": "", "id": 7"#,
        r#""_id": {"$oid": "ab"}"#,
        r#""url": null"#,
    ];
    let pages = fields.map(|fields| format!(r#"{{"title": "T", "body": "B", {fields}}}"#));
    library.index_json("file", &pages.join("\n")).await.unwrap();
    assert_eq!(crate::sources(&library, "all", Mode::Vector).await, ["u", "7", "ab", "file"]);
}

#[tokio::test]
async fn a_title_is_from_the_front_matter_else_the_heading_else_the_file() {
    for (name, text, title) in [
        ("a.md", "---\r\ntitle: \"Front: matter\"\r\n---\r\n# Heading", "Front: matter"),
        ("a.md", "---\ndate: today\n---\n# The `find` *call* #", "The find call"),
        ("a.md", "```sh\n# A comment\n```\n\nUnderlined\n===", "Underlined"),
        ("a.md", "\u{feff}# Old\u{a0}Mac\rText", "Old Mac"),
        ("ch03.md", "## Data Types\n\nText", "Data Types"),
        ("my notes.md", "No heading", "my notes"),
        ("a.md", "---\ntitle: >-\n  Folded\n  lines\n---\n# Heading", "Folded lines"),
        ("a.md", "---\ntitle: 'What''s new' # draft\n---\nText", "What's new"),
        ("a.md", "---\nseo: {title: No}\ntags: [title, x]\ntitle: 1.10\n---\nText", "1.10"),
        ("a.md", "---\ntitle:\n---\n# Heading", "Heading"),
        ("a.md", "---\ntitle: [not: closed\n---\n# Heading", "Heading"),
        ("index.md", "+++\n# A comment\ntitle = \"From TOML\"\n+++\nText", "From TOML"),
        ("a.md", "---\rtitle: Old Mac\r---\rText", "Old Mac"),
        ("plain.txt", "# Not Markdown", "plain"),
    ] {
        let (_, pieces) = index(name, text).await;
        assert!(pieces[0].starts_with(&format!("{title}: ")), "{pieces:?}");
    }
}

#[tokio::test]
async fn a_bad_page_is_named_with_its_line_and_the_rest_go_on() {
    let too_long = format!(r#"{{"title": "T", "body": "{}"}}"#, "x".repeat(2_000_001));
    for (bad, cause) in [
        (r#"{"title": "Cut", "bo"#, "not valid JSON"),
        (r#"{"title": "T", "content": "B"}"#, "no `body`"),
        (r#"{"Title": "T", "body": "B"}"#, "no `title`"),
        (r#"{"title": "T", "body": " "}"#, "empty"),
        (&too_long, "over the limit of 2000000 bytes"),
    ] {
        let text = format!("{{\"title\": 1, \"body\": 1}}\n\n{bad}\n{{\"title\": 2, \"body\": 2}}");
        let (report, pieces) = index("pages.jsonl", text).await;
        assert_eq!((pieces.len(), report.failed.len()), (2, 1));
        expect_contains("the failure", "pages.jsonl: line 3: ", &report.failed[0]);
        expect_contains("the failure", cause, &report.failed[0]);
    }
}

#[tokio::test]
async fn a_file_of_the_wrong_shape_does_not_flood_the_report() {
    let (report, _) = index("log.jsonl", "{}\n".repeat(500)).await;
    assert_eq!(report.failed.len(), 21);
    expect_contains("the last failure", "500 in all", &report.failed[20]);
}

#[tokio::test]
async fn a_file_that_goes_bad_keeps_its_pages() {
    let (library, folder) = (library().await, tempdir().unwrap());
    let file = folder.path().join("pages.json");
    fs::write(&file, r#"[{"title": "T", "body": "B"}]"#).unwrap();
    library.index(&[&folder]).await.unwrap();
    for (content, cause) in [
        (&b"[\n{\"title\""[..], "line 2"),
        (b"\n\ncaf\xe9", "line 3: this is not UTF-8"),
        (b"[1]", "item 1"),
    ] {
        fs::write(&file, content).unwrap();
        expect_contains("the failure", cause, &library.index(&[&folder]).await.unwrap().failed[0]);
        assert_eq!(library.titles().await.unwrap(), ["T"]);
    }
}

#[tokio::test]
async fn records_are_read_across_any_number_of_reads() {
    let record =
        |n: usize| format!(r#"{{"title": {n}, "body": "é", "more": "{}"}}"#, "固".repeat(n * 900));
    let records: Vec<_> = (0..40).map(record).collect();
    for text in [records.join("\n"), format!("[{}]", records.join(" , "))] {
        let (report, _) = index("pages.json", text).await;
        assert_eq!((report.embedded, report.failed), (40, vec![]));
    }
    let (report, _) = index("cut.json", format!("[{}", records[..3].join(","))).await;
    assert_eq!((report.embedded, report.failed.len()), (3, 1));
}

testkit::proptest::proptest! {
    #![proptest_config(testkit::seeded(16))]

    #[test]
    fn any_json_is_indexed_or_named(value in testkit::any_json(&["title", "body", "url"]), cut in 1..60_usize) {
        let text = value.to_string();
        let text = &text[..text.ceil_char_boundary(cut)];
        let (report, _) = tokio::runtime::Runtime::new().unwrap().block_on(index("any.json", text));
        assert!(report.embedded + report.skipped.len() + report.failed.len() > 0);
    }
}
