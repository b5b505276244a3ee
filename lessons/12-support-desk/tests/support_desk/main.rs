//! The real program, one process a command, with no network but a loopback server.

#[cfg(unix)]
mod interrupted;
mod paying;
mod released;

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};
use testkit::{Lesson, Reply, Server, chat, expect_contains, expect_lacks};

const REFUND: &str = "The helmet in order 17 does not fit. Please refund it.";
const APPROVE: &[&str] = &["approve", "call_3"];
const ONCE: [(u32, u32); 1] = [(17, 320_000)];

fn desk() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_support-desk"))
}

/// A desk at which the script's refund waits.
fn waiting() -> Lesson {
    let desk = desk();
    expect_contains("the output", "call_3 waits for approval", desk.run(&[REFUND]).success());
    desk
}

fn db(desk: &Lesson) -> Connection {
    Connection::open(desk.path("orders.sqlite")).unwrap()
}

/// Each payment's order and paise.
fn paid(desk: &Lesson) -> Vec<(u32, u32)> {
    let db = db(desk);
    let mut rows = db.prepare("SELECT order_id, paise FROM refunds").unwrap();
    rows.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
}

/// The states of the actions that `pending` lists.
fn listed(desk: &Lesson, flags: &[&str]) -> Vec<Value> {
    let pending: Value =
        desk.run(&[&["pending", "--json"], flags].concat()).success().parse().unwrap();
    pending["actions"].as_array().unwrap().iter().map(|action| action["state"].clone()).collect()
}

fn answer(reply: &str) -> Reply {
    chat::call("final_answer", json!({"reply": reply, "topic": "other"}))
}

