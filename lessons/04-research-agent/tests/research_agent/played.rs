//! `--play`, with the replies piped in, and what is said when a script has no reply.

use serde_json::{Value, json};
use testkit::{Outcome, expect_contains, expect_lacks};

const WAX: &str = r#"search_notes {"topic": "chain wax"}"#;
const NO_NOTE: &str = "this answer rests on none of them";

fn play(flags: &[&str], lines: &[&str]) -> Outcome {
    let typed: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_research-agent"));
    lesson.run_typing(&[&["--play", "Wax?"], flags].concat(), &typed)
}

#[test]
fn the_player_reads_each_part_of_a_request_once() {
    let outcome = play(&[], &[WAX, r"Stock it.\nIt lasts."]);
    assert_eq!(outcome.success(), "Question: Wax?\n\n│ Stock it.\n│ It lasts.\n\nSearches: 1\n");
    for part in ["research analyst", "Read the market note", "user    Wax?", "lasts longer"] {
        assert_eq!(outcome.stderr.matches(part).count(), 1, "{part} in {}", outcome.stderr);
    }
    expect_lacks("the notices", "scripted", &outcome.stderr);
}

#[test]
fn a_line_holds_calls_only_if_it_starts_with_an_offered_tool_and_json() {
    let calls = |line: &str| {
        let report: Value = play(&["--json"], &[line, "Done."]).success().parse().unwrap();
        let calls = report["tool_calls"].as_array().unwrap().iter();
        calls.map(|call| call["is_error"].clone()).collect::<Value>()
    };
    assert_eq!(calls(&format!("{WAX} {WAX}")), json!([false, false]));
    assert_eq!(calls(r#"search_notes {"topic": "cha"#), json!([true]));
    assert_eq!(calls(&format!("{WAX} and more")), json!([true]));
    assert_eq!(calls("search_notes is what I would use."), json!([]));
    assert_eq!(calls("Use a set: {1, 2}."), json!([]));
}

#[test]
fn input_that_ends_early_is_an_error() {
    play(&[], &[WAX]).failure(1, &["the input ended", "NAME JSON"]);
}

#[test]
fn an_answer_that_rests_on_no_note_says_so() {
    for lines in [&["Yes."][..], &[r#"search_notes {"topic": "bells"}"#, "Yes."]] {
        expect_contains("the output", NO_NOTE, play(&[], lines).success());
        expect_contains("the JSON", r#""read_a_note": false"#, play(&["--json"], lines).success());
    }
    let near_miss = r#"search_notes {"topic": "hot chain wax"}"#;
    expect_lacks("the output", NO_NOTE, play(&[], &[near_miss, "Yes."]).success());
}

#[test]
fn a_question_that_the_script_lacks_names_each_way_to_get_a_model() {
    let outcome = testkit::lesson(env!("CARGO_BIN_EXE_research-agent")).run(&["Why?"]);
    outcome.failure(1, &["--play", "--local", "--live"]);
}
