//! `--test-set`: gives the model each task, and grades its code by the task's own tests.

use std::time::Duration;

use agent_cli::{Flags, note, say, usage};
use agent_loop::Verdict;
use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::{
    program::{self, edit::is_edit, folder::Folder, guidance::Guidance, shell},
    show,
    tasks::{self, Task},
};

const TESTS: &str = "cargo test -q";
const CONSENT: &str = "The tasks' tests will run code that the model writes, without showing it \
    to you, and not in a sandbox.\nType yes to go on.";

pub async fn run(flags: &Flags, names: &[String], limit: Duration) -> Result<()> {
    if flags.is_built_in() {
        return Err(usage("--test-set needs a real model. Add --local or --live."));
    }
    let typed = agent_cli::ask(CONSENT).await.unwrap_or_default();
    ensure!(
        agent_cli::verdict(&typed) == Verdict::Approve,
        "that was not a yes, so nothing was run."
    );

    let model = flags.model(None)?;
    let mut rows = Vec::new();
    for task in tasks::ALL.iter().filter(|it| names.is_empty() || names.contains(&it.name.into())) {
        note!("\nTask {}: {}", task.name, task.request);
        let project = task.set_up()?;
        let folder = Folder::open(&project)?;
        let tools = program::tools(&folder, limit).with_approver(edits_and_tests);
        let agent = program::agent(model.clone(), &Guidance::read(&folder), tools)
            .with_budget(flags.budget())
            .with_observer(show::observer(flags, |text| note!("{text}")));

        let run = agent.run(task.request).await?;
        let passed = passes(task, &folder, limit).await?;
        let (name, steps, stop) = (task.name, run.spent.steps, run.stop.code());
        if !flags.json {
            say!("{} {name} (steps: {steps}, stop: {stop})", if passed { "pass" } else { "FAIL" });
        }
        rows.push(json!({"id": name, "passed": passed, "steps": steps, "stop": stop,
            "answer": run.answer(), "usage": run.spent.usage}));
    }

    let passed = rows.iter().filter(|row| row["passed"] == true).count();
    if flags.json {
        say!("{:#}", json!({"passed": passed, "tasks": rows}));
    } else {
        say!("{passed} of {} passed.", rows.len());
    }
    ensure!(passed == rows.len(), "not every task passed. See why with --trace.");
    Ok(())
}

/// Nobody is watching, so the tests are the only command that may run.
fn edits_and_tests(tool: &str, arguments: &Value) -> Verdict {
    let command = arguments["command"].as_str().unwrap_or_default().trim();
    if is_edit(tool) || [TESTS, "cargo test"].contains(&command) {
        return Verdict::Approve;
    }
    Verdict::Refuse(format!("the only command that you may run is `{TESTS}`"))
}

/// Runs the tests on a new copy of the project with only the model's `src`, so editing the tests
/// cannot help.
async fn passes(task: &Task, folder: &Folder, limit: Duration) -> Result<bool> {
    let fresh = task.set_up()?;
    for file in folder.files("src").unwrap_or_default() {
        tasks::write(&fresh, &folder.name(&file), &folder.text(&file).unwrap_or_default())?;
    }
    let cargo = shell::run("cargo --version", fresh.path(), limit).await?;
    ensure!(cargo.exit_code == Some(0), "grading needs cargo on the PATH: {}", cargo.output.trim());

    let ran = shell::run(TESTS, fresh.path(), limit).await?;
    // Code that exits with 0 in the middle of a test has not passed it.
    let all_passed = format!("ok. {} passed", task.tests.matches("#[test]").count());
    Ok(ran.exit_code == Some(0) && ran.output.contains(&all_passed))
}
