//! The lesson's predictions come true, and its text is of today's tool.

use agent_tools::{Notes, search_notes};
use serde_json::Value;
use testkit::{Lesson, expect_contains, expect_lacks};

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
fn the_case_that_still_fails_never_read_its_page() {
    let outcome = lesson().run(&["notifications", "--agent", "answer-only"]);
    expect_contains("the run", "fails admits, facts", outcome.success());
    expect_lacks("the run", "Change Streams", &outcome.stdout);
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
        .run(&["notifications", "--agent", "answer-only", "--mode", "vector"])
        .failure(1, &["does not fit", "--play"]);
}
