//! The tool that runs a command.

use std::time::Duration;

use agent_tools::{Output, tool};
use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{folder::Folder, shell};

/// Run a shell command in the folder.
#[tool(action, preview = warn)]
pub async fn run_command(
    #[state] folder: &Folder,
    #[state] limit: &Duration,
    /// The command.
    command: String,
) -> Result<Output> {
    let ran = shell::run(&command, folder.root(), *limit).await.context("it could not be run")?;
    // A failing test is not a tool error. The command ran, and the model needs its output.
    let mut output = Output::from(format!("{}\n{}", ran.ending, ran.output));
    output.data = Some(json!({"exit_code": ran.exit_code}));
    Ok(output)
}

async fn warn(_: &Folder, _: &Duration, command: String) -> Result<String> {
    ensure!(!command.trim().is_empty(), "the command is empty.");
    let lines: String = command.lines().map(|line| format!("$ {line}\n")).collect();
    Ok(lines + "This is not sandboxed: it can do whatever you can.")
}
