//! One conversation with the agent.

use std::path::PathBuf;

use agent_loop::{Agent, Run};
use agent_tools::Image;
use anyhow::Result;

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
        // Save now, so that a bad path is found before anything has been said.
        chat.save()?;
        Ok(chat)
    }

    /// One turn. Ctrl-C drops the future, which stops the reply and leaves the run valid.
    pub async fn say(&mut self, text: &str) -> Result<()> {
        let images = std::mem::take(&mut self.images);
        let turn = self.agent.say_with_images(&mut self.run, text, &images);
        Ok(agent_cli::unless_ctrl_c(turn).await??)
    }

    pub fn save(&mut self) -> Result<()> {
        if let Some(file) = &self.file {
            self.run.save(file)?;
        }
        Ok(())
    }
}
