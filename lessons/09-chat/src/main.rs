//! Lesson 9: a conversation that is streamed, saved and trimmed, and a memory that outlasts it.

mod args;
mod memory;
mod memory_file;
mod prompt;
mod script;
mod servers;
mod show;

use std::{path::Path, process::ExitCode};

use agent_cli::{check_turn, demonstrate, note, print_failure, unless_ctrl_c};
use agent_loop::{Agent, Folder, Message, Run, Runs, Stop, Summarise, Toolbox, keep_within};
use agent_tools::{Image, Notes, search_notes};
use anyhow::{Context, Result, ensure};
use args::Args;
use memory::Memory;
use prompt::Prompt;

const INSTRUCTIONS: &str = "You help the owner of a bike shop. Search the notes for questions \
    about the market. When asked to remember something, call remember. Answer briefly.";

async fn run(args: Args) -> Result<()> {
    if args.is_demonstration()? {
        return demonstrate(script::DEMONSTRATION);
    }
    let notes = args.notes.as_ref().map_or(Notes::parse(fixtures::NOTES), Notes::load)?;
    let images = args.image.iter().map(Image::load).collect::<Result<Vec<_>, _>>()?;
    let memory = Memory::open(args.memory.clone())?;
    let tools = [search_notes(notes)].into_iter().chain(memory.tools()).collect();
    let tools = servers::add_their_tools(tools, &args).await?;
    if args.tools.given() {
        return args.tools.run(tools).await;
    }

    let agent = agent(&args, tools, memory)?;
    let mut run = match &args.conversation {
        Some(file) => open(&agent, file).await?,
        None => agent.start(),
    };
    let Some(message) = &args.message else { return chat(&agent, &mut run, images).await };
    let outcome = unless_ctrl_c(agent.say_with_images(&mut run, message, &images)).await;
    // A turn that Ctrl-C has dropped saves itself in the background. Do not exit before that.
    run.checkpoint().await?;
    outcome??;
    // The answer was shown while it was streamed.
    args.flags.report(&run, |_| {})
}

fn agent(args: &Args, tools: Toolbox, memory: Memory) -> Result<Agent> {
    let model = script::or_chosen_model(&args.flags)?.with_streaming();
    let agent = Agent::new(model, INSTRUCTIONS, tools)
        .with_budget(args.flags.budget())
        .with_observer(show::observer(&args.flags));

    let tokens = args.context_tokens();
    Ok(match args.summarise {
        false => agent.with_view(view(memory, tokens)),
        true => agent.with_view(view(memory, u64::MAX)).with_hook(Summarise::within(tokens)),
    })
}

/// What the model is sent: its memory, and as much of the conversation as fits in `tokens`.
fn view(memory: Memory, tokens: u64) -> impl Fn(&Run) -> Vec<Message> {
    move |run| {
        let facts = memory.as_text();
        // The facts take room too, at about four bytes a token.
        let mut messages = keep_within(tokens.saturating_sub(facts.len() as u64 / 4))(run);
        if let Some(Message::System(instructions)) = messages.first_mut() {
            instructions.push_str(&facts);
        }
        messages
    }
}

/// The conversation in `file`, or a new one. From here on it saves itself there at every step.
async fn open(agent: &Agent, file: &Path) -> Result<Run> {
    let (folder, name) = (std::path::absolute(file)?.with_file_name(""), file.file_name());
    ensure!(folder.is_dir(), "the folder of {} does not exist. Make it first.", file.display());
    let name =
        name.and_then(|name| name.to_str()).context("--conversation needs a file's name.")?;

    let run = Runs::new(Folder::new(folder)).open(agent, name).await?;
    note!("Messages in {name} so far: {}.", show::count(&run.messages) - 1);
    Ok(run)
}

async fn chat(agent: &Agent, run: &mut Run, mut images: Vec<Image>) -> Result<()> {
    let (mut prompt, mut failures) = (Prompt::new()?, 0);
    while let Some(line) = prompt.next_line()? {
        let outcome = take_turn(agent, run, &line, &std::mem::take(&mut images)).await;
        // A turn that fails is no reason to end the conversation, unless it cannot be saved.
        run.checkpoint().await?;
        if let Err(error) = outcome {
            print_failure(&error);
            failures += 1;
        }
    }
    // A person has seen the failures. A program that pipes lines in sees only the exit code.
    ensure!(failures == 0 || prompt.is_terminal, "{failures} of the turns failed.");
    Ok(())
}

async fn take_turn(agent: &Agent, run: &mut Run, text: &str, images: &[Image]) -> Result<()> {
    unless_ctrl_c(agent.say_with_images(run, text, images)).await??;
    ensure!(run.stop != Stop::CutOff, "the reply was cut off. Say \"continue\" for the rest.");
    check_turn(run)
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
