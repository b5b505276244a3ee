//! [`Error`]: why something was not done.

use std::{io, path::PathBuf};

/// Why something was not done. An error about a file is written for the model to read, and names
/// the file from the top of the folder, since the rest of the path would give away the user's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("there is no folder {0:?}. Check the path.")]
    NoFolder(PathBuf),
    #[error(
        "git ignores the folder {0:?}, so nothing in it may be read. To make it a project of its \
         own, run `git init` there."
    )]
    IgnoredFolder(PathBuf),
    #[error("the folder holds over {0} files. Choose a smaller one, or have git ignore some.")]
    TooManyFiles(usize),
    #[error("git could not say which files it ignores: {0}")]
    Git(String),

    #[error("that path is over 1024 bytes, or has a control character in it.")]
    BadPath,
    #[error("{0} is not inside the folder. Give a path like src/lib.rs.")]
    Outside(String),
    #[error("{0} is private: .git is not read or written.")]
    InGit(String),
    #[error("git ignores {0}, so it is not read or written.")]
    Ignored(String),
    #[error("{0} is private, since {1}. If the task needs it, ask the user for it.")]
    Private(String, &'static str),
    #[error("there is no file {0:?}. List the files to see what there is.")]
    Missing(String),
    #[error("there is no file {0:?}. Did you mean {1}?")]
    Elsewhere(String, String),
    #[error("{0} is over the limit of 4 MiB.")]
    TooLarge(String),
    #[error("{0} is not UTF-8 text.")]
    NotText(String),
    #[error("{0} could not be used: {1}.")]
    Disk(String, io::ErrorKind),

    #[error("{0} decides what you may read, so ask the user to change it.")]
    Rules(String),
    #[error("{0} is read-only.")]
    ReadOnly(String),
    #[error("{0} is a link or a folder. Use a command to move or delete it.")]
    NotAFile(String),
    #[error(
        "{0} is private, so there is no copy to restore it from. Replace only the text that has to \
         change, or ask the user."
    )]
    NoCopy(String),
    #[error("{0} exists already.")]
    Exists(String),
    #[error("read {0} before you change it.")]
    Unread(String),
    #[error("{0} has changed since you read it. Read it again.")]
    Stale(String),
    #[error("that would leave {0} as it is.")]
    Same(String),
    #[error("`old` is empty. Give the text to replace, or write the whole file.")]
    NothingToReplace,
    #[error("`old` is not in {0}. {1}")]
    NotFound(String, String),
    #[error(
        "`old` is in {0} more than once, at lines {1}. Include the lines around it, or set `all`."
    )]
    Ambiguous(String, String),

    #[error("the command could not be run: {0}.")]
    Command(io::Error),
    #[error("the copies for undoing a task, in {0:?}, could not be used: {1}.")]
    Copies(PathBuf, io::Error),
    #[error("no task has changed this folder, so there is nothing to undo.")]
    NothingToUndo,
    #[error("a task is still running in this folder. Stop it first.")]
    StillRunning,
}

impl Error {
    pub(crate) fn disk(name: &str) -> impl Fn(io::Error) -> Self {
        move |error| Self::Disk(name.into(), error.kind())
    }
}
