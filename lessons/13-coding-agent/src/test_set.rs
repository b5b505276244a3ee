//! `--test-set`: gives the model each task, and grades its code by the task's own tests.

use std::{fs, time::Duration};

use agent_cli::{ask, note, say, verdict};
use agent_folder::Folder;
use agent_loop::Verdict;
use anyhow::{Context, Result, ensure};
use fixtures::coding::{TASKS, Task};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{args::Args, edit::is_edit};

const TESTS: &str = "cargo test -q";
const CONSENT: &str = "The tasks' tests will run code that the model writes, without showing it \
    to you, and not in a sandbox.\nType yes to go on.";

pub async fn run(args: &Args, names: &[String]) -> Result<()> {
    let typed = ask(CONSENT).await.unwrap_or_default();
    ensure!(verdict(&typed) == Verdict::Approve, "that was not a yes, so nothing was run.");

    let (flags, limit) = (&args.flags, args.command_limit());
    let (model, mut rows) = (flags.model(None)?, Vec::new());
    for task in TASKS.iter().filter(|it| names.is_empty() || names.contains(&it.name.into())) {
        note!("\nTask {}: {}", task.name, task.request);
        let project = set_up(task)?;
        let folder = Folder::open(&project)?;
        let tools = crate::tools(&folder, limit).with_approver(edits_and_tests);
        let run = crate::agent(model.clone(), &folder, tools, flags)?.run(task.request).await?;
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
    let project = set_up(task)?;
    for file in folder.files("src").into_iter().flat_map(|listing| listing.files) {
        let copy = project.path().join(file.to_string());
        fs::create_dir_all(copy.with_file_name(""))?;
        fs::write(copy, folder.read(&file.to_string()).unwrap_or_default())?;
    }
    let fresh = Folder::open(&project)?;
    let cargo = fresh.run("cargo --version", limit).await?;
    ensure!(cargo.exit_code == Some(0), "grading needs cargo on the PATH: {}", cargo.output.trim());

    let ran = fresh.run(TESTS, limit).await?;
    // Code that exits with 0 in the middle of a test has not passed it.
    let all_passed = format!("ok. {} passed", task.tests.matches("#[test]").count());
    Ok(ran.exit_code == Some(0) && ran.output.contains(&all_passed))
}

/// A new copy of the task's project, which lasts until it is dropped.
pub fn set_up(task: &Task) -> Result<TempDir> {
    let project = TempDir::new().context("cannot make a temporary folder")?;
    task.write_to(project.path()).context("cannot write the sample project")?;
    Ok(project)
}
