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
fn the_judge_refuses_a_right_answer() {
    let outcome = lesson().run(&["pool-size", "--step", "mended"]);
    let run = "then The default value of maxPoolSize in the Rust driver is 10.\n  fails grounded";
    expect_contains("the run", run, outcome.success());
}

#[test]
fn the_collscan_case_is_graded_by_what_the_answer_means() {
    for (step, passes) in [("search", false), ("mended", true)] {
        let outcome = lesson().run(&["collscan", "--step", step, "--json"]);
        let report: Value = outcome.success().parse().unwrap();
        assert_eq!(report["rows"][0]["runs"][0]["failures"]["means"].is_null(), passes, "{step}");
    }
}

#[test]
fn a_recording_does_not_answer_for_another_search() {
    lesson()
        .run(&["default-port", "--step", "search", "--mode", "keyword"])
        .failure(1, &["rests on"]);
}
