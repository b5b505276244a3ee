//! The prompt: read a line, take a turn, save, and go round again.

use std::io::{IsTerminal, stdin};

use agent_cli::note;
use anyhow::{Context, Result, ensure};
use rustyline::{Config, DefaultEditor, error::ReadlineError};

use crate::chat::Chat;

pub async fn converse(chat: &mut Chat) -> Result<()> {
    match (&chat.file, crate::show::count(&chat.run.messages)) {
        (None, _) => note!("This conversation is not saved. To keep one, add --conversation FILE."),
        (Some(file), 1) => note!("Saving to {}.", file.display()),
        (Some(file), count) => note!("Picked up {count} messages from {}.", file.display()),
    }
    note!("Ctrl-C stops a reply. Ctrl-D leaves.");
    let mut editor = DefaultEditor::with_config(Config::builder().auto_add_history(true).build())?;

    let mut failures = 0;
    while let Some(line) = next_line(&mut editor)? {
        let outcome = chat.say(&line).await;
        chat.save()?;
        // A turn that fails is no reason to end the conversation.
        if let Err(error) = outcome.and_then(|()| agent_cli::check_turn(&chat.run)) {
            agent_cli::print_failure(&error);
            failures += 1;
        }
    }
    // At a terminal, the person has seen the failures. A program that pipes lines in sees only the
    // exit code.
    ensure!(failures == 0 || stdin().is_terminal(), "{failures} of the turns failed.");
    Ok(())
}

/// The next line that says something, or `None` at the end of the input.
fn next_line(editor: &mut DefaultEditor) -> Result<Option<String>> {
    let prompt = if stdin().is_terminal() { "> " } else { "" };
    while !agent_cli::output_is_closed() {
        match tokio::task::block_in_place(|| editor.readline(prompt)) {
            Ok(line) if line.trim().is_empty() => {}
            Err(ReadlineError::Interrupted) => note!("Ctrl-D leaves."),
            Err(ReadlineError::Eof) => break,
            line => return line.map(Some).context("cannot read the next message as UTF-8 text"),
        }
    }
    Ok(None)
}
