//! What the tools that look at files tell the model.

use serde_json::{Value, json};
use testkit::{Lesson, chat};

use crate::{coding_agent, has, report, results};

fn call(lesson: &Lesson, tool: &str, arguments: Value) -> String {
    lesson.run(&["--folder", ".", "--call", tool, &arguments.to_string()]).stdout.trim_end().into()
}

#[test]
fn a_long_file_is_read_in_pages_that_leave_no_line_out() {
    let text: String = (1..=2000).map(|number| format!("line {number}\n")).collect();
    let lesson = coding_agent().file("long", text);
    let read = |from: u32, to: Option<u32>| {
        call(&lesson, "read_file", json!({"path": "long", "from_line": from, "to_line": to}))
    };
    let (mut lines, mut from) = (Vec::new(), Some(1));
    while let Some(line) = from {
        let page = read(line, None);
        from = page.split_once("from_line ").map(|(_, n)| n[..n.len() - 2].parse().unwrap());
        lines.extend(page.lines().filter(|line| !line.starts_with('[')).map(String::from));
    }
    assert_eq!(lines, (1..=2000).map(|n| format!("{n}|line {n}")).collect::<Vec<_>>());
    assert_eq!(read(40, Some(41)), "40|line 40\n41|line 41");
    has(read(2001, None), "2000 lines");
    has(read(2, Some(1)), "to_line is before");
    has(call(&lesson, "search_files", json!({"pattern": "line"})), "more lines. Narrow");
}

#[test]
fn a_search_names_what_it_could_not_read_and_passes_over_secrets() {
    let lesson = coding_agent().file("src/a.rs", "one\r\ntwo\r\n").file("b.rs", "two");
    let lesson = lesson.file("empty", "").file("latin", b"two caf\xe9").file("prod.env", "two");
    assert_eq!(call(&lesson, "read_file", json!({"path": "empty"})), "The file is empty.");
    assert_eq!(
        call(&lesson, "search_files", json!({"pattern": "^two$"})),
        "b.rs:1: two\nsrc/a.rs:2: two\n[Files that could not be read: 1. latin]"
    );
    assert_eq!(call(&lesson, "list_files", json!({"path": "src"})), "src/a.rs");
    has(call(&lesson, "search_files", json!({"pattern": "two("})), "unclosed group");
}

#[test]
fn a_private_file_is_read_only_after_a_yes_of_its_own() {
    let [ask, read] = ["ask_for_file", "read_file"].map(|tool| (tool, json!({"path": ".npmrc"})));
    let both = || chat::calls(&[ask.clone(), read.clone()]);
    let replies = vec![crate::write("a", ""), both(), both()];
    let (report, outcome) =
        report(&coding_agent().file(".npmrc", "token"), replies, "all\nno\nyes\n");
    has(results(&report)[2], ".npmrc is private");
    assert_eq!(results(&report)[4], "1|token");
    has(&outcome.stderr, "Send .npmrc to the model");
}

#[test]
fn a_call_by_hand_can_be_undone() {
    let lesson = coding_agent().file("a", "one");
    lesson
        .run_typing(&["--folder", ".", "--call", "delete_file", r#"{"path": "a"}"#], "yes\n")
        .success();
    assert!(!lesson.path("a").exists());
    has(lesson.run(&["--folder", ".", "--undo"]).success(), "Changed: a.");
    assert_eq!(std::fs::read_to_string(lesson.path("a")).unwrap(), "one");
}

#[cfg(unix)]
#[test]
fn the_programs_own_key_reaches_the_model_from_no_file_or_command() {
    let key = "a-secret-for-this-test";
    let lesson =
        coding_agent().env("GROQ_API_KEY", key).file("config.rs", format!("KEY = {key:?}"));
    let read = chat::call("read_file", json!({"path": "config.rs"}));
    // Long output keeps its first 3,000 bytes, which end in the middle of this key.
    let long = crate::command("yes | head -c 2980; cat config.rs; yes | head -c 9000");
    let replies = vec![read, crate::command("cat config.rs"), long];
    let (report, _) = report(&lesson, replies, "yes\nyes\n");
    assert!(results(&report)[2].contains("left out") && !results(&report)[2].contains("a-secret"));
    has(results(&report)[0], "config.rs is private");
    has(results(&report)[1], r#"KEY = "[GROQ_API_KEY]""#);
}
