//! The tool that runs a command.

use std::time::Duration;

use agent_folder::Folder;
use agent_tools::tool;
use anyhow::{Result, ensure};

/// Run a shell command in the folder.
#[tool(action, in_order, preview = warn)]
pub async fn run_command(
    #[state] folder: &Folder,
    #[state] limit: &Duration,
    /// The command.
    command: String,
) -> Result<String> {
    let ran = folder.run(&command, *limit).await?;
    // A failing test is not a tool error. The command ran, and the model needs its output.
    Ok(format!("{}\n{}", ran.ending, ran.output))
}

async fn warn(_: &Folder, _: &Duration, command: String) -> Result<String> {
    ensure!(!command.trim().is_empty(), "the command is empty.");
    let lines: String = command.lines().map(|line| format!("$ {line}\n")).collect();
    Ok(lines + "This is not sandboxed: it can do whatever you can.")
}
