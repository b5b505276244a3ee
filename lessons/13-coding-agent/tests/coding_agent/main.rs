//! Lesson 13's binary, with a scripted model on loopback. `agent-folder` tests paths and edits.

#[cfg(unix)]
mod commands;
mod lesson;
mod tools;

use serde_json::{Value, json};
use testkit::{Lesson, Outcome, Reply, Server, chat};

const HERE: [&str; 3] = ["Go.", "--folder", "."];

/// The copies for `--undo` go into the test's own folder.
fn coding_agent() -> Lesson {
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_coding-agent"));
    let cache = lesson.path(".cache");
    lesson.env("XDG_CACHE_HOME", cache.to_str().unwrap())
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

/// What `--json` prints after these replies, and then an answer.
fn report(lesson: &Lesson, mut replies: Vec<Reply>, typed: &str) -> (Value, Outcome) {
    replies.push(chat::answer("Done."));
    let outcome = live(lesson, replies, &[&HERE[..], &["--json"]].concat(), typed);
    (serde_json::from_str(outcome.success()).unwrap(), outcome)
}

fn results(report: &Value) -> Vec<&str> {
    let calls = report["tool_calls"].as_array().unwrap();
    calls.iter().map(|call| call["result"].as_str().unwrap()).collect()
}

#[track_caller]
fn has(text: impl AsRef<str>, part: &str) {
    testkit::expect_contains("the text", part, text.as_ref());
}
