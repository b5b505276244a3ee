//! The checks. A scripted model edits and tests with stand-in tools, and then says "Done."

use std::sync::Mutex;

use agent_loop::{Agent, Message, Model, Reply, Run, Toolbox, Verdict};
use agent_tools::{Output, tool};
use serde_json::json;
use testkit::{expect_contains, expect_eq};

/// Change a file.
#[tool(action)]
fn edit_file(
    /// The file.
    path: String,
) -> String {
    format!("Saved {path}.")
}

/// Write a file.
#[tool(action)]
fn write_file(
    /// The file.
    path: String,
) -> String {
    format!("Saved {path}.")
}

/// Run a command.
#[tool(action)]
fn run_command(
    /// The command.
    command: String,
    /// How it is to end.
    code: Option<i32>,
) -> Output {
    let mut output = Output::from(format!("{command} has run."));
    output.data = Some(json!({"exit_code": code}));
    output
}

/// Plays these steps, and then answers for as long as it is asked.
async fn play(steps: &[&str]) -> Run {
    let command = |command, code: Option<i32>| {
        Reply::call("run_command", json!({"command": command, "code": code}).to_string())
    };
    let replies = steps.iter().map(|&step| match step {
        "edit" => Reply::call("edit_file", r#"{"path": "src/lib.rs"}"#),
        "write" => Reply::call("write_file", r#"{"path": "src/new.rs"}"#),
        "refused edit" => Reply::call("edit_file", r#"{"path": "refused"}"#),
        "answer" => Reply::text("Done."),
        "tests pass" => command("cargo test", Some(0)),
        "tests fail" => command("cargo test", Some(101)),
        "tests are killed" => command("cargo test", None),
        other => command(other, Some(0)),
    });
    let replies = Mutex::new(replies.collect::<Vec<_>>().into_iter());
    let model = Model::from_fn(move |_| {
        Ok(replies.lock().unwrap().next().unwrap_or_else(|| Reply::text("Done.")))
    });
    let tools = Toolbox::from([edit_file(), write_file(), run_command()]);
    let tools = tools.with_approver(|_, arguments| match arguments["path"].as_str() {
        Some("refused") => Verdict::Refuse("no".into()),
        _ => Verdict::Approve,
    });
    Agent::new(model, "Fix it.", tools).with_hook(super::Tested).run("Go.").await.unwrap()
}

async fn expect_accepted(is_accepted: bool, steps: &[&str]) {
    let what = format!("whether an answer is accepted after {steps:?}");
    expect_eq(&what, is_accepted, play(steps).await.answer().is_some());
}

/// What the model was told after its question.
fn reasons(run: &Run) -> Vec<&str> {
    let said = run.messages.iter().filter(|message| matches!(message, Message::User(_)));
    said.skip(1).filter_map(Message::text).collect()
}

#[tokio::test]
async fn rule_1_with_no_edit_the_answer_passes() {
    for steps in [&[][..], &["tests fail"], &["refused edit"]] {
        expect_accepted(true, steps).await;
    }
}

#[tokio::test]
async fn rule_2_an_edit_needs_passing_tests() {
    for steps in [&["edit"][..], &["write"], &["edit", "tests fail"], &["edit", "tests are killed"]]
    {
        expect_accepted(false, steps).await;
    }
    let run = play(&["edit", "answer", "tests pass"]).await;
    expect_eq("the answer, once the tests have passed", Some("Done."), run.answer());
    expect_contains("what the model reads", "cargo test", &reasons(&run).concat());
}

#[tokio::test]
async fn rule_3_no_other_command_counts() {
    for command in ["ls", "cargo test || true", "echo cargo test"] {
        expect_accepted(false, &["edit", command]).await;
    }
    expect_accepted(true, &["edit", "tests pass", "ls"]).await;
}

#[tokio::test]
async fn rule_4_only_the_latest_tests_since_the_last_edit_count() {
    expect_accepted(false, &["edit", "tests pass", "edit"]).await;
    expect_accepted(false, &["edit", "tests pass", "tests fail"]).await;
    expect_accepted(true, &["edit", "tests fail", "edit", "tests pass", "refused edit"]).await;
}

#[tokio::test]
async fn rule_5_the_third_untested_answer_ends_the_turn() {
    let run = play(&["edit"]).await;
    expect_eq("how the turn ended", "blocked", run.stop.code());
    expect_eq("answers that were sent back", 2, reasons(&run).len());
    expect_accepted(true, &["edit", "answer", "answer", "tests pass"]).await;
}
