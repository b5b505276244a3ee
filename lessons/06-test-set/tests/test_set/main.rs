//! The table, the gate and the comparison, from the binary.

mod scoring;
mod tool_calls;

use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, chat, expect_contains};

fn test_set() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_test-set"))
}

fn with_case(case: Value) -> Lesson {
    test_set().file("cases.json", json!({"version": 1, "cases": [case]}).to_string())
}

fn search() -> Reply {
    chat::call("get_information_for_question_answering", json!({"user_query": "Bread?"}))
}

#[test]
fn repeats_show_variance_and_min_pass_is_a_gate() {
    let lesson = with_case(json!({"id": "bread", "question": "Bread?", "unanswerable": true}));
    for (min_pass, code) in [("0.5", 0), ("51%", 1)] {
        let server = Server::start([search(), chat::answer(ADMISSION), chat::answer("Knead it.")]);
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
        let server = chat::with_judge([read, chat::answer("It is 100 [Connection Pools].")], &[]);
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

const ADMISSION: &str = "The documents do not say.";

fn with_unanswerable_cases(count: usize) -> Lesson {
    let case =
        |id: usize| json!({"id": format!("c{id}"), "question": "Bread?", "unanswerable": true});
    let cases: Value = (0..count).map(case).collect();
    test_set().file("cases.json", json!({"version": 1, "cases": cases}).to_string())
}

#[test]
fn the_released_cases_open_whole_and_are_graded() {
    let lesson = test_set()
        .file("cases.json", include_str!("../../../../fixtures/released/bccb15e/cases.json"));
    let search = chat::call(
        "get_information_for_question_answering",
        json!({"user_query": "document size"}),
    );
    let server = Server::answering(move |request| match request.said_by("tool")[..] {
        [] => chat::as_judge(request, &["COLLSCAN"]).unwrap_or(search.clone()),
        _ if request.said_by("user")[0].contains("largest") => {
            chat::answer("16 MB [Document Limits].")
        }
        _ => chat::answer(ADMISSION),
    });
    let outcome = lesson.run_live(&server, &["--cases", "cases.json"]);
    expect_contains("one answer and six admissions", "Passed: 7 of 24 runs", outcome.success());
}

#[test]
fn a_services_error_keeps_the_cases_so_far() {
    let lesson = with_unanswerable_cases(3);
    let server = || Server::start([search(), chat::answer(ADMISSION), Reply::status(401, "{}")]);
    let table = lesson.run_live(&server(), &["--cases", "cases.json", "--save", "so-far.json"]);
    expect_contains("the totals", "Passed: 1 of 1 runs (100%)\nNot run: 2 of 3", &table.stdout);
    assert_eq!(agent_eval::ReportFile::load(lesson.path("so-far.json")).unwrap().passed(), 1);

    let json = lesson.run_live(&server(), &["--cases", "cases.json", "--json"]);
    let report: Value = json.stdout.parse().unwrap();
    assert_eq!((&report["passed"], &report["not_run"]), (&json!(1), &json!(2)));
    assert_eq!((table.code, json.code), (Some(1), Some(1)));
}

#[test]
fn closed_output_stops_the_spending_and_passes_no_gate() {
    let lesson = with_unanswerable_cases(5);
    for (flag, code) in [("--runs=1", 0), ("--json", 0), ("--min-pass=0.5", 1)] {
        let server = Server::start([chat::answer(ADMISSION)]);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let args = ["--live", "--base-url", server.url(), "--cases", "cases.json", flag];
        let status = lesson.command(&args).stdout(writer).output().unwrap().status;
        assert_eq!((status.code(), server.requests().len()), (Some(code), 2), "{flag}");
    }
}

#[test]
fn a_page_that_the_store_lacks_is_named() {
    let lesson = with_case(json!({"id": "a", "question": "Size?", "pages": ["Document Limit"]}));
    let server = Server::start([chat::answer(ADMISSION)]);
    for outcome in [
        lesson.run(&["retrieval", "--cases", "cases.json"]),
        lesson.run_live(&server, &["--cases", "cases.json"]),
    ] {
        expect_contains("the notice", "no page titled \"Document Limit\"", &outcome.stderr);
    }
}

#[test]
fn a_replayed_script_is_reported_as_scripted() {
    for (kind, scripted) in [("scripted", true), ("recorded", false)] {
        let exchange =
            json!({"expect": {}, "reply": {"choices": [{"message": {"content": ADMISSION}}]}});
        let tape = json!({"version": 1, "kind": kind, "exchanges": [exchange, exchange]});
        let lesson = with_unanswerable_cases(1).file("tape.json", tape.to_string());
        let outcome = lesson.run(&["--cases", "cases.json", "--replay", "tape.json", "--json"]);
        assert_eq!(outcome.success().parse::<Value>().unwrap()["scripted"], scripted);
    }
}

#[test]
fn new_instructions_are_sent_saved_and_compared() {
    let lesson = with_unanswerable_cases(6).file("new.txt", "\u{feff}Admit it.\r\n");
    let server = Server::answering(|request| {
        chat::answer(if request.said_by("system") == ["Admit it."] {
            ADMISSION
        } else {
            "Knead it."
        })
    });
    let run =
        |more: &[&str]| lesson.run_live(&server, &[&["--cases", "cases.json"], more].concat());
    run(&["--save", "before.json"]).success();
    run(&["--save", "after.json", "--instructions", "new.txt"]).success();

    let requests = server.requests().len();
    run(&["--save", "before.json"]).failure(1, &["before.json exists"]);
    assert_eq!(server.requests().len(), requests);
    // A recording would get the same grades whatever the instructions said.
    lesson.run(&["--replay", "a.json", "--instructions", "new.txt"]).failure(2, &["--replay"]);

    let outcome = lesson.run(&["compare", "before.json", "after.json"]);
    expect_contains("a change", "better  c0: 0/1 -> 1/1", outcome.success());
    expect_contains("the conclusion", "6 better, 0 worse, 0 unchanged\nBetter", outcome.success());
    lesson.run(&["compare", "before.json", "cases.json"]).failure(1, &["cases.json", "report"]);
}

#[test]
fn the_report_has_one_count_and_its_json_tells_the_four_endings_apart() {
    let end = "as checked: default-port, backup-retention\nPassed: 2 of 7 runs (29%)\n";
    let outcome = test_set().run(&[]);
    assert!(outcome.success().ends_with(end), "{outcome:?}");
    testkit::expect_lacks("the report", "Right", outcome.success());

    let report: Value = test_set().run(&["--json"]).success().parse().unwrap();
    let counts = ["right", "abstained", "flagged", "wrong_but_checked"].map(|name| &report[name]);
    assert_eq!(counts, [3, 1, 1, 2]);
}

#[test]
fn a_judge_grades_what_an_answer_means_and_only_the_last_turn_is_graded() {
    let read = chat::call("get_page_content_for_summarization", json!({"user_query": "Indexes"}));
    for (means, passed) in [("No index was used.", 1), ("It is fast.", 0)] {
        let answers =
            ["Run explain() [Indexes].", "It scanned it all [Indexes]."].map(chat::answer);
        let server = chat::with_judge([read.clone()].into_iter().chain(answers), &["fast"]);
        let case = json!({"id": "a", "earlier": ["Why is it slow?"], "question": "And COLLSCAN?",
            "means": [means], "facts": ["scanned"], "max_calls": 0});
        let outcome = with_case(case).run_live(&server, &["--cases", "cases.json", "--json"]);
        let report: Value = outcome.success().parse().unwrap();
        assert_eq!([&report["passed"], &report["wrong_but_checked"]], [passed, 1 - passed]);
        let graded = server.requests().pop().unwrap().said_by("user").concat();
        assert!(graded.contains("It scanned it all") && graded.contains(means), "{graded}");
    }
}
