//! Lesson 4's command line: the course's flags, around the programs in the folder above.

#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../by_hand.rs"]
mod by_hand;
// langchain-rust takes minutes to compile, so xtask leaves it out until a run asks for it.
#[cfg_attr(not(feature = "langchain"), path = "without_langchain.rs")]
mod on_langchain;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod stand_in;

use std::{path::PathBuf, process::ExitCode};

use agent_cli::{Flags, ToolFlags, note, say, usage};
use agent_tools::{Notes, search_notes};
use anyhow::anyhow;
use fixtures::RESEARCH_SCRIPT;

/// Ask a research agent about some market notes. With no question, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Your own question, which needs --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    question: Option<String>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    notes: Option<PathBuf>,
    /// Run src/by_hand.rs, on a stand-in server or, with --live, on --base-url and --model
    #[arg(long, conflicts_with_all = ["json", "langchain", "notes", "local", "replay", "record"])]
    by_hand: bool,
    /// Give the same tool and instructions to langchain-rust's executor
    #[arg(long, conflicts_with = "json")]
    #[arg(conflicts_with_all = ["max_steps", "max_tokens", "max_seconds"])]
    langchain: bool,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: Flags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let notes = match args.notes {
        Some(path) => Notes::load(path)?,
        None => Notes::parse(fixtures::NOTES)?,
    };
    if args.tools.given() {
        return args.tools.run([search_notes(notes)]).await;
    } else if args.by_hand {
        return run_by_hand(&args.model, args.question).await;
    }

    let flags = args.model;
    let question = flags.question(args.question, RESEARCH_SCRIPT)?;
    let print = |answer: &str, searches: usize| {
        say!("Question: {question}\n");
        agent_cli::model_says(answer);
        say!("\nSearches: {searches}");
    };

    if args.langchain {
        let (model, max_calls) = (flags.model(RESEARCH_SCRIPT)?, flags.budget().tool_calls);
        let tool = search_notes(notes);
        let (answer, searches) = on_langchain::research(model, tool, max_calls, &question).await?;
        flags.finish()?;
        print(&answer, searches);
        return Ok(());
    }

    let agent = flags.apply(program::agent(flags.model(RESEARCH_SCRIPT)?, notes));
    let run = agent.run(&question).await?;
    flags.report(&run, |answer| print(answer, run.calls_to("search_notes")))
}

async fn run_by_hand(flags: &Flags, question: Option<String>) -> anyhow::Result<()> {
    let (url, model) = match (flags.live, &flags.base_url, &flags.model, &question) {
        (true, Some(url), Some(model), _) => (url.clone(), model.as_str()),
        (false, None, None, None) => {
            note!("A few rules on a local server stand in for the model.");
            (stand_in::start()?, "stand-in")
        }
        _ => return Err(usage("for a real model, give --live, --base-url and --model together.")),
    };
    let answer = by_hand::ask(&url, model, question.as_deref().unwrap_or(stand_in::QUESTION)).await;
    agent_cli::model_says(&answer.map_err(|error| anyhow!(error))?);
    Ok(())
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
