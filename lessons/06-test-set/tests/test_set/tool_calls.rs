//! `calls`, from the binary, on cases in the leaderboard's form.

use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, chat, expect_contains};

const QUESTIONS: &str = "BFCL_v4_parallel.json";
const ANSWERS: &str = "possible_answer/BFCL_v4_parallel.json";

fn case(id: &str) -> String {
    let properties = json!({
        "city": {"type": "string"},
        "nights": {"type": "integer"},
        "budget": {"type": "float"},
        "weights": {"type": "tuple", "items": {"type": "float"}},
        "room": {"type": "dict", "properties": {"beds": {"type": "integer"}}},
    });
    let parameters = json!({"type": "dict", "properties": properties, "required": ["city"]});
    let function = json!({"name": "hotel.find", "description": "Find.", "parameters": parameters});
    let question = json!([[{"role": "user", "content": format!("Hotels, {id}?")}]]);
    format!("{}\n", json!({"id": id, "question": question, "function": [function]}))
}

fn answer(id: &str) -> String {
    let first = json!({
        "city": ["New York"], "nights": [2], "budget": [90.0, ""], "weights": [[1.0, 2.5]],
        "room": ["", {"beds": [1, 2]}],
    });
    let calls = json!([{"hotel.find": first}, {"hotel.find": {"city": ["Oslo"]}}]);
    format!("{}\n", json!({"id": id, "ground_truth": calls}))
}

fn with_cases(ids: &[&str]) -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_test-set"))
        .file(QUESTIONS, ids.iter().map(|id| case(id)).collect::<String>())
        .file(ANSWERS, ids.iter().map(|id| answer(id)).collect::<String>())
}

fn calls(lesson: &Lesson, server: &Server, more: &[&str]) -> testkit::Outcome {
    lesson.run(&[&["calls", ".", "--live", "--base-url", server.url()], more].concat())
}

/// The two right calls, in the other order, with `changes` to the longer one.
fn reply_with(changes: Value) -> Reply {
    let mut first = json!({"city": "New York", "nights": 2, "weights": [1.0, 2.5]});
    first.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    chat::calls(&[("hotel_find", json!({"city": "Oslo"})), ("hotel_find", first)])
}

#[test]
fn a_reply_is_graded_by_the_leaderboards_rules_with_and_without_repair() {
    let oslo = || ("hotel_find", json!({"city": "Oslo"}));
    let replies = [
        (reply_with(json!({})), [true, true]),
        (reply_with(json!({"city": "new-york", "budget": 90, "room": {"beds": 2}})), [true, true]),
        (reply_with(json!({"nights": "2"})), [false, true]),
        (reply_with(json!({"nights": 2.0})), [false, true]),
        (reply_with(json!({"budget": null})), [false, true]),
        (reply_with(json!({"nights": null})), [false, false]),
        (reply_with(json!({"nights": 3})), [false, false]),
        (reply_with(json!({"weights": [1, 2.5]})), [false, false]),
        (reply_with(json!({"weights": [2.5, 1.0]})), [false, false]),
        (reply_with(json!({"room": {"beds": 3}})), [false, false]),
        (reply_with(json!({"stars": 4})), [false, false]),
        (chat::calls(&[oslo()]), [false, false]),
        (chat::calls(&[oslo(), oslo()]), [false, false]),
        (chat::answer("I cannot."), [false, false]),
    ];
    let server = Server::start(replies.iter().map(|(reply, _)| reply.clone()));
    let ids: Vec<_> = (0..replies.len()).map(|number| number.to_string()).collect();
    let lesson = with_cases(&ids.iter().map(String::as_str).collect::<Vec<_>>());
    let report: Value = calls(&lesson, &server, &["--json"]).success().parse().unwrap();
    for (number, (_, wanted)) in replies.iter().enumerate() {
        let scored = &report["parallel"]["cases"][number];
        assert_eq!([&scored["as_written"], &scored["repaired"]], *wanted, "{scored}");
    }

    let requests = server.requests();
    assert_eq!(requests.len(), replies.len());
    assert_eq!(requests[0].body["messages"], json!([{"role": "user", "content": "Hotels, 0?"}]));
    let sent = &requests[0].body["tools"][0]["function"]["parameters"]["properties"];
    assert_eq!(sent["weights"], json!({"type": "array", "items": {"type": "number"}}));
}

#[test]
fn where_no_tool_fits_even_a_call_that_is_refused_is_wrong() {
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_test-set"))
        .file("BFCL_v4_irrelevance.json", format!("\u{feff}{}\r\n{}", case("a"), case("b")));
    let server = Server::start([chat::answer("I cannot."), chat::call("hotel_find", json!({}))]);
    let table = "irrelevance    2      50.0%       50.0%";
    expect_contains("the table", table, calls(&lesson, &server, &[]).success());
}

#[test]
fn a_sample_does_not_depend_on_the_order_of_the_file() {
    for ids in [["a", "b", "c", "d"], ["d", "c", "b", "a"]] {
        let server = Server::start([chat::answer("No."), chat::answer("No.")]);
        calls(&with_cases(&ids), &server, &["--sample", "2"]).success();
        let asked: Vec<_> =
            server.requests().iter().map(|it| it.said_by("user").concat()).collect();
        assert_eq!(asked, ["Hotels, d?", "Hotels, c?"]);
    }
}

#[test]
fn a_folder_that_is_not_whole_is_refused_before_any_request() {
    let server = Server::start([]);
    let refused = |lesson: Lesson, parts| calls(&lesson, &server, &[]).failure(1, parts);
    refused(with_cases(&["a", "b"]).file(ANSWERS, answer("a")), &["no answer for \"b\""]);
    refused(with_cases(&["a"]).file(QUESTIONS, case("a") + "{}"), &[QUESTIONS, "line 2"]);
    refused(with_cases(&[]), &[QUESTIONS, "is empty"]);
    refused(testkit::lesson(env!("CARGO_BIN_EXE_test-set")), &["has no file such as"]);
    with_cases(&["a"]).run(&["calls", "."]).failure(2, &["--local or --live"]);
    assert!(server.requests().is_empty());
}
