//! Lesson 4: an agent is a model, some tools and a loop.

// langchain-rust takes minutes to compile, so xtask leaves it out until a run asks for it.
#[cfg_attr(not(feature = "langchain"), path = "without_langchain.rs")]
mod on_langchain;

use std::{path::PathBuf, process::ExitCode};

use agent_loop::ToolChoice;
use agent_tools::{Notes, search_notes};
use fixtures::RESEARCH_SCRIPT;
use lesson::{ModelFlags, ToolFlags, say};

const INSTRUCTIONS: &str = "You are a research analyst. Search the notes before you answer, \
    base every claim on them, and answer in three sentences at most. \
    Include the numbers and percentages from the notes.";

/// Ask a research agent about some market notes. With no question, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Your own question, which needs --local or --live
    #[arg(value_parser = lesson::not_blank)]
    question: Option<String>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    notes: Option<PathBuf>,
    /// Run the same agent on langchain-rust's executor
    #[arg(long, conflicts_with = "json")]
    #[arg(conflicts_with_all = ["max_steps", "max_tokens", "max_seconds"])]
    langchain: bool,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: ModelFlags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let notes = match args.notes {
        Some(path) => Notes::load(path)?,
        None => Notes::parse(fixtures::NOTES)?,
    };
    // A small model rewords a topic less often if it has read the list twice.
    let topics: Vec<_> = notes.topics().take(50).map(|topic| format!("\"{topic}\"")).collect();
    let instructions = format!("{INSTRUCTIONS} The topics are {}.", topics.join(", "));
    let tool = search_notes(notes);
    if args.tools.given() {
        return args.tools.run([tool]).await;
    }

    let flags = args.model;
    let http = flags.service.http(RESEARCH_SCRIPT)?;
    let question = flags.service.question(args.question, RESEARCH_SCRIPT)?;
    let print = |answer: &str, searches: usize| {
        say!("Question: {question}\n");
        lesson::model_says(answer);
        say!("\nSearches: {searches}");
    };

    if args.langchain {
        let (model, max_calls) = (flags.model(&http)?, flags.budget().tool_calls);
        let (answer, searches) = on_langchain::research(model, tool, max_calls, &question).await?;
        http.finish()?;
        print(&answer, searches);
        return Ok(());
    }

    let agent = flags.agent(&http, &instructions, [tool])?;
    // Told to search first, a model may still answer from memory. This leaves it no choice.
    let agent = agent.with_tool_choice(ToolChoice::Required);
    let run = agent.run(&question).await?;
    flags.report(&http, &run, None, |answer| print(answer, run.calls_to("search_notes")))
}

fn main() -> ExitCode {
    lesson::main(run)
}
