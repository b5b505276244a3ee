//! How pages are cut.

use crate::files::index;

#[tokio::test]
async fn each_passage_of_a_long_table_has_its_header() {
    let rows: Vec<_> = (0..200).map(|n| format!("| P{n} | {n} grams of steel |")).collect();
    let table = format!("| Part   | Weight |\n|--------|-------:|\n{}", rows.join("\n"));
    let (_, passages) = index("a.md", format!("# Parts\n\n{table}\n\nThe end.")).await;
    let (last, tables) = passages.split_last().unwrap();
    let found = tables.iter().map(|text| text.split_once("| Part | Weight |\n|-|-|\n").unwrap().1);
    assert!(tables.len() > 3 && found.flat_map(str::lines).eq(&rows));
    assert_eq!(last, "Parts: The end.");
}

#[tokio::test]
async fn no_passage_is_only_markup() {
    let long = "A sentence of some length. ".repeat(52);
    for markup in [
        r#"<a id="x"></a>"#,
        "<!-- Old headings. Do not remove, or links may break. -->\n<a id=\"y\"></a>",
        "<div align=\"center\">\n<img src=\"a.png\">\n</div>",
        "[a link]: https://example.com/a\n[another]: https://example.com/b",
    ] {
        let (_, passages) = index("a.md", format!("{long}\n\n{long}\n\n{markup}")).await;
        assert!(passages.iter().all(|text| text.contains("A sentence")), "{passages:?}");
    }
    for text in ["<https://example.com>", "```html\n<br>\n```", "<p>Text</p>"] {
        assert_eq!(index("a.md", format!("See\n\n{text}")).await.1, [format!("a: See\n\n{text}")]);
    }
}

#[tokio::test]
async fn text_with_no_breaks_is_cut_and_kept() {
    for text in ["word ".repeat(9_000), "x".repeat(45_000), "固".repeat(15_000)] {
        let (_, passages) = index("a.txt", &text).await;
        let kept: String = passages.iter().map(|passage| &passage["a: ".len()..]).collect();
        assert!(kept.split_whitespace().collect::<String>() == text.replace(' ', ""));
    }
}
