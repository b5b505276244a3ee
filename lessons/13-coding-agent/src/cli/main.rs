//! Lesson 13's command line: the course's flags, around the program in the folder above.

mod args;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod show;
mod tasks;
mod test_set;
mod work;

use std::{future::ready, process::ExitCode, time::Duration};

use agent_cli::{note, say, unless_ctrl_c};
use anyhow::{Context, Result};
use args::Args;
use program::{folder::Folder, permissions::Permissions, shell};

async fn run(args: Args) -> Result<()> {
    let (flags, limit) = (&args.model, Duration::from_secs(args.command_timeout));
    if let Some(names) = &args.test_set {
        return unless_ctrl_c(test_set::run(flags, names, limit)).await?;
    }
    args.check_folder()?;

    let sample;
    let folder = match &args.folder {
        Some(path) => Folder::open(path).context("cannot use --folder")?,
        None => {
            sample = tasks::ALL[0].set_up()?;
            note!("The folder is a temporary copy of a sample project.");
            Folder::open(&sample)?
        }
    };
    let (tools, permissions) = (program::tools(&folder, limit), Permissions::default());
    let print: show::Print = if args.is_demonstration() && !flags.json {
        |text| say!("{text}")
    } else {
        |text| note!("{text}")
    };
    let tools = if args.is_demonstration() {
        note!("The person's answers are scripted. The edits and the commands are real.");
        tools.with_async_approver(move |proposal| {
            ready(show::ask_script(&permissions, &proposal, print))
        })
    } else {
        tools.with_async_approver(move |proposal| show::ask_person(permissions.clone(), proposal))
    };
    if args.tools.given() {
        return unless_ctrl_c(args.tools.run(tools)).await?;
    }
    let task = flags.question(args.task, fixtures::CODING_SCRIPT)?;
    work::run(flags, &folder, tools, &task, print).await
}

fn main() -> ExitCode {
    agent_cli::main(async |args| {
        let outcome = run(args).await;
        shell::wait_for_all().await;
        outcome
    })
}
