//! Lesson 9: a conversation that is streamed, saved and trimmed, and a memory that outlasts it.

pub mod memory;
mod memory_file;

use std::io::{Write, stdin, stdout};

use agent_loop::{
    Agent, Event, Folder, Message, Model, Provider, Run, Runs, Summarise, Toolbox, keep_within,
};
use agent_tools::{Notes, Tool, http::Http, printable, search_notes};
use memory::Memory;

const INSTRUCTIONS: &str = "You help the owner of a bike shop. Search the notes for questions \
    about the market. When asked to remember something, call remember. Answer briefly.";

const NOTES: &str = "topic,note\ngravel bikes,They are the fastest-growing category in Europe.";

pub fn tools(notes: Notes, memory: &Memory) -> Vec<Tool> {
    [search_notes(notes)].into_iter().chain(memory.tools()).collect()
}

/// An agent that is sent its memory, and as much of the conversation as fits in `tokens`.
pub fn agent(model: Model, tools: Toolbox, memory: Memory, tokens: u64) -> Agent {
    let view = move |run: &Run| {
        let known = memory.as_text();
        // Subtract the memory's size from the limit, at about four bytes a token.
        let mut messages = keep_within(tokens.saturating_sub(known.len() as u64 / 4))(run);
        if let Some(Message::System(instructions)) = messages.first_mut() {
            instructions.push_str(&known);
        }
        messages
    };
    Agent::new(model.with_streaming(), INSTRUCTIONS, tools).with_view(view)
}

/// The same agent, which summarises old turns where the other would drop them.
pub fn summarising_agent(model: Model, tools: Toolbox, memory: Memory, tokens: u64) -> Agent {
    agent(model, tools, memory, u64::MAX).with_hook(Summarise::within(tokens))
}

/// The observer: the agent calls it with each thing that happens.
fn show(event: Event<'_>) {
    if let Event::Text(piece) = event {
        print!("{}", printable(piece));
        let _ = stdout().flush();
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let memory = Memory::open(Some("memory.json".into()))?;
    let tools = tools(Notes::parse(NOTES)?, &memory);
    let model = Model::new(&Http::live(), Provider::from_env());
    let agent = agent(model, tools.into(), memory, 4_000).with_observer(show);

    std::fs::create_dir_all("runs")?;
    // Load the saved run, or start a new one. From here on it saves itself at every step.
    let mut run = Runs::new(Folder::new("runs")).open(&agent, "chat.json").await?;
    println!("Say something. Ctrl-D leaves.");
    for line in stdin().lines() {
        agent.say(&mut run, &line?).await?;

        println!();
        if run.answer().is_none() {
            println!("(No answer: {}.)", run.stop);
        }
        for action in run.calls_this_turn().iter().flat_map(|called| &called.action) {
            println!("({})", printable(&action.to_string()));
        }
    }
    Ok(())
}
