//! One solution to lesson 13's exercise.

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
    let plan = folder.after(planned.terms());
    let text = plan.text(&path)?;
    let word = Regex::new(&format!(r"\b{}\b", regex::escape(&old)))?;
    ensure!(!old.is_empty() && word.is_match(&text), "the word {old:?} is not in {path}.");
    Ok(plan.write(&path, &word.replace_all(&text, NoExpand(&new)))?)
}

fn make(folder: &Folder, _: &Planned, change: Change) -> Result<String> {
    Ok(folder.apply(&change)?)
}

mod checks;
