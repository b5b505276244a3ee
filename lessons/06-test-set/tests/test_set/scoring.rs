//! `retrieval` and `claims`, from the binary.

use serde_json::json;
use testkit::{chat, expect_contains};

use crate::test_set;

#[test]
fn retrieval_is_measured_on_a_beir_folder() {
    let lesson = test_set()
        .file("b/corpus.jsonl", "{\"_id\": \"d1\", \"title\": \"Cats\", \"text\": \"Cats purr.\"}\n{\"_id\": \"d2\", \"title\": \"Tax\", \"text\": \"File returns yearly.\"}")
        .file("b/queries.jsonl", "{\"_id\": \"1\", \"text\": \"kitten\"}\n{\"_id\": 2, \"text\": \"tax returns\"}")
        .file("b/qrels/test.tsv", "query-id\tcorpus-id\tscore\r\n1\td1\t1\r\n1\td2\t0\r\n2\td2\t1\r\n\r\n");
    let outcome = lesson.run(&["retrieval", "b"]);
    expect_contains(
        "the table",
        "vector   1.000     1.000\nkeyword  0.500     0.500",
        outcome.success(),
    );

    testkit::expect_lacks("the notices", "not found", &outcome.stderr);

    let lesson = lesson.file("b/qrels/test.tsv", "1\td1\t1\n1\td9\t1");
    expect_contains("the notice", "1, such as \"d9\"", &lesson.run(&["retrieval", "b"]).stderr);

    lesson
        .file("b/qrels/test.tsv", "1\td1\t1\n1 d2")
        .run(&["retrieval", "b"])
        .failure(1, &["test.tsv, line 2"]);
}

#[test]
fn retrieval_is_measured_on_the_sample_cases() {
    let outcome = test_set().run(&["retrieval"]);
    expect_contains("the heading", "18 labelled queries", outcome.success());
}

#[test]
fn claims_scores_a_judge_on_either_form_of_file() {
    let labelled = [
        ("So.", true),
        ("No such.", true),
        ("Nor so.", false),
        ("No such again.", false),
        ("No such, twice.", false),
    ];
    let short = labelled.map(|(claim, is)| json!({"page": "P", "claim": claim, "supported": is}));
    let wice = labelled.map(|(claim, is)| {
        let label = if is { "supported" } else { "partially_supported" };
        format!("{}\r\n", json!({"claim": claim, "label": label, "evidence": ["It is so."]}))
    });
    let server = chat::with_judge([chat::answer("")], &["such"]);
    let score = |text: String| {
        test_set().file("c.json", text).run(&[
            "claims",
            "c.json",
            "--live",
            "--base-url",
            server.url(),
        ])
    };
    for text in [
        format!("\u{feff}{:#}", json!({"pages": {"P": "It is so."}, "claims": short})),
        wice.concat(),
    ] {
        let scores =
            "True claims passed: 1 of 2\nFalse claims passed: 1 of 3\nBalanced accuracy: 0.58";
        expect_contains("the scores", scores, score(text).success());
    }
    score(json!({"pages": {}, "claims": short}).to_string())
        .failure(1, &["c.json", "titled \"P\""]);
    score(wice.concat() + "{}").failure(1, &["c.json", "line 6"]);
    test_set().run(&["claims"]).failure(2, &["--local or --live"]);
}
