//! Reads the user's messages, from a terminal or a pipe.

use std::io::{IsTerminal, stdin};

use agent_cli::{note, output_is_closed};
use anyhow::{Context, Result};
use rustyline::{Config, DefaultEditor, error::ReadlineError};

pub struct Prompt {
    editor: DefaultEditor,
    pub is_terminal: bool,
}

impl Prompt {
    pub fn new() -> Result<Self> {
        let is_terminal = stdin().is_terminal();
        if is_terminal {
            note!("Ctrl-C stops a reply. Ctrl-D leaves. Only a --conversation FILE is saved.");
        }
        let editor = DefaultEditor::with_config(Config::builder().auto_add_history(true).build())?;
        Ok(Self { editor, is_terminal })
    }

    /// The next line that says something, or `None` at the end of the input.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        let prompt = if self.is_terminal { "> " } else { "" };
        while !output_is_closed() {
            match tokio::task::block_in_place(|| self.editor.readline(prompt)) {
                Ok(line) if line.trim().is_empty() => {}
                Err(ReadlineError::Interrupted) => note!("Ctrl-D leaves."),
                Err(ReadlineError::Eof) => break,
                line => {
                    let line = line.context("cannot read the next message as UTF-8 text")?;
                    if !self.is_terminal {
                        note!("> {line}");
                    }
                    return Ok(Some(line));
                }
            }
        }
        Ok(None)
    }
}
