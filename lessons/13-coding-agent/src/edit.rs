//! The tools that change a file. Each works out a [`Change`], which `make` gets once it is approved.

use agent_folder::{Change, Error, Folder};
use agent_loop::Planned;
use agent_tools::tool;

pub fn is_edit(tool: &str) -> bool {
    matches!(tool, "edit_file" | "write_file" | "move_file" | "delete_file")
}

/// Replace text in a file.
#[tool(action = make, in_order)]
pub fn edit_file(
    #[state] folder: &Folder,
    #[context] planned: &Planned,
    /// The file.
    path: String,
    /// Exact text that occurs once, without line numbers.
    old: String,
    /// What replaces it.
    new: String,
    /// Replace it wherever it occurs, as for a rename.
    #[default(false)]
    all: bool,
) -> Result<Change, Error> {
    folder.after(planned.terms()).replace(&path, &old, &new, all)
}

fn make(folder: &Folder, _: &Planned, change: Change) -> Result<String, Error> {
    folder.apply(&change)
}

/// Create a file, or replace all of one.
#[tool(action = make, in_order)]
pub fn write_file(
    #[state] folder: &Folder,
    #[context] planned: &Planned,
    /// The file.
    path: String,
    /// All of its text.
    text: String,
) -> Result<Change, Error> {
    folder.after(planned.terms()).write(&path, &text)
}

/// Move or rename a file.
#[tool(action = make, in_order)]
pub fn move_file(
    #[state] folder: &Folder,
    #[context] planned: &Planned,
    /// The file.
    from: String,
    /// Its new path.
    to: String,
) -> Result<Change, Error> {
    folder.after(planned.terms()).rename(&from, &to)
}

/// Delete a file.
#[tool(action = make, in_order)]
pub fn delete_file(
    #[state] folder: &Folder,
    #[context] planned: &Planned,
    /// The file.
    path: String,
) -> Result<Change, Error> {
    folder.after(planned.terms()).delete(&path)
}
