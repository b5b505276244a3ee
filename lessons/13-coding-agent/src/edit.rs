//! The two tools that change a file. Each works out one [`Change`], to show it and to make it.

use agent_tools::tool;
use anyhow::{Context, Result, ensure};

use super::{
    change::Change,
    folder::{Folder, plain},
};

pub fn is_edit(tool: &str) -> bool {
    matches!(tool, "edit_file" | "write_file")
}

/// Replace text in a file.
#[tool(action, preview = edit_diff)]
pub fn edit_file(
    #[state] folder: &Folder,
    /// The file.
    path: String,
    /// Exact text that occurs once, without line numbers.
    old: String,
    /// What replaces it.
    new: String,
) -> Result<String> {
    replacement(folder, &path, &old, &new)?.save()
}

fn edit_diff(folder: &Folder, path: String, old: String, new: String) -> Result<String> {
    Ok(replacement(folder, &path, &old, &new)?.diff())
}

fn replacement<'a>(folder: &'a Folder, path: &str, old: &str, new: &str) -> Result<Change<'a>> {
    let (old, new) = (plain(old), plain(new));
    Change::new(folder, path, |text| {
        let text = text.with_context(|| format!("there is no file {path:?}. Use list_files."))?;
        ensure!(!old.is_empty(), "`old` is empty. Give the text to replace, or use write_file.");
        let at = text.find(&old).with_context(|| {
            format!("`old` is not in {path}. Copy it exactly, without the line numbers.")
        })?;
        let is_alone = text.rfind(&old) == Some(at);
        ensure!(is_alone, "`old` is in {path} more than once. Include the lines around it.");
        Ok(text.replacen(&old, &new, 1))
    })
}

/// Create a file, or replace all of one.
#[tool(action, preview = write_diff)]
pub fn write_file(
    #[state] folder: &Folder,
    /// The file.
    path: String,
    /// All of its text.
    text: String,
) -> Result<String> {
    Change::new(folder, &path, |_| Ok(plain(&text)))?.save()
}

fn write_diff(folder: &Folder, path: String, text: String) -> Result<String> {
    Ok(Change::new(folder, &path, |_| Ok(plain(&text)))?.diff())
}
