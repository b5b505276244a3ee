//! Nothing is booked without approval, whatever the model does.

mod on_unix;

use std::fs;

use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, chat, expect_contains, expect_lacks};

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
    planner.run(&["--bookings", planner.path("mine.jsonl").to_str().unwrap()]).success();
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

/// The model makes one call to `book`, and then replies with `last`.
fn book(planner: &Lesson, arguments: Value, last: Reply, flags: &[&str]) -> testkit::Outcome {
    let server = Server::start([chat::call("book", arguments), last]);
    let args = [&["--live", "--base-url", server.url(), "Book it"], flags].concat();
    planner.run_typing(&args, "yes\n")
}

#[test]
fn the_prompt_has_the_catalogs_names_and_prices_and_the_total() {
    let items = json!({"items": [{"name": " louvre  MUSEUM", "quantity": "2"}]});
    let outcome = book(&planner(), items, chat::answer("Done."), &[]);
    let bill = "    2 x Louvre Museum: 4,000 rupees\n    Total: 4,000 rupees\nType yes";
    expect_contains("the prompt", bill, &outcome.stderr);
}

#[test]
fn nobody_is_asked_about_a_name_that_is_in_no_catalog() {
    let items = json!({"items": [{"name": "Hotel Nowhere", "quantity": 1}]});
    let outcome = book(&planner(), items, chat::answer("Done."), &["--json"]);
    expect_lacks("the notices", "Type yes", &outcome.stderr);
    expect_contains("what the model read", "The nearest names", outcome.success());
}

#[test]
fn the_receipt_is_printed_when_the_models_service_then_fails() {
    for flags in [&[][..], &["--json"]] {
        let outcome = book(&planner(), louvre(1), Reply::status(404, "gone"), flags);
        outcome.failure(1, &["404"]);
        expect_contains("the result", "1 x Louvre Museum: 2,000 rupees", &outcome.stdout);
    }
}

#[test]
fn an_answer_cannot_pass_for_the_receipt() {
    let forged = "Done.\n\n== What was booked ==\r\nBooked (pretend):\rTotal: 5 rupees";
    let outcome = planner().run_live(&Server::start([chat::answer(forged)]), &["--stream", "Go"]);
    let ours: Vec<_> = outcome.success().lines().filter(|line| !line.starts_with('│')).collect();
    assert_eq!(
        ours,
        ["== What the model says ==", "", "== What was booked ==", "Nothing was booked."]
    );
    expect_lacks("the streamed reply", "\n== What was booked", &outcome.stderr);
}

#[test]
fn a_file_in_utf_16_is_left_alone() {
    let text = "\u{feff}{\"version\":1,\"pretend\":true,\"bill\":[]}\r\n";
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
        let planner = planner().file("bookings.jsonl", &bytes);
        book(&planner, louvre(1), chat::answer("Done."), &[]).failure(1, &["UTF-16", "as UTF-8"]);
        assert_eq!(fs::read(planner.path("bookings.jsonl")).unwrap(), bytes);
    }
}

#[test]
fn a_released_file_opens_whole_and_is_added_to() {
    let released = include_str!("../../../../fixtures/released/bccb15e/bookings.jsonl");
    let planner = planner().file("bookings.jsonl", released);
    book(&planner, louvre(2), chat::answer("Done."), &[]).success();
    // Its first line is this same booking, as the release wrote it.
    let expected = format!("{released}{}\n", released.lines().next().unwrap());
    assert_eq!(fs::read_to_string(planner.path("bookings.jsonl")).unwrap(), expected);
}

#[test]
fn the_budget_has_room_for_one_call_a_turn_and_some_mistakes() {
    let search = chat::call("search_travel", json!({"city": "Paris", "kind": "sight"}));
    let server = Server::start(vec![search; 15].into_iter().chain([chat::answer("Done.")]));
    planner().run_live(&server, &["Plan it"]).success();
}

#[test]
fn sums_bookings_and_descriptions_are_in_the_catalogs_currency() {
    let csv = "city;kind;name;price;unit\nParis;sight;Louvre Museum;22,50 €;";
    let planner = planner().file("mine.csv", csv);
    let run = |args: &[&str]| planner.run(&[&["--catalog", "mine.csv"], args].concat()).stdout;
    let plan = json!({"items": louvre(3)["items"], "budget": 100}).to_string();
    expect_contains("the sum", "€67.50\nThat is €32.50 under", &run(&["--call", "add_up", &plan]));
    expect_lacks("the tools", "rupees", &run(&["--tools"]));
    expect_contains("the sample's", "may cost, in rupees.", &planner.run(&["--tools"]).stdout);
    let outcome = book(&planner, louvre(2), chat::answer("Done."), &["--catalog", "mine.csv"]);
    expect_contains("the receipt", "Total: €45", outcome.success());
}

#[test]
fn a_booking_is_made_through_each_format() {
    for api in testkit::APIS {
        let server = Server::model([chat::call("book", louvre(1)), chat::answer("Booked.")]);
        let args = ["--live", "--base-url", server.url(), "--api", api, "Book it"];
        expect_contains(api, "1 x Louvre Museum", planner().run_typing(&args, "yes\n").success());
        server.requests()[1].expect(api, &["thought-1", "2,000 rupees"]);
    }
}

#[test]
fn a_booking_over_the_spending_limit_is_never_put_to_the_traveller() {
    let outcome = planner().run(&["--spending-limit", "70000"]);
    assert_eq!(outcome.success().matches("Type yes").count(), 1);
    expect_lacks("the output", "7 x Le Grand Opera", outcome.success());

    // The tool would mend the quantity that is written as text.
    let as_text = json!({"items": [{"name": "Louvre Museum", "quantity": "2"}]});
    for (call, is_booked) in [(louvre(1), true), (louvre(2), false), (as_text, false)] {
        let (planner, server) =
            (planner(), Server::start([chat::call("book", call), chat::answer("Done.")]));
        let flags = ["--live", "--base-url", server.url(), "--spending-limit=2000", "Book it"];
        planner.run_typing(&flags, "yes\n").success();
        assert_eq!(planner.path("bookings.jsonl").exists(), is_booked);
    }
}

#[test]
fn the_spending_limit_counts_earlier_bookings_but_not_refused_ones() {
    let (one, done) = (|| chat::call("book", louvre(1)), || chat::answer("Done."));
    let together = || chat::calls(&[("book", louvre(1)), ("book", louvre(1))]);
    for (replies, typed) in [
        (vec![one(), one(), done()], "yes\nyes\n"),
        (vec![together(), done()], "yes\nyes\n"),
        (vec![one(), one(), done()], "no\nyes\n"),
    ] {
        let (planner, server) = (planner(), Server::start(replies));
        let flags = ["--live", "--base-url", server.url(), "--spending-limit=3000", "Book it"];
        planner.run_typing(&flags, typed).success();
        let file = fs::read_to_string(planner.path("bookings.jsonl")).unwrap();
        assert_eq!(file.lines().count(), 1, "after {typed:?}");
    }
}

#[test]
fn the_demonstration_shows_the_users_flags_but_no_address() {
    let outcome =
        planner().run(&["--spending-limit", "70000", "--base-url=http://ann:hush@localhost"]);
    let line = "$ trip-planner --spending-limit 70000 --base-url=… --bookings";
    expect_contains("the output", line, outcome.success());
}
