//! The table, the gate and the retrieval figures, from the binary.

use serde_json::{Value, json};
use testkit::{Lesson, Server, chat, expect_contains};

fn test_set() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_test-set"))
}

fn with_case(case: Value) -> Lesson {
    test_set().file("cases.json", json!({"version": 1, "cases": [case]}).to_string())
}

#[test]
fn repeats_show_variance_and_min_pass_is_a_gate() {
    let lesson = with_case(json!({"id": "bread", "question": "Bread?", "unanswerable": true}));
    for (min_pass, code) in [("0.5", 0), ("51%", 1)] {
        let server =
            Server::start([chat::answer("The documents do not say."), chat::answer("Knead it.")]);
        let outcome = lesson
            .run_live(&server, &["--cases", "cases.json", "--runs", "2", "--min-pass", min_pass]);
        assert_eq!(outcome.code, Some(code), "{outcome:?}");
        expect_contains(
            "the table",
            "bread  ok        ok        1/2       1/2       ok        1/2",
            &outcome.stdout,
        );
        expect_contains("the totals", "both passed and failed: 1 of 1", &outcome.stdout);
    }
}

#[test]
fn a_fact_is_not_met_by_a_longer_number_or_a_title() {
    for (fact, passed) in [("100", 1), ("10", 0), ("pools", 0)] {
        let read = chat::call(
            "get_page_content_for_summarization",
            json!({"user_query": "Connection Pools"}),
        );
        let server = Server::start([read, chat::answer("It is 100 [Connection Pools].")]);
        let lesson = with_case(json!({"id": "a", "question": "Size?", "facts": [fact]}));
        let report: Value = lesson
            .run_live(&server, &["--cases", "cases.json", "--json"])
            .success()
            .parse()
            .unwrap();
        assert_eq!(report["passed"], passed, "{fact}");
    }
}

#[test]
fn the_scripted_runs_can_be_repeated() {
    expect_contains("the totals", "Passed: 4 of 14", test_set().run(&["--runs", "2"]).success());
}

#[test]
fn a_misspelt_field_is_refused_and_not_ignored() {
    let lesson = with_case(json!({"id": "a", "question": "Size?", "fact": ["16"]}));
    lesson
        .run(&["--cases", "cases.json"])
        .failure(1, &["cases.json", "unknown field `fact`", "line 1"]);
}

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

    lesson
        .file("b/qrels/test.tsv", "1\td1\t1\n1 d2")
        .run(&["retrieval", "b"])
        .failure(1, &["test.tsv, line 2"]);
}
