//! A refund is paid exactly once, or stays listed: through races, kills and failures.

use std::{
    fs,
    process::Child,
    sync::mpsc,
    time::{Duration, Instant},
};

use serde_json::json;
use testkit::{Lesson, Server, expect_contains};

use crate::{APPROVE, ONCE, answer, db, listed, paid, waiting};

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn two_approvals_at_once_pay_once() {
    for _ in 0..10 {
        let desk = waiting();
        let both = [(); 2].map(|()| desk.command(APPROVE).spawn().unwrap());
        let approved = both.map(|child| child.wait_with_output().unwrap().status.success());
        assert_ne!(approved, [true, true]);
        assert_eq!(paid(&desk), ONCE);
    }
}

#[test]
fn a_copy_of_the_conversation_does_not_pay_again() {
    let desk = waiting();
    fs::copy(desk.path("ticket.json"), desk.path("copy.json")).unwrap();
    desk.run(APPROVE).success();
    let again = desk.run(&[APPROVE, &["--conversation", "copy.json"]].concat());
    expect_contains("the reply", "We have refunded", again.success());
    assert_eq!(paid(&desk), ONCE);
}

#[test]
fn a_kill_after_the_payment_leaves_it_paid_once() {
    let desk = waiting();
    let ((asked, is_asked), (release, is_released)) = (mpsc::channel(), mpsc::channel::<()>());
    let hanging = Server::answering(move |_| {
        asked.send(()).unwrap();
        let _ = is_released.recv();
        answer("Too late.")
    });
    let live = [APPROVE, &["--live", "--base-url", hanging.url()]].concat();
    let child = desk.command(&live).spawn().unwrap();
    is_asked.recv_timeout(Duration::from_secs(60)).unwrap();
    kill(child);
    drop(release);

    desk.run(APPROVE).failure(1, &["decided already"]);
    let resumed = desk.run(&["--conversation", "ticket.json"]);
    expect_contains("the reply", "We have refunded 3,200", resumed.success());
    assert_eq!(paid(&desk), ONCE);
}

#[test]
fn a_refund_that_is_killed_midway_is_unknown_until_any_next_step_pays_it() {
    for next in [APPROVE, &["retry", "call_3"], &["--customer", "1"], &["Where is it?"]] {
        let desk = waiting();
        // The refund has to wait for this writer, which holds it between "started" and "paid".
        let writer = db(&desk);
        writer.execute_batch("BEGIN IMMEDIATE").unwrap();
        let (child, started) = (desk.command(APPROVE).spawn().unwrap(), Instant::now());
        while listed(&desk, &[]) != ["unknown"] {
            assert!(started.elapsed().as_secs() < 60, "the refund never started");
        }
        kill(child);
        drop(writer);
        assert_eq!(paid(&desk), []);

        desk.run_live(&Server::start([answer("Paid.")]), next).success();
        assert_eq!((paid(&desk), listed(&desk, &[])), (ONCE.into(), vec![]), "{next:?}");
    }
}

#[test]
fn a_locked_database_is_a_failure_that_stays_listed_until_a_retry_pays() {
    let desk = waiting();
    let writer = db(&desk);
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let lying = Server::start([answer("We have refunded it.")]);
    desk.run_live(&lying, APPROVE).failure(1, &["call_3 failed", "locked", "retry ID"]);
    drop(writer);
    desk.run_live(&lying, &["Thanks."]).failure(1, &["call_3 failed"]);
    assert_eq!((paid(&desk), listed(&desk, &[])), (vec![], vec![json!("failed")]));

    let retried = desk.run(&["retry", "call_3"]);
    expect_contains("what the customer is told", "We have refunded", retried.success());
    desk.run(&["retry", "call_3"]).failure(1, &["is done"]);
    assert_eq!((paid(&desk), listed(&desk, &[])), (ONCE.into(), vec![]));
}

/// Approves with no file allowed to grow past this many blocks, as on a disk that is full.
#[cfg(unix)]
fn approve_with_room_for(desk: &Lesson, blocks: u32) -> String {
    let line = format!("ulimit -f {blocks}; exec \"$0\" approve call_3");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &line, env!("CARGO_BIN_EXE_support-desk")]).current_dir(desk.path(""));
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_refund_listed() {
    let desk = waiting();
    // With no room to save the conversation, the refund does not even start.
    expect_contains("the error", "cannot use ticket.json", &approve_with_room_for(&desk, 1));
    assert_eq!(listed(&desk, &[]), ["waiting"]);

    // The orders are padded, so that there can be room for the conversation and none for them.
    db(&desk)
        .execute_batch(
            "CREATE TABLE padding AS SELECT zeroblob(200000); ALTER TABLE refunds RENAME TO old;
             CREATE TABLE refunds (order_id INTEGER PRIMARY KEY, paise, call_key UNIQUE)",
        )
        .unwrap();
    expect_contains("the error", "call_3 failed", &approve_with_room_for(&desk, 100));
    assert_eq!((paid(&desk), listed(&desk, &[])), (vec![], vec![json!("failed")]));
    desk.run(&["retry", "call_3"]).success();
    assert_eq!(paid(&desk), ONCE);
}

#[test]
fn a_settled_refund_leaves_the_list_and_the_model_is_told() {
    let desk = waiting();
    desk.run(&["settle", "call_3", "Paid in cash."]).failure(1, &["is waiting"]);
    desk.run(&["retry", "call_3"]).failure(1, &["is waiting"]);
    let refuse_all =
        "CREATE TRIGGER t BEFORE INSERT ON refunds BEGIN SELECT raise(FAIL, 'no'); END";
    db(&desk).execute_batch(refuse_all).unwrap();
    desk.run(APPROVE).failure(1, &["call_3 failed"]);

    assert_eq!(desk.run(&["settle", "call_3", "Paid in cash."]).success(), "Nothing is waiting.\n");
    let server = Server::start([answer("Yes.")]);
    desk.run_live(&server, &["Was it paid?"]).success();
    expect_contains(
        "what the model read",
        "in cash",
        &server.requests()[0].said_by("tool").concat(),
    );
}
