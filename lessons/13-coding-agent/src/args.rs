//! The command line.

use std::{path::PathBuf, time::Duration};

use agent_cli::{Flags, ToolFlags, usage};
use anyhow::Result;
use fixtures::coding::TASKS;

/// Work on the files in a folder. With no task and no flag for a model, runs the demonstration.
#[derive(clap::Parser)]
#[command(mut_arg("max_steps", |flag| flag.default_value("40")))]
#[command(mut_arg("max_tool_calls", |flag| flag.default_value("80")))]
#[command(mut_arg("max_tokens", |flag| flag.default_value("400000")))]
#[command(mut_arg("max_seconds", |flag| flag.default_value("1800").help("The most seconds")))]
pub struct Args {
    /// Your own task, which needs --play, --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    pub task: Option<String>,
    /// The folder to work in [default: a temporary copy of a sample project]
    #[arg(long, value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Put back what the last task changed in --folder. A second --undo brings the work back
    #[arg(long, requires = "folder", conflicts_with_all = ["task", "tools", "call"])]
    pub undo: bool,
    /// How long one command may run
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    command_timeout: u64,
    /// Give the model the five graded tasks, or only those named
    #[arg(long, value_name = "NAME", num_args = 0.., value_parser = TASKS.map(|task| task.name))]
    #[arg(conflicts_with_all = ["task", "folder", "tools", "call"])]
    pub test_set: Option<Vec<String>>,
    #[command(flatten)]
    pub tools: ToolFlags,
    #[command(flatten)]
    pub flags: Flags,
}

impl Args {
    pub fn command_limit(&self) -> Duration {
        Duration::from_secs(self.command_timeout)
    }

    /// The script knows one task in the sample project, and nothing else.
    pub fn check(&self) -> Result<()> {
        let works_in_folder = self.folder.is_some() && !self.undo && !self.tools.given();
        if self.flags.is_built_in() && (works_in_folder || self.test_set.is_some()) {
            let flag = if works_in_folder { "--folder" } else { "--test-set" };
            return Err(usage(format!(
                "{flag} needs a real model. Add --local, --live or --play."
            )));
        }
        if works_in_folder && self.task.is_none() {
            return Err(usage("say what to do in that folder: give a task in quotes."));
        }
        Ok(())
    }
}
