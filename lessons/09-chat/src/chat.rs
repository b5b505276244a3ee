//! The agent, and one conversation with it.

use std::path::PathBuf;

use agent_loop::{Agent, Message, Model, Run, Toolbox, keep_within};
use agent_tools::Image;
use anyhow::Result;

use crate::memory::Memory;

const INSTRUCTIONS: &str = "You help the owner of a bike shop. Search the notes for questions \
    about the market. When asked to remember something, call remember. Answer briefly.";

/// An agent that is sent its memory, and as much of the conversation as fits in `tokens`.
pub fn agent(model: Model, tools: Toolbox, memory: Memory, tokens: u64) -> Agent {
    let view = move |run: &Run| {
        let known = memory.as_text();
        // The memory takes its room first, at four bytes a token.
        let mut messages = keep_within(tokens.saturating_sub(known.len() as u64 / 4))(run);
        if let Some(Message::System(instructions)) = messages.first_mut() {
            instructions.push_str(&known);
        }
        messages
    };
    Agent::new(model.with_streaming(), INSTRUCTIONS, tools).with_view(view)
}

pub struct Chat {
    agent: Agent,
    pub run: Run,
    pub file: Option<PathBuf>,
    /// Pictures to send with the next message.
    pub images: Vec<Image>,
}

impl Chat {
    /// Picks up the conversation in `file`, or starts one.
    pub fn open(agent: Agent, file: Option<PathBuf>) -> Result<Self> {
        let run = match &file {
            Some(file) if file.metadata().is_ok_and(|it| it.len() > 0) => Run::load(file)?,
            _ => agent.start(),
        };
        let mut chat = Self { agent, run, file, images: Vec::new() };
        // Now, so that a bad path is found before anything has been said.
        chat.save()?;
        Ok(chat)
    }

    /// One turn. Ctrl-C drops the future, which stops the reply and leaves the run whole.
    pub async fn say(&mut self, text: &str) -> Result<()> {
        let images = std::mem::take(&mut self.images);
        let turn = self.agent.say_with_images(&mut self.run, text, &images);
        Ok(lesson::unless_ctrl_c(turn).await??)
    }

    pub fn save(&mut self) -> Result<()> {
        if let Some(file) = &self.file {
            self.run.save(file)?;
        }
        Ok(())
    }
}
