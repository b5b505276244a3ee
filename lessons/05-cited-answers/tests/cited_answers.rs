//! An invented citation or number never gets exit 0.

use serde_json::{Value, json};
use testkit::{Outcome, Server, chat, expect_contains};

/// The model reads the page on document limits, and then gives these answers.
fn run(answers: &[&str], flags: &[&str]) -> (Outcome, Server) {
    let read =
        chat::call("get_page_content_for_summarization", json!({"user_query": "Document Limits"}));
    let server =
        Server::start([read].into_iter().chain(answers.iter().map(|text| chat::answer(text))));
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_cited-answers"));
    (lesson.run_live(&server, &[&["How large?"], flags].concat()), server)
}

#[test]
fn a_failing_answer_goes_back_once_and_is_then_unverified() {
    for (answer, reason) in [
        ("At most 32 MB [Document Limits].", "The number 32"),
        ("It varies [Sharding].", "No tool returned [Sharding]"),
        ("It is \"tiny\" [Document Limits].", "The quotation"),
        ("Nobody knows.", "It cites no page"),
    ] {
        let (outcome, server) = run(&[answer], &[]);
        outcome.failure(1, &["failed its checks"]);
        expect_contains("stdout", "UNVERIFIED", &outcome.stdout);
        assert_eq!(server.requests().len(), 3);
        expect_contains("the feedback", reason, server.requests()[2].said_by("user")[1]);
    }
}

#[test]
fn json_says_whether_the_answer_passed() {
    let (outcome, _) = run(&["At most 16 MB [Document Limits]."], &["--json"]);
    let passed: Value = serde_json::from_str(outcome.success()).unwrap();
    assert_eq!(passed["sources"][0]["source"], "https://example.com/mongodb/document-limits");

    let (outcome, _) = run(&["At most 32 MB [Document Limits]."], &["--json"]);
    let failed: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(
        (outcome.code, &failed["stop"], &failed["verified"]),
        (Some(1), &json!("unverified"), &json!(false))
    );
}

#[test]
fn the_reader_is_told_when_code_found_the_local_models_source() {
    let arguments = json!({"user_query": "How large can a document be?"});
    let function =
        json!({"name": "get_information_for_question_answering", "arguments": arguments});
    let exchanges =
        [json!({"tool_calls": [{"function": function}]}), json!({"content": "At most 16 MB."})]
            .map(|message| json!({"expect": {}, "reply": {"choices": [{"message": message}]}}));
    let about = "A stand-in for the local model (in this process)";
    let script = json!({"version": 1, "kind": "scripted", "about": about, "exchanges": exchanges});
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_cited-answers"));
    let outcome = lesson.file("script.json", script.to_string()).run(&[
        "--replay",
        "script.json",
        "How large?",
    ]);
    for part in ["- Document Limits: ", "The model cited nothing. Code added"] {
        testkit::expect_contains("the output", part, outcome.success());
    }
}

#[test]
fn admitting_ignorance_is_a_success() {
    expect_contains("stdout", "do not say", run(&["The documents do not say."], &[]).0.success());
}

#[test]
fn the_second_attempt_comes_out_of_the_same_budget() {
    let (outcome, server) = run(&["At most 32 MB [Document Limits]."], &["--max-steps", "2"]);
    outcome.failure(1, &["step limit"]);
    assert_eq!((server.requests().len(), outcome.stdout.as_str()), (2, ""));
}

#[test]
fn the_lessons_predictions_can_be_run() {
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_cited-answers"));
    for (answer, code) in [
        ("At most 9 members vote [Replica Sets].", 1),
        ("At most 50 members vote [Replica Sets].", 0),
        ("At most 7 members vote [Replica Sets]. Even numbers are unsafe.", 0),
    ] {
        let outcome = lesson.run(&["--read", "Replica Sets", "--check", answer]);
        assert_eq!(outcome.code, Some(code), "{outcome:?}");
    }
    lesson.run(&["--read", "Replica", "--check", "So."]).failure(1, &["\"Replica Sets\""]);
}

#[test]
fn a_hosted_models_uncited_answer_is_sent_back_and_not_given_a_source() {
    let question = json!({"user_query": "How large can a document be?"});
    let search = chat::call("get_information_for_question_answering", question);
    let server = Server::start([search, chat::answer("At most 16 MB.")]);
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_cited-answers"));
    let outcome = lesson.run_live(&server, &["How large?", "--json"]);
    outcome.failure(1, &["failed its checks twice"]);
    let report: serde_json::Value = outcome.stdout.parse().unwrap();
    let [problem] = &report["problems"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(problem.as_str().unwrap().starts_with("It cites no page."));
}
