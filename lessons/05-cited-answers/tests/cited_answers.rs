//! An answer that its pages do not support never gets exit 0.

use serde_json::{Value, json};
use testkit::{Lesson, Outcome, Reply, Server, chat, expect_contains, expect_lacks};

const SEARCH: &str = "get_information_for_question_answering";
const QUESTION: &str = "How large can a document be?";
const SENTENCE: &str =
    "A BSON document can be at most 16 MB in size, and can nest at most 100 levels deep.";

fn lesson() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_cited-answers"))
}

fn search() -> Reply {
    chat::call(SEARCH, json!({"user_query": QUESTION}))
}

/// The model searches, and then gives these answers. The judge finds no support for 32.
fn run(answers: &[&str], flags: &[&str]) -> (Outcome, Server) {
    let replies = [search()].into_iter().chain(answers.iter().map(|text| chat::answer(text)));
    let server = chat::with_judge(replies, &["32"]);
    (lesson().run_live(&server, &[&[QUESTION], flags].concat()), server)
}

#[test]
fn a_failing_answer_goes_back_once_and_the_user_then_gets_the_passages() {
    for (answers, reason) in [
        (&["At most 32 MB [Document Limits]."][..], "was not found"),
        (&["At most 32 MB."], "was not found"),
        (&["It varies [Tuning]."], "No tool returned [Tuning]"),
        (&["It is \"tiny\" [Document Limits]."], "The quotation"),
    ] {
        let (outcome, server) = run(answers, &[]);
        outcome.failure(1, &["I could not confirm an answer"]);
        for part in ["UNVERIFIED", "== Nearest passages ==", "\n- Document Limits: https", SENTENCE]
        {
            expect_contains("stdout", part, &outcome.stdout);
        }
        let mut steps = server.requests();
        steps.retain(|request| request.body.get("tools").is_some());
        assert_eq!(steps.len(), 3);
        expect_contains("the feedback", reason, steps[2].said_by("user")[1]);
    }
}

#[test]
fn the_answer_comes_first_and_then_its_sources_and_what_was_sent_back_is_not_shown() {
    let (outcome, _) = run(&["At most 32 MB.", "At most 16 MB [Document Limits]."], &[]);
    let (_, after) = outcome.success().split_once("== Checked answer ==\n").unwrap();
    expect_contains("what follows the answer", SENTENCE, after);
    expect_contains("the cost", "Requests: 5, of which the judge took 2", after);
    expect_lacks("stdout", "32 MB", &outcome.stdout);
}

#[test]
fn json_has_each_claim_and_is_verified_only_if_all_are_supported() {
    let (outcome, _) = run(&["At most 16 MB [Document Limits]."], &["--json"]);
    let passed: Value = outcome.success().parse().unwrap();
    let claim = &passed["claims"][0];
    assert_eq!(
        json!([
            passed["verified"],
            claim["text"],
            claim["verdict"],
            claim["page"],
            claim["sentence"]
        ]),
        json!([true, "At most 16 MB.", "supported", "Document Limits", SENTENCE])
    );
    assert_eq!(passed["sources"][0]["source"], "https://example.com/mongodb/document-limits");

    let (outcome, _) = run(&["At most 16 MB [Document Limits]. Or 32."], &["--json"]);
    let failed: Value = outcome.stdout.parse().unwrap();
    assert_eq!(
        json!([outcome.code, failed["stop"], failed["verified"], failed["claims"][1]["verdict"]]),
        json!([1, "unverified", false, "not_found"])
    );
}

#[test]
fn the_documents_are_searched_before_they_are_called_silent() {
    let server = Server::start([chat::answer("The documents do not say.")]);
    let outcome = lesson().run_live(&server, &["How do I bake bread?"]);
    expect_contains("stdout", "do not say", outcome.success());
    expect_contains("the result", "Nothing relevant", server.requests()[1].said_by("tool")[0]);
}

#[test]
fn a_judge_that_fails_confirms_nothing() {
    let server = Server::start([search(), chat::answer("16 MB."), Reply::status(401, "{}")]);
    let outcome = lesson().run_live(&server, &[QUESTION]);
    assert_eq!(outcome.code, Some(1));
    expect_contains("stderr", "The judge failed", &outcome.stderr);
    expect_contains("stdout", "UNVERIFIED", &outcome.stdout);
}

#[test]
fn the_second_attempt_comes_out_of_the_same_budget() {
    let (outcome, _) = run(&["At most 32 MB [Document Limits]."], &["--max-steps", "2"]);
    outcome.failure(1, &["step limit"]);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_later_turn_may_rest_on_a_page_that_an_earlier_one_read() {
    let answers = ["16 MB [Document Limits].", "100 levels [Document Limits].", "32 levels."];
    let server = chat::with_judge([search()].into_iter().chain(answers.map(chat::answer)), &["32"]);
    let lesson = lesson();
    let say = |text| lesson.run_live(&server, &[text, "--conversation", "talk.json"]);
    say(QUESTION).success();
    let second = say("How deep?");
    for part in [
        "Question: How deep?",
        "Checked answer",
        "Tool calls: 0",
        "Requests: 2, of which the judge took 1",
    ] {
        expect_contains("stdout", part, second.success());
    }
    say("Really?").failure(1, &["could not confirm"]);
}

#[test]
fn an_answer_of_your_own_is_confirmed_only_by_a_judge() {
    let check = |answer| ["--read", "Replica Sets", "--check", answer];
    let outcome = lesson().run(&check("At most 7 members vote [Replica Sets]."));
    outcome.failure(1, &["--local or --live"]);
    expect_lacks("stdout", "Checked", &outcome.stdout);
    lesson().run(&["--read", "Replica", "--check", "So."]).failure(1, &["\"Replica Sets\""]);

    let server = chat::with_judge([chat::answer("")], &["50"]);
    for (answer, code) in
        [("At most 7 vote.", 0), ("At most 50 vote.", 1), ("The documents do not say.", 1)]
    {
        let outcome = lesson().run_live(&server, &[&check(answer)[..], &["--json"]].concat());
        let found: Value = outcome.stdout.parse().unwrap();
        assert_eq!(json!([outcome.code, found["verified"]]), json!([code, code == 0]), "{answer}");
    }
}
