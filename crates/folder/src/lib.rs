//! A folder that a model may work in. These are the parts of a coding agent that touch the disk and
//! the shell. They need `git` on the `PATH`, and the folder need not be a repository.
//!
//! ```
//! use agent_folder::{Checkpoint, Folder};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let (project, copies) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # std::fs::write(project.path().join("notes.txt"), "one\n")?;
//! let folder = Folder::open(&project)?;
//! let start = Checkpoint::take(&folder, copies.path())?;
//! assert!(folder.read("../secret").is_err());
//! assert_eq!(folder.read("notes.txt")?, "one\n");
//!
//! let change = folder.after([]).replace("notes.txt", "one", "two", false)?;
//! assert_eq!(change.to_string(), "Change notes.txt\n@@ -1 +1 @@\n-one\n+two\n");
//! folder.apply(&change)?;
//! assert_eq!(start.finish()?.paths, ["notes.txt"]);
//!
//! agent_folder::undo(&folder, copies.path())?;
//! assert_eq!(folder.read("notes.txt")?, "one\n");
//! # Ok(()) }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Check a path, and list or read files | [`Folder`] |
//! | Work out an edit, show it and make it | [`Plan`], [`Change`] |
//! | Run a command | [`Folder::run`] |
//! | Read a project's AGENTS.md and skills | [`Guidance`] |
//! | See what a task changed, and undo it | [`Checkpoint`], [`undo()`] |

// Paths.
mod disk;
mod error;
mod folder;
mod git;
mod names;
mod secret;
mod walk;

// Edits.
mod change;
mod diff;
mod nearest;
mod plan;
mod seen;
mod text;

// Commands.
mod command;
mod family;
mod screen;

// A whole task.
mod checkpoint;
mod compare;
mod guidance;
mod skill;
mod undo;

pub use change::Change;
pub use checkpoint::Checkpoint;
pub use command::Ran;
pub use compare::Changes;
pub use error::Error;
pub use folder::{Checked, Folder, Listing};
pub use guidance::Guidance;
pub use plan::Plan;
pub use undo::{Undone, undo};

type Result<T, E = Error> = std::result::Result<T, E>;
