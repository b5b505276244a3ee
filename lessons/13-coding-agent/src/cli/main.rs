//! Lesson 13's command line: the course's flags, around the program in the folder above.

#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod show;
mod tasks;
mod test_set;

use std::{future::ready, path::PathBuf, process::ExitCode, time::Duration};

use agent_loop::Toolbox;
use anyhow::{Context, Result};
use lesson::{ModelFlags, ToolFlags, heading, model_says, note, say, unless_ctrl_c, usage};
use program::{
    edit::is_edit, folder::Folder, guidance::Guidance, permissions::Permissions, shell,
    summary::summary,
};

/// Work on the files in a folder. With no flag for a model, runs the demonstration.
#[derive(clap::Parser)]
#[command(mut_arg("max_steps", |flag| flag.default_value("40")))]
#[command(mut_arg("max_tool_calls", |flag| flag.default_value("80")))]
#[command(mut_arg("max_tokens", |flag| flag.default_value("400000")))]
#[command(mut_arg("max_seconds", |flag| flag.default_value("1800").help("The most seconds")))]
struct Args {
    /// Your own task, which needs --local or --live
    #[arg(value_parser = lesson::not_blank)]
    task: Option<String>,
    /// The folder to work in [default: a temporary copy of a sample project]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// How long one command may run
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    command_timeout: u64,
    /// Give the model the five graded tasks, or only those named
    #[arg(long, value_name = "NAME", num_args = 0.., value_parser = tasks::ALL.map(|task| task.name))]
    #[arg(conflicts_with_all = ["task", "folder", "tools", "call"])]
    test_set: Option<Vec<String>>,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: ModelFlags,
}

async fn run(args: Args) -> Result<()> {
    let (flags, limit) = (&args.model, Duration::from_secs(args.command_timeout));
    if let Some(names) = &args.test_set {
        return unless_ctrl_c(test_set::run(flags, names, limit)).await?;
    }
    let is_demonstration = flags.service.is_built_in() && !args.tools.given();
    match (&args.folder, &args.task) {
        (Some(_), _) if is_demonstration => {
            return Err(usage("--folder needs a real model. Add --local or --live."));
        }
        (Some(_), None) if !args.tools.given() => {
            return Err(usage("say what to do in that folder: give a task in quotes."));
        }
        _ => {}
    }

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
    let print: show::Print = if is_demonstration && !flags.json {
        |text| say!("{text}")
    } else {
        |text| note!("{text}")
    };
    let tools = if is_demonstration {
        note!("The person's answers are scripted. The edits and the commands are real.");
        tools.with_async_approver(move |proposal| {
            let typed = if is_edit(&proposal.tool) { "all" } else { "yes" };
            ready(show::ask_script(&permissions, &proposal, typed, print))
        })
    } else {
        tools.with_async_approver(move |proposal| show::ask_person(permissions.clone(), proposal))
    };
    if args.tools.given() {
        return unless_ctrl_c(args.tools.run(tools)).await?;
    }
    let task = flags.service.question(args.task, fixtures::CODING_SCRIPT)?;
    work(flags, &folder, tools, &task, print).await
}

async fn work(
    flags: &ModelFlags,
    folder: &Folder,
    tools: Toolbox,
    task: &str,
    print: show::Print,
) -> Result<()> {
    let guidance = Guidance::read(folder);
    guidance.skipped.iter().for_each(|why| note!("Skipped {why}"));
    let http = flags.service.http(fixtures::CODING_SCRIPT)?;
    let agent = flags.apply(program::agent(flags.model(&http)?, &guidance, tools));
    let agent = agent.with_observer(show::observer(flags, print));

    print(&format!("Task: {task}\n"));
    let mut run = agent.start();
    let outcome = unless_ctrl_c(agent.say(&mut run, task)).await.and_then(|it| Ok(it?));
    if outcome.is_err() && run.actions().is_empty() {
        return outcome;
    }

    // Edits remain even if the turn has failed, so report them before the error.
    let reported = flags.report(&http, &run, None, |answer| {
        say!();
        heading("What the model says");
        model_says(answer);
    });
    if !flags.json {
        say!();
        heading("What was done");
        say!("{}", summary(&run));
    }
    outcome.and(reported)
}

fn main() -> ExitCode {
    lesson::main(async |args| {
        let outcome = run(args).await;
        shell::wait_for_all().await;
        outcome
    })
}
