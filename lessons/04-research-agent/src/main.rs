//! Lesson 4: an agent is a model, some tools and a loop.

mod by_hand;
mod on_langchain;
mod stand_in;

use std::{path::PathBuf, process::ExitCode};

use agent_cli::{Flags, ToolFlags, model_says, say};
use agent_loop::{Agent, Model, ToolChoice};
use agent_tools::{Notes, search_notes};
use fixtures::RESEARCH_SCRIPT;
use serde_json::json;

const INSTRUCTIONS: &str = "You are a research analyst. Search the notes before you answer, \
    base every claim on them, and answer in three sentences at most. \
    Include the numbers and percentages from the notes.";

fn analyst(model: Model, notes: Notes) -> Agent {
    // The topics are in the tool's description too. A small model that reads them twice is more
    // likely to spell one exactly.
    let topics: Vec<_> = notes.topics().take(50).map(|topic| format!("\"{topic}\"")).collect();
    let instructions = format!("{INSTRUCTIONS} The topics are {}.", topics.join(", "));
    // This asks the server to make the first step a call. Some servers ignore it.
    Agent::new(model, instructions, [search_notes(notes)]).with_tool_choice(ToolChoice::Required)
}

/// Ask a research agent about some market notes. With no question, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Your own question, which needs --play, --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    question: Option<String>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    notes: Option<PathBuf>,
    /// Run src/by_hand.rs, on a stand-in server or, with --live, on --base-url and --model
    #[arg(long, conflicts_with_all = ["json", "langchain", "notes", "local", "play", "price", "replay", "record"])]
    by_hand: bool,
    /// Give the same tool and instructions to langchain-rust's executor
    #[arg(long, conflicts_with_all = ["json", "max_steps", "max_tokens", "max_seconds", "price"])]
    langchain: bool,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    flags: Flags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = &args.flags;
    let notes = args.notes.map_or(Notes::parse(fixtures::NOTES), Notes::load)?;
    if args.tools.given() {
        return args.tools.run([search_notes(notes)]).await;
    } else if args.by_hand {
        return stand_in::run_by_hand(flags, args.question).await;
    }

    let question = flags.question(args.question, RESEARCH_SCRIPT)?;
    let model = flags.model(RESEARCH_SCRIPT)?;
    if args.langchain {
        let (answer, searches) =
            on_langchain::research(model, search_notes(notes), flags, &question).await?;
        flags.finish()?;
        print(&question, &answer, searches, searches > 0);
        return Ok(());
    }

    let agent = flags.apply(analyst(model, notes.clone()));
    let run = agent.run(&question).await?;
    let read_a_note = run.tool_calls.iter().any(|called| notes.any_in(&called.text()));
    flags.report_with(&run, json!({"read_a_note": read_a_note}), |answer| {
        print(&question, answer, run.calls_to("search_notes"), read_a_note)
    })
}

fn print(question: &str, answer: &str, searches: usize, read_a_note: bool) {
    say!("Question: {question}\n");
    if !read_a_note {
        say!("The model read no note, so this answer rests on none of them.\n");
    }
    model_says(answer);
    say!("\nSearches: {searches}");
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
