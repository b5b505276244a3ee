//! The lesson's predictions come true, and its text is of today's tool.

use agent_tools::{Notes, search_notes};
use serde_json::Value;
use testkit::{Lesson, expect_contains};

fn lesson() -> Lesson {
    testkit::lesson(env!("CARGO_BIN_EXE_real-model"))
}

#[test]
fn the_prompt_holds_lesson_4s_tool() {
    let prompt = include_str!("../recordings/prompt.txt");
    let line = prompt.lines().skip_while(|line| *line != "<tools>").nth(1).unwrap();
    let tool = search_notes(Notes::parse(fixtures::NOTES).unwrap());
    assert_eq!(line.parse::<Value>().unwrap(), tool.definition());
}

#[test]
fn the_first_change_passes_a_false_answer() {
    let outcome = lesson().run(&["collscan", "--step", "source", "--json"]);
    let report: Value = outcome.success().parse().unwrap();
    let run = &report["rows"][0]["runs"][0];
    expect_contains("the answer", "using an index to speed up", run["answer"].as_str().unwrap());
    assert_eq!(run["failures"], serde_json::json!({}));
}

#[test]
fn a_recording_does_not_answer_for_another_search() {
    lesson()
        .run(&["default-port", "--step", "search", "--mode", "keyword"])
        .failure(1, &["rests on"]);
}