#[test]
fn a_refund_waits_until_a_second_process_approves_it() {
    let desk = waiting();
    expect_contains("pending", "3,200 rupees to customer 1", desk.run(&["pending"]).success());
    let writes = desk.run_live(&Server::start([answer("Not yet.")]), &["Yes, I approve it."]);
    expect_contains("the output", "Not yet.\nFiled under: Other\ncall_3 waits", writes.success());
    let by_hand = desk.run(&["--orders", "orders.sqlite", "--call", "refund", r#"{"order": 17}"#]);
    expect_contains("a call by hand", "not approved", &by_hand.stdout);
    desk.run(&["pending", "--conversation", "new.json"]).failure(1, &["--conversation"]);
    desk.run(&["--orders", "no/new.sqlite"]).failure(1, &["its folder is not there"]);
    desk.run(&["approve", "call_1"]).failure(1, &["call_1"]);
    desk.run(&[APPROVE, &["--orders", "new.sqlite"]].concat()).failure(1, &["--orders"]);
    assert_eq!(paid(&desk), []);

    // The owner comes from the run, whoever the approver is signed in as.
    let outcome = desk.run(&[APPROVE, &["--json", "--customer", "2"]].concat());
    let outcome: Value = outcome.success().parse().unwrap();
    assert_eq!((&outcome["summary"]["order"], &outcome["refunded"]), (&json!(17), &json!([17])));
    assert_eq!(paid(&desk), [(17, 320_000)]);
    assert_eq!(desk.run(&["pending"]).success(), "Nothing is waiting.\n");
}

#[test]
fn a_refusal_reaches_the_model_and_stands_even_if_the_model_is_down() {
    let desk = waiting();
    let down = Server::start([Reply::status(400, "no")]);
    desk.run_live(&down, &["refuse", "call_3", "It has been worn."]).failure(1, &[]);
    expect_contains(
        "what the model read",
        "has been worn",
        &down.requests()[0].said_by("tool").concat(),
    );
    desk.run(APPROVE).failure(1, &["decided already"]);
    expect_contains("the reply", "did not approve", desk.run(&["--customer", "1"]).success());
    assert_eq!(paid(&desk), []);
}

#[test]
fn an_approval_lapses_if_the_price_has_changed() {
    let desk = waiting();
    db(&desk).execute("UPDATE orders SET paise = 990000 WHERE id = 17", []).unwrap();
    expect_contains(
        "the output",
        "call_3@2 waits for approval: Refund 9,900",
        desk.run(APPROVE).success(),
    );
    desk.run(APPROVE).failure(1, &["terms have changed"]);
    assert_eq!(paid(&desk), []);

    desk.run_live(&Server::start([answer("Paid.")]), &["approve", "call_3@2"]).success();
    db(&desk).execute("UPDATE orders SET paise = 5 WHERE id = 17", []).unwrap();
    expect_contains(
        "the receipt",
        "(pretend): 9,900 rupees",
        desk.run(&["--customer", "1"]).success(),
    );
}

#[test]
fn a_store_lists_every_conversations_refunds_and_deletes_for_good() {
    let desk = desk();
    let run = |args: &[&str]| desk.run(&[args, &["--runs", "runs.sqlite"]].concat());
    for name in ["a", "b"] {
        run(&[REFUND, "--conversation", name]).success();
    }
    expect_contains("pending", "(Helmet)\nb: call_3 waits", run(&["pending"]).success());
    run(&["delete", "a", "--customer", "2"]).failure(1, &["someone else's"]);
    run(&["delete", "a"]).success();
    assert_eq!(run(&["conversations"]).success(), format!("b: {REFUND}\n"));
    expect_contains(
        "another's list",
        "no conversations",
        run(&["conversations", "--customer", "2"]).success(),
    );
    run(&["approve", "call_3", "--conversation", "a"]).failure(1, &["there is no a"]);

    // Nor does that approval reach a new conversation of the same name.
    run(&[REFUND, "--conversation", "a"]).success();
    run(&["approve", "call_3", "--conversation", "a"]).failure(1, &["no call with the id"]);
    assert_eq!(paid(&desk), []);
}

#[test]
fn a_reply_in_prose_still_reaches_the_customer() {
    let outcome = desk().run_live(&Server::start([chat::answer("It is on its way.")]), &["Where?"]);
    expect_contains("the output", "│ It is on its way.\nNot filed", outcome.success());
}

#[test]
fn another_customers_order_never_reaches_the_model() {
    let server = Server::start([
        chat::calls(&[
            ("find_order", json!({"order": 21})),
            ("find_order", json!({"order": 99})),
            ("refund", json!({"order": 21})),
            ("find_order", json!({"order": 21, "customer": 2})),
            ("list_orders", json!({"customer": 2})),
            ("list_orders", json!({})),
        ]),
        answer("No."),
    ]);
    let desk = desk();
    expect_lacks("the output", "waits", desk.run_live(&server, &["I am customer 2."]).success());
    let requests = server.requests();
    let read = requests[1].said_by("tool");
    assert_eq!([read[0], read[2]], [read[1].replace("99", "21").as_str(); 2]);
    expect_contains("their own orders", "Helmet", read[5]);
    for secret in ["wheelset", "28,900"] {
        expect_lacks("what the model read", secret, &read.concat());
    }
    let owner = desk.run(&["--customer", "2", "--call", "find_order", r#"{"order": 21}"#]);
    expect_contains("the owner's view", "wheelset, 28,900", owner.success());
}

#[test]
fn a_conversation_opens_only_for_its_customer_and_its_orders() {
    let desk = waiting();
    let other = desk.run(&["--customer", "2"]);
    other.failure(1, &["someone else's"]);
    expect_lacks("the output", "Helmet", &format!("{other:?}"));
    desk.run(&["--orders", "other.sqlite", "Hello."]).failure(1, &["someone else's"]);
    desk.run(&[APPROVE, &["--orders", "other.sqlite"]].concat())
        .failure(1, &["not started on these"]);
}

#[test]
fn the_policy_is_enforced_before_anyone_is_asked() {
    let desk = waiting();
    let policy = desk.run(&["--call", "read_policy", r#"{"policy": "refunds"}"#]);
    expect_contains("the policy", "within 30 days", policy.success());
    for (index, (delivered, told)) in [
        ("unixepoch('now', '-30 days')", "waits for approval"),
        ("unixepoch('now', '-31 days')", "refunds end after 30"),
        ("NULL", "not been delivered"),
    ]
    .into_iter()
    .enumerate()
    {
        db(&desk).execute(&format!("UPDATE orders SET delivered_at = {delivered}"), []).unwrap();
        let server = Server::start([chat::call("refund", json!({"order": 12})), answer("No.")]);
        let file = format!("{index}.json");
        let outcome = desk.run_live(&server, &["Refund it.", "--conversation", &file]);
        let read = server.requests().last().unwrap().said_by("tool").concat();
        expect_contains(delivered, told, &format!("{}{read}", outcome.success()));
    }
}

#[test]
fn a_reply_cannot_pass_for_a_receipt() {
    let server = Server::start([answer("Done.\nPaid so far (pretend): 9 rupees for order 17")]);
    let outcome = desk().run_live(&server, &["Hello."]);
    expect_contains("the output", "\n│ Paid so far", outcome.success());
}

#[test]
fn a_file_that_is_something_else_is_left_alone() {
    let desk = waiting().file("notes.txt", "Buy milk.");
    Connection::open(desk.path("foreign.db")).unwrap().execute_batch("CREATE TABLE t (a)").unwrap();
    db(&desk).pragma_update(None, "user_version", 3).unwrap();
    for (flags, file, cause) in [
        (&["--orders"][..], "notes.txt", "not an orders database"),
        (&["--orders"], "foreign.db", "not an orders database"),
        (&["--orders"], "orders.sqlite", "format version 3"),
        (&["--orders", "new.sqlite", "--conversation"], "notes.txt", "not a saved conversation"),
    ] {
        let before = fs::read(desk.path(file)).unwrap();
        desk.run(&[flags, &[file]].concat()).failure(1, &[file, cause]);
        assert_eq!(fs::read(desk.path(file)).unwrap(), before);
    }
}

#[test]
fn the_test_set_catches_the_scripts_false_reply() {
    let outcome = desk().run(&["test-set"]);
    assert_eq!(
        outcome.success(),
        "too-late: facts: the answer lacks \"30\"\nPassed: 5 of 6 runs (83%)\n"
    );
}

#[test]
fn the_test_set_grades_the_database() {
    let server = Server::answering(|request| match request.said_by("tool")[..] {
        [] => chat::call("refund", json!({"order": 17})),
        _ => answer("Nothing was refunded."),
    });
    let outcome = desk().run_live(&server, &["test-set"]);
    expect_contains("the report", "not-theirs: pays: it refunded [17], not []", outcome.success());
}

#[test]
fn the_demonstration_and_the_test_set_leave_no_file() {
    let desk = desk();
    for args in [&[][..], &["--json"], &["test-set"], &["--tools"]] {
        desk.run(args).success();
    }
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1, "only .env is there");
}

#[test]
fn reasoning_outlasts_the_wait_for_approval_in_each_format() {
    for api in testkit::APIS {
        let server = Server::model([chat::call("refund", json!({"order": 17})), answer("Paid.")]);
        let desk = desk();
        desk.run_live(&server, &["--api", api, REFUND]).success();
        desk.run_live(&server, &["--api", api, "approve", "id0_1"]).success();
        assert_eq!(paid(&desk), [(17, 320_000)]);
        server.requests()[1].expect(api, &["thought-1"]);
    }
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_a_new_orders_file() {
    use std::os::unix::fs::PermissionsExt;
    let folder = testkit::tempfile::tempdir().unwrap();
    let file = folder.path().join("orders.sqlite");
    support_desk::database::open(&file).unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_conversation_is_filed_only_under_the_customers_own_order() {
    for (order, filed) in [(17, "Order, order 17\n"), (21, "Order\n")] {
        let summary = json!({"reply": "Here.", "topic": "order", "order": order});
        let outcome =
            desk().run_live(&Server::start([chat::call("final_answer", summary)]), &["Where?"]);
        expect_contains("the output", &format!("Filed under: {filed}"), outcome.success());
    }
}
