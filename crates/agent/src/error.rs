//! Why a run cannot be saved, loaded or taken further.

use std::{io, path::PathBuf};

/// A fault in the run or the agent, rather than in the model's service. Where a method returns
/// [`Error`](crate::Error), this is inside its `Other`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is a part of its message")]
pub enum RunError {
    /// Two tools have one name.
    #[error("two tools are named {0:?}, and a model could reach only one. Rename one, or drop it.")]
    DuplicateTool(String),

    /// The tool choice names a tool that the agent lacks.
    #[error("the model is to call {0:?}, which is not among its tools. Add it, or name another.")]
    NoSuchTool(String),

    /// Something was said while calls wait for approval.
    #[error("an action is waiting for approval. Approve or refuse it, and resume the run, first.")]
    AwaitingApproval,

    /// No call with this id waits for a decision.
    #[error("no call with the id {0:?} is waiting. It may have been decided already.")]
    NotWaiting(String),

    /// The file is damaged, or holds something else.
    #[error("{} is not a saved conversation ({cause}), and was left as it is. \
        Restore it, or use another file.", .path.display())]
    NotARun { path: PathBuf, cause: String },

    /// The file is from a later release.
    #[error("{} has format version {version}, and this release reads version 1. \
        It was left as it is. Update the program.", .path.display())]
    Version { path: PathBuf, version: u64 },

    /// The file holds a conversation that this run has not seen.
    #[error("{} has been saved by another run, and was left as it is. \
        Load it again, or use another file.", .0.display())]
    Changed(PathBuf),

    /// Another run is saving to the file, or is carrying out one of its actions.
    #[error("{} is in use by another run. Load it again when that has finished.", .0.display())]
    Busy(PathBuf),

    /// The file cannot be read or written.
    #[error("cannot use {} ({cause}). \
        Check the path, its permissions and the free space.", .path.display())]
    File { path: PathBuf, cause: io::Error },
}

impl From<RunError> for agent_http::Error {
    fn from(error: RunError) -> Self {
        Self::other(error)
    }
}
