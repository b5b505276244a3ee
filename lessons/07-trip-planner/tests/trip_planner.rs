//! Nothing is booked without approval, whatever the model does.

use std::fs;

use serde_json::{Value, json};
use testkit::{Lesson, Server, chat, expect_contains};

fn planner() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_trip-planner"))
}

fn louvre(quantity: i64) -> Value {
    json!({"items": [{"name": "Louvre Museum", "quantity": quantity}]})
}

/// The model asks for two bookings in one turn. Returns the file, and what the model read.
fn book_twice(typed: &str) -> (String, Vec<String>) {
    let server = Server::start([
        chat::calls(&[("book", louvre(1)), ("book", louvre(2))]),
        chat::answer("All booked!"),
    ]);
    let planner = planner();
    let outcome = planner.run_typing(&["--live", "--base-url", server.url(), "Book it"], typed);
    let file = fs::read_to_string(planner.path("bookings.jsonl")).unwrap_or_default();
    let (claimed, booked) = outcome.success().split_once("== What was booked ==").unwrap();
    expect_contains("the model's account", "All booked!", claimed);
    assert_eq!(booked.contains("Nothing was booked."), file.is_empty());
    expect_contains("the prompt", &format!("book {}", louvre(2)), &outcome.stderr);
    (file, server.requests()[1].said_by("tool").into_iter().map(str::to_owned).collect())
}

#[test]
fn with_no_one_to_ask_the_model_is_told_that_it_was_not_approved() {
    let (file, read) = book_twice("");
    assert_eq!(file, "");
    assert_eq!(read.iter().filter(|text| text.contains("not approved")).count(), 2);
}

#[test]
fn an_approval_is_for_one_call_and_a_reason_reaches_the_model() {
    let (file, read) = book_twice("Yes\nyes, but only one ticket\n");
    let booking = r#"{"version":1,"pretend":true,"bill":["1 x Louvre Museum: 2,000 rupees","Total: 2,000 rupees"]}"#;
    assert_eq!(file, format!("{booking}\n"));
    expect_contains("the refusal", "Reason: yes, but only one ticket", &read[1]);
}

#[test]
fn a_booking_is_reported_even_if_the_run_then_fails() {
    let server = Server::start([chat::call("book", louvre(1)), chat::answer("")]);
    let outcome = planner().run_typing(&["--live", "--base-url", server.url(), "Book it"], "yes\n");
    outcome.failure(1, &["no answer"]);
    expect_contains("the notices", "Booked, and saved in bookings.jsonl.", &outcome.stderr);
}

#[test]
fn an_empty_line_is_a_no() {
    assert_eq!(book_twice("\n\n").0, "");
}

#[test]
fn call_needs_approval_too_and_adds_to_what_is_there() {
    let planner = planner().file("bookings.jsonl", r#"{"version":1,"pretend":true,"bill":[]}"#);
    let lines = || fs::read_to_string(planner.path("bookings.jsonl")).unwrap().lines().count();
    let args = ["--call", "book", &louvre(1).to_string()];
    planner.run(&args).failure(1, &["the call failed"]);
    assert_eq!(lines(), 1);
    planner.run_typing(&args, "y\n").success();
    assert_eq!(lines(), 2);
}

#[test]
fn the_demonstration_leaves_the_learners_bookings_alone() {
    let planner = planner();
    planner.run(&["--bookings", "mine.jsonl"]).success();
    assert!(!planner.path("mine.jsonl").exists() && !planner.path("bookings.jsonl").exists());
}

#[test]
fn a_file_of_something_else_is_not_written_to() {
    let args = ["--bookings", "notes.txt", "--call", "book", &louvre(1).to_string()];
    planner()
        .file("notes.txt", "mine")
        .run_typing(&args, "y\n")
        .failure(1, &["not a bookings file"]);
}

#[test]
fn the_tool_does_the_arithmetic_with_the_catalogs_prices() {
    for (items, read) in [
        (
            json!([{"name": "louvre museum", "quantity": "3"}]),
            "Total: 6,000 rupees\nThat is 1,000 rupees OVER",
        ),
        (json!([{"name": "Louvre", "quantity": 1}]), "nearest names are \"Louvre Museum\""),
        (json!([{"name": "Louvre Museum", "quantity": 0}]), "integer from 1 up to 1000"),
        (json!([{"name": "Louvre Museum", "quantity": 1, "price": 1}]), "no argument \"price\""),
        (json!([]), "is empty"),
    ] {
        let arguments = json!({"items": items, "budget": 5000}).to_string();
        expect_contains(&arguments, read, &planner().run(&["--call", "add_up", &arguments]).stdout);
    }
}
