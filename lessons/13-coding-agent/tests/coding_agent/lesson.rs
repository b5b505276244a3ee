//! Whole tasks: what the person is asked, and what they are told at the end.

use std::fs;

use serde_json::json;
use testkit::{FreeTier, Reply, Server, Service, chat, expect_lacks};

use crate::{HERE, coding_agent, command, has, live, report, results, write};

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
    has(outcome.success(), "Changed: b, c.\nNo command ran to its end.");
    has(&outcome.stderr, "    Create c\n    @@ -0,0 +1 @@\n    +three\\u001b[2J\n");
}

#[test]
fn the_summary_is_the_programs_own_even_if_the_service_fails() {
    let replies = || vec![command("exit 3"), write("a", "one")];
    let done = "Changed: a.\nThe last command was \"exit 3\". It exited with code 3.\n\
        A file has been edited since then.";
    let ends = [(chat::answer("All tests pass."), 0), (Reply::json(&json!({})), 1)];
    for (end, code) in ends {
        let replies = replies().into_iter().chain([end]).collect();
        let outcome = live(&coding_agent(), replies, &HERE, "yes\nyes\n");
        assert_eq!(outcome.code, Some(code), "{outcome:#?}");
        has(&outcome.stdout, done);
    }
}

#[cfg(unix)]
#[test]
fn a_replys_calls_run_in_order_after_one_question_and_the_task_can_be_undone() {
    let edit =
        |path, old, new| ("edit_file", json!({"path": path, "old": old, "new": new, "all": true}));
    let replies = || {
        vec![
            chat::call("search_files", json!({"pattern": "one"})),
            chat::calls(&[
                edit("a", "one", "two"),
                edit("a", "two two", "three"),
                ("move_file", json!({"from": "a", "to": "b"})),
                ("run_command", json!({"command": "cat b | tee c d"})),
                edit("b", "three", "four"),
                ("delete_file", json!({"path": "old"})),
                ("read_file", json!({"path": "b"})),
            ]),
        ]
    };
    let lesson = coding_agent().file("a", "one one").file("old", "");
    assert_eq!(report(&lesson, replies(), "not now\n").0["changed"], json!([]));

    let (report, outcome) = report(&lesson, replies(), "yes\n");
    assert_eq!(outcome.stderr.matches("Type yes").count(), 1);
    assert_eq!(
        [results(&report)[4], results(&report)[7]],
        ["It exited with code 0.\nthree", "1|four"]
    );
    assert_eq!(report["changed"], json!(["a", "b", "c", "d", "old"]));

    has(lesson.run(&["--folder", ".", "--undo"]).success(), "Changed: a, b, c, d, old.");
    assert_eq!(fs::read_to_string(lesson.path("a")).unwrap(), "one one");
    assert!(!lesson.path("c").exists());
}

#[test]
fn all_is_no_yes_to_a_command_in_the_same_reply() {
    let calls = [
        ("write_file", json!({"path": "a", "text": ""})),
        ("run_command", json!({"command": "echo > b"})),
    ];
    assert_eq!(
        report(&coding_agent(), vec![chat::calls(&calls)], "all\n").0["changed"],
        json!(["a"])
    );
}

#[test]
fn a_task_that_reaches_its_budget_goes_on_only_if_the_person_asks_for_more() {
    let args = [&HERE[..], &["--max-steps", "2"]].concat();
    let replies = || vec![write("a", ""), write("b", ""), write("c", ""), chat::answer("Done.")];
    let outcome = live(&coding_agent(), replies(), &args, "all\nmore\nmore\n");
    has(outcome.success(), "Changed: a, b, c.");
    live(&coding_agent(), replies(), &args, "all\nyes\n").failure(1, &["--max-steps"]);
}

#[test]
fn a_sub_folders_agents_md_is_sent_once_a_file_there_has_been_read() {
    let lesson = coding_agent().file("web/AGENTS.md", "Use tabs.").file("web/a", "");
    let server =
        Server::start([chat::call("read_file", json!({"path": "web/a"})), chat::answer("Done.")]);
    lesson.run_live(&server, &HERE).success();
    let sent: Vec<_> =
        server.requests().iter().map(|it| it.body.to_string().contains("Use tabs.")).collect();
    assert_eq!(sent, [false, true]);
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
    lesson.run(&["--folder", ".", "--undo"]).failure(1, &["nothing to undo"]);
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

#[test]
fn a_task_far_longer_than_groqs_free_window_keeps_its_question_and_its_latest_result() {
    let text = "some words on a line\n".repeat(200) + "the end";
    let reads = (0..35).map(|_| chat::call("read_file", json!({"path": "a"})));
    let replies = [write("b", &text)].into_iter().chain(reads).chain([chat::answer("Done.")]);
    let groq = FreeTier::start(Service::Groq, replies);
    let lesson = coding_agent().with_free_keys().file("a", &text);
    has(lesson.run_free(&groq, &HERE, "yes\n").success(), "Changed: b.");
    let last = groq.requests().pop().unwrap().body;
    has(last["messages"][1].to_string(), "Go.");
    has(last.to_string(), "201|the end");
}
