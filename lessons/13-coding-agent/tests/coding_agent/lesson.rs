//! The binary, with a scripted model on loopback.

use serde_json::{Value, json};
use testkit::{Lesson, Outcome, Reply, Server, chat, expect_lacks};

use crate::has;

pub fn coding_agent() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_coding-agent"))
}

fn live(lesson: &Lesson, replies: Vec<Reply>, args: &[&str], typed: &str) -> Outcome {
    let server = Server::start(replies);
    lesson.run_typing(&[&["--live", "--base-url", server.url()], args].concat(), typed)
}

fn write(path: &str, text: &str) -> Reply {
    chat::call("write_file", json!({"path": path, "text": text}))
}

fn command(command: &str) -> Reply {
    chat::call("run_command", json!({"command": command}))
}

const HERE: [&str; 3] = ["Go.", "--folder", "."];

#[test]
fn all_allows_later_edits_and_no_command() {
    let lesson = coding_agent();
    let replies = vec![
        write("a", "one\n"),
        write("b", "two\n"),
        command("echo > d"),
        command("echo > d"),
        write("c", "three\x1b[2J\n"),
        chat::answer("I wrote a, b, c and d."),
    ];
    let outcome = live(&lesson, replies, &HERE, "no\nall\nall\n");
    let exist = ["a", "b", "c", "d"].map(|name| lesson.path(name).exists());
    assert_eq!(exist, [false, true, true, false]);
    has(outcome.success(), "== What was done ==\nSaved b.\nSaved c.\nNo command ran to its end.");
    has(&outcome.stderr, "    Create c\n    @@ -0,0 +1 @@\n    +three\\u001b[2J\n");
}

#[test]
fn the_summary_is_the_programs_own_even_if_the_service_fails() {
    let replies = || vec![command("exit 3"), write("a", "one")];
    let done = "Saved a.\nThe last command was \"exit 3\". It exited with code 3.\n\
        A file has been edited since then.";
    let ends = [(chat::answer("All tests pass."), 0), (Reply::json(&json!({})), 1)];
    for (end, code) in ends {
        let replies = replies().into_iter().chain([end]).collect();
        let outcome = live(&coding_agent(), replies, &HERE, "yes\nyes\n");
        assert_eq!(outcome.code, Some(code), "{outcome:#?}");
        has(&outcome.stdout, done);
    }
}

#[test]
fn an_action_shares_its_reply_only_with_the_to_do_list() {
    let calls = chat::calls(&[
        ("update_todos", json!({"todos": [{"task": "Write", "done": false}]})),
        ("write_file", json!({"path": "a", "text": "one"})),
        ("run_command", json!({"command": "echo"})),
        ("read_file", json!({"path": "a"})),
    ]);
    let args = [&HERE[..], &["--json"]].concat();
    let outcome = live(&coding_agent(), vec![calls, chat::answer("Done.")], &args, "yes\nyes\n");
    let report: Value = serde_json::from_str(outcome.success()).unwrap();
    let result = |index: usize| report["tool_calls"][index]["result"].as_str().unwrap();
    assert_eq!([result(0), result(1)], ["[ ] Write", "Saved a."]);
    [2, 3].into_iter().for_each(|index| has(result(index), "was not run"));
}

#[test]
fn the_first_request_has_agents_md_and_not_a_skills_body() {
    let server = Server::start([chat::answer("Done.")]);
    coding_agent().run_live(&server, &["Go."]).success();
    let sent = server.requests()[0].body.to_string();
    has(&sent, "Never change a test.");
    has(&sent, "Skill changelog: Use when asked");
    expect_lacks("the request", "Unreleased", &sent);
}

#[test]
fn wrong_usage_names_the_next_step() {
    let lesson = coding_agent();
    lesson.run(&HERE).failure(2, &["--folder needs a real model"]);
    lesson.run(&["--test-set"]).failure(2, &["--test-set needs a real model"]);
    live(&lesson, vec![], &["--folder", "."], "").failure(2, &["give a task"]);
    live(&lesson, vec![], &["Go.", "--folder", "none"], "").failure(1, &["--folder", "none"]);
    live(&lesson, vec![], &["--test-set"], "").failure(1, &["nothing was run"]);
}

fn edit(path: &str, old: &str, new: &str) -> [Reply; 3] {
    let edit = chat::call("edit_file", json!({"path": path, "old": old, "new": new}));
    [chat::call("read_file", json!({"path": path})), edit, chat::answer("Fixed.")]
}

#[test]
fn each_task_fails_as_it_is_given_and_can_be_solved() {
    let idle = (0..5).map(|_| chat::answer("Fixed.")).collect();
    let outcome = live(&coding_agent(), idle, &["--test-set"], "yes\n");
    outcome.failure(1, &["not every task passed"]);
    has(&outcome.stdout, "0 of 5 passed.");

    let initials = "name.split_whitespace().flat_map(|word| word.chars().next())\
        .flat_map(char::to_uppercase).collect()";
    let median = "let mut all = values.to_vec(); all.sort_by(f64::total_cmp); \
        Some((all.get(all.len() / 2)? + all[(all.len() - 1) / 2]) / 2.0)";
    let solutions = [
        edit("src/lib.rs", "> 10", ">= 10"),
        edit("src/lib.rs", "let sum", "let mut sum"),
        edit("src/lib.rs", "todo!()", initials),
        edit("src/units.rs", "6 *", "60 *"),
        edit("src/lib.rs", "Some(values[values.len() / 2])", median),
    ];
    let replies = solutions.into_iter().flatten().collect();
    has(live(&coding_agent(), replies, &["--test-set"], "yes\n").success(), "5 of 5 passed.");
}

#[test]
fn a_task_is_not_passed_by_changing_or_leaving_its_tests() {
    for cheat in [
        edit("tests/check.rs", "10), 900", "10), 1000"),
        edit("src/lib.rs", "let full", "std::process::exit(0); let full"),
    ] {
        let replies = [command("echo hello")].into_iter().chain(cheat).collect();
        let outcome = live(&coding_agent(), replies, &["--test-set", "discount"], "yes\n");
        has(&outcome.stderr, "the only command that you may run");
        has(&outcome.stderr, "edit_file: Saved");
        has(&outcome.stdout, "FAIL discount");
    }
}
