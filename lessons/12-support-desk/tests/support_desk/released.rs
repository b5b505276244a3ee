//! What earlier releases stored opens whole, and its refunds can still be paid.

use std::fs;

use mongodb::{Client, bson::Document};
use testkit::{Lesson, Mongod, expect_contains};

use crate::{APPROVE, ONCE, db, desk, listed, paid};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/released");
const STATES: [&str; 3] = ["waiting", "failed", "unknown"];

fn copy_of(folder: &str) -> Lesson {
    let files = fs::read_dir(format!("{RELEASED}/{folder}")).unwrap().map(|it| it.unwrap());
    let desk = files.filter(|it| it.path().is_file()).fold(desk(), |desk, file| {
        desk.file(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap())
    });
    // The policy gives 30 days, and the file grows older.
    db(&desk).execute("UPDATE orders SET delivered_at = unixepoch() WHERE id = 17", []).unwrap();
    desk
}

#[test]
fn a_refund_that_waited_in_format_1_is_paid() {
    let desk = copy_of("e31072d");
    assert_eq!(listed(&desk, &[]), ["waiting"]);
    expect_contains("the reply", "We have refunded", desk.run(APPROVE).success());
    assert_eq!(paid(&desk), ONCE);
}

fn each_refund_is_listed_and_can_be_paid(runs: &[&str]) {
    let desk = copy_of("f9b87d2/desk");
    let theirs = desk.run(&[&["conversations"], runs].concat());
    for state in STATES {
        let name = format!("{state}.json");
        let flags = [&["--conversation", &name], runs].concat();
        expect_contains("the list", &format!("{name}: The helmet"), theirs.success());
        assert_eq!(listed(&desk, &flags), [state]);
        let command = if state == "failed" { &["retry", "call_3"] } else { APPROVE };
        expect_contains(state, "We have refunded", desk.run(&[command, &flags].concat()).success());
        assert_eq!(paid(&desk), ONCE);
        // All three are for one order.
        db(&desk).execute("DELETE FROM refunds", []).unwrap();
    }
}

#[test]
fn files_of_format_2_open_whole() {
    each_refund_is_listed_and_can_be_paid(&[]);
}

#[test]
fn sqlite_of_format_2_opens_whole() {
    each_refund_is_listed_and_can_be_paid(&["--runs", "runs.sqlite"]);
}

#[test]
fn an_old_refund_that_was_killed_is_not_paid_at_a_new_price() {
    let desk = copy_of("f9b87d2/desk");
    db(&desk).execute("UPDATE orders SET paise = 9900000", []).unwrap();
    desk.run(&[APPROVE, &["--conversation", "unknown.json"]].concat()).failure(1, &["has changed"]);
    assert_eq!(paid(&desk), []);
}

#[tokio::test]
#[ignore = "needs MONGOD"]
async fn mongodb_of_format_2_opens_whole() {
    let (mongod, dump) =
        (Mongod::start(&[]), fs::read(format!("{RELEASED}/f9b87d2/desk/agent_runs.bson")).unwrap());
    let (uri, mut rest) = (mongod.uri("desk"), &dump[..]);
    let runs = Client::with_uri_str(&uri).await.unwrap().database("desk").collection("agent_runs");
    while !rest.is_empty() {
        runs.insert_one(Document::from_reader(&mut rest).unwrap()).await.unwrap();
    }
    assert_eq!(listed(&desk(), &["--runs", &uri]).len(), STATES.len());
    each_refund_is_listed_and_can_be_paid(&["--runs", &uri]);
}
