//! The command line.

use std::path::PathBuf;

use agent_cli::{Flags, ToolFlags, usage};
use anyhow::Result;

use crate::tasks;

/// Work on the files in a folder. With no flag for a model, runs the demonstration.
#[derive(clap::Parser)]
#[command(mut_arg("max_steps", |flag| flag.default_value("40")))]
#[command(mut_arg("max_tool_calls", |flag| flag.default_value("80")))]
#[command(mut_arg("max_tokens", |flag| flag.default_value("400000")))]
#[command(mut_arg("max_seconds", |flag| flag.default_value("1800").help("The most seconds")))]
pub struct Args {
    /// Your own task, which needs --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    pub task: Option<String>,
    /// The folder to work in [default: a temporary copy of a sample project]
    #[arg(long, value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// How long one command may run
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub command_timeout: u64,
    /// Give the model the five graded tasks, or only those named
    #[arg(long, value_name = "NAME", num_args = 0.., value_parser = tasks::ALL.map(|task| task.name))]
    #[arg(conflicts_with_all = ["task", "folder", "tools", "call"])]
    pub test_set: Option<Vec<String>>,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub model: Flags,
}

impl Args {
    pub fn is_demonstration(&self) -> bool {
        self.model.is_built_in() && !self.tools.given()
    }

    /// A folder of the user's needs a real model, and something to do there.
    pub fn check_folder(&self) -> Result<()> {
        match (&self.folder, &self.task) {
            (Some(_), _) if self.is_demonstration() => {
                Err(usage("--folder needs a real model. Add --local or --live."))
            }
            (Some(_), None) if !self.tools.given() => {
                Err(usage("say what to do in that folder: give a task in quotes."))
            }
            _ => Ok(()),
        }
    }
}
