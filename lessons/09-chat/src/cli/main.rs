//! Lesson 9's command line: the course's flags, around the program in the folder above.

mod chat;
mod demonstration;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod prompt;
mod script;
mod show;
mod tools;

use std::{path::PathBuf, process::ExitCode};

use agent_cli::{Flags, ToolFlags, usage};
use agent_tools::{Image, Notes};

use crate::{chat::Chat, program::memory::Memory};

const CONTEXT_TOKENS: u64 = 4_000;

/// Chat with an agent. With --local or --live it prompts. With neither, runs the demonstration.
#[derive(clap::Parser)]
struct Args {
    /// Say one thing and exit, which needs --local or --live
    #[arg(value_parser = agent_cli::not_blank)]
    message: Option<String>,
    /// Show the model this picture with the first message. Repeat it for more
    #[arg(long, value_name = "FILE")]
    image: Vec<PathBuf>,
    /// Save the conversation here, and pick it up if it is there
    #[arg(long, value_name = "FILE")]
    conversation: Option<PathBuf>,
    /// Send about this many tokens of messages at most [default: 4000, or 300 in the demonstration]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    context_tokens: Option<u64>,
    /// Have the model summarise old turns, which are otherwise dropped
    #[arg(long)]
    summarise: bool,
    /// Keep what the model remembers here, for later conversations
    #[arg(long, value_name = "FILE")]
    memory: Option<PathBuf>,
    /// Your own notes: a CSV with the columns topic,note
    #[arg(long, value_name = "FILE")]
    notes: Option<PathBuf>,
    /// Start this MCP server and add its tools. You approve each call. Repeat it for more servers
    #[arg(long, value_name = "COMMAND")]
    mcp: Vec<String>,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    model: Flags,
}

async fn run(args: Args) -> anyhow::Result<()> {
    let flags = args.model;
    let notes = args.notes.map_or(Notes::parse(fixtures::NOTES), Notes::load)?;
    let images = args.image.iter().map(Image::load).collect::<Result<Vec<_>, _>>()?;
    let make_agent = if args.summarise { program::summarising_agent } else { program::agent };
    if args.message.is_none() && !args.tools.given() {
        if flags.json {
            return Err(usage("--json prints one turn. Give a MESSAGE with it."));
        } else if flags.is_built_in() {
            let has_files = args.conversation.is_some() || args.memory.is_some();
            if has_files || !args.mcp.is_empty() || !images.is_empty() {
                return Err(usage("the demonstration has its own files. Add --local or --live."));
            }
            return demonstration::run(&flags, make_agent, notes, args.context_tokens).await;
        }
    }

    let memory = Memory::open(args.memory)?;
    let toolbox = tools::toolbox(notes, &memory, &args.mcp).await?;
    if args.tools.given() {
        return args.tools.run(toolbox).await;
    }

    let tokens = args.context_tokens.unwrap_or(CONTEXT_TOKENS);
    let agent = make_agent(flags.model(None)?, toolbox, memory, tokens)
        .with_budget(flags.budget())
        .with_observer(show::observer(&flags, agent_cli::print_note));
    let mut chat = Chat::open(agent, args.conversation)?;
    chat.images = images;

    let Some(message) = args.message else { return prompt::converse(&mut chat).await };
    let outcome = chat.say(&message).await;
    chat.save()?;
    outcome?;
    // The answer has been shown already, while it was streamed.
    flags.report(&chat.run, |_| {})
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
