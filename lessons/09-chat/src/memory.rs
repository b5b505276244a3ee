//! Facts that outlast trimming. The model writes them with a tool, and is always sent them.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use agent_tools::{Tool, tool};
use anyhow::{Result, ensure};

use crate::memory_file::{self, Facts};

/// Every request carries the whole memory, so it has to stay small.
const MAX_BYTES: usize = 8_000;

/// Save a fact about the user for later conversations. It replaces any fact on the same topic.
#[tool]
fn remember(
    #[state] memory: &Memory,
    /// What the fact is about, in a word or two.
    topic: String,
    /// The fact, in one short sentence.
    fact: String,
) -> Result<&'static str> {
    ensure!(!topic.trim().is_empty() && !fact.trim().is_empty(), "give a topic and a fact.");
    memory.change(|facts| {
        facts.insert(key(&topic), fact.trim().into());
        let bytes = serde_json::to_string(facts)?.len();
        ensure!(bytes <= MAX_BYTES, "the memory is full. Shorten the fact, or forget another.");
        Ok(())
    })?;
    Ok("Saved.")
}

/// Delete a saved fact, when the user asks you to forget it.
#[tool]
fn forget(
    #[state] memory: &Memory,
    /// The topic that it was saved under.
    topic: String,
) -> Result<String> {
    let mut reply = String::from("Forgotten.");
    memory.change(|facts| {
        if facts.remove(&topic).or_else(|| facts.remove(&key(&topic))).is_none() {
            reply = format!("Nothing is saved on that. The topics are {:?}.", facts.keys());
        }
        Ok(())
    })?;
    Ok(reply)
}

fn key(topic: &str) -> String {
    topic.trim().to_lowercase()
}

/// The remembered facts, which clones share. With no file, they last until the program ends.
#[derive(Clone)]
pub struct Memory {
    facts: Arc<Mutex<Facts>>,
    file: Option<PathBuf>,
}

impl Memory {
    pub fn open(file: Option<PathBuf>) -> Result<Self> {
        let facts = file.as_deref().map(memory_file::read).transpose()?.unwrap_or_default();
        Ok(Self { facts: Arc::new(Mutex::new(facts)), file })
    }

    /// The two tools. They need no approval, unless the caller makes them actions.
    pub fn tools(&self) -> [Tool; 2] {
        [remember(self.clone()), forget(self.clone())].map(Tool::with_effects)
    }

    /// The text to add to the instructions. The facts are JSON, so none can pass for a new
    /// instruction.
    pub fn as_text(&self) -> String {
        let facts = self.facts.lock().unwrap();
        if facts.is_empty() {
            return String::new();
        }
        format!("\n\nFacts that you saved about the user: {}", serde_json::json!(*facts))
    }

    /// If `edit` or the save fails, nothing changes.
    fn change(&self, edit: impl FnOnce(&mut Facts) -> Result<()>) -> Result<()> {
        let mut facts = self.facts.lock().unwrap();
        *facts = match &self.file {
            Some(file) => memory_file::change(file, edit)?,
            None => {
                let mut draft = facts.clone();
                edit(&mut draft).map(|()| draft)?
            }
        };
        Ok(())
    }
}
