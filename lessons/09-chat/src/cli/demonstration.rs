//! Three chats with a scripted model. Only files carry anything from one to the next.

use agent_cli::{Flags, heading, note, say};
use agent_loop::{Agent, Model, Toolbox};
use agent_tools::Notes;
use anyhow::Result;

use crate::{
    chat::Chat,
    program::memory::Memory,
    script::{self, ASK_NAME, GRAVEL, INTRODUCE, REMEMBER, TYRES, WAX},
    show, tools,
};

/// So small that a few turns fill it.
const CONTEXT_TOKENS: u64 = 300;

/// A heading, the conversation's file, and what the user says.
const CHATS: [(&str, &str, &[&str]); 3] = [
    ("Each turn sends more", "first.json", &[INTRODUCE, GRAVEL, ASK_NAME]),
    ("After a restart, old turns no longer fit", "first.json", &[TYRES, WAX, ASK_NAME, REMEMBER]),
    ("A new conversation, with the same memory", "second.json", &[ASK_NAME]),
];

pub async fn run(
    flags: &Flags,
    make_agent: fn(Model, Toolbox, Memory, u64) -> Agent,
    notes: Notes,
    tokens: Option<u64>,
) -> Result<()> {
    note!("The model's replies are scripted, not real. Add --local or --live for real ones.");
    let (folder, tokens) = (tempfile::tempdir()?, tokens.unwrap_or(CONTEXT_TOKENS));
    for (title, file, messages) in CHATS {
        let memory = Memory::open(Some(folder.path().join("memory.json")))?;
        let toolbox = tools::toolbox(notes.clone(), &memory, &[]).await?;
        let agent = make_agent(script::model(), toolbox, memory, tokens)
            .with_budget(flags.budget())
            .with_observer(show::observer(flags, agent_cli::print_result));
        let mut chat = Chat::open(agent, Some(folder.path().join(file)))?;

        heading(title);
        for message in messages {
            say!("> {message}");
            chat.say(message).await?;
            chat.save()?;
            agent_cli::check_turn(&chat.run)?;
        }
        say!();
    }
    Ok(())
}
