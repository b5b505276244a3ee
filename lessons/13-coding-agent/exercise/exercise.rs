//! Exercise 13: write `rename`, an edit that replaces a name only where it is a whole word.
//!
//! `edit_file` with `all` would turn `subtotal` into `subsum` as it renames `total`. Your tool must
//! not. Write its first half, which works out a `Change` and touches nothing. You need:
//!
//! ```text
//! folder.after(changes)     a plan: the folder as it will be once those changes are made
//! plan.text(&path)          the text that the file will have, or why the model may not use it
//! plan.write(&path, &text)  the Change that gives the file this text
//! ```
//!
//! 1. Replace `old` wherever it is a whole word, and nowhere else. Both names are plain text.
//! 2. If the word is not there, or is empty, return an error that names the word and the file.
//! 3. Two renames in one reply both take effect: the second builds on the first.
//! 4. Nothing changes unless the person approves, and nothing outside the folder is reached.
//!
//! Check your work with `cargo xtask check 13`. If you are stuck, `cargo xtask hint 13`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_folder::{Change, Folder};
use agent_loop::Planned;
use agent_tools::tool;
use anyhow::{Result, ensure};
use regex::{NoExpand, Regex};

/// Rename something throughout one file. Only whole words are replaced.
#[tool(action = make, in_order)]
fn rename(
    #[state] folder: &Folder,
    #[context] planned: &Planned,
    /// The file.
    path: String,
    /// The name as it is.
    old: String,
    /// The new name.
    new: String,
) -> Result<Change> {
    todo!("work out the file's new text, and return the Change")
}

fn make(folder: &Folder, _: &Planned, change: Change) -> Result<String> {
    Ok(folder.apply(&change)?)
}

mod checks;
