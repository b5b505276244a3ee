//! Why a run cannot be saved, loaded or continued.

use crate::{ActionState, StoreError};

/// A fault in a run or its store, and not in the model's service.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is a part of its message")]
pub enum RunError {
    /// No action with this id waits for a decision.
    #[error(
        "no call with the id {0:?} is waiting. It may have been decided already, or its terms have \
        changed. List the open actions."
    )]
    NotWaiting(String),

    /// A question was approved, or an action was answered.
    #[error("{id:?} is {}.", if *.is_question { "a question: answer or refuse it" } else { "not a question: approve or refuse it" })]
    WrongVerdict { id: String, is_question: bool },

    /// The run was opened for someone who is not its owner.
    #[error("{0} is someone else's conversation. Use another name.")]
    NotOwner(String),

    /// The run has been deleted since it was loaded.
    #[error("{0} has been deleted, so it cannot go on. Start a new conversation.")]
    Deleted(String),

    /// Only a failed or unknown action can be retried or settled.
    #[error("{id:?} is {}, so there is nothing to retry or settle. List the open actions.",
        .state.map_or("not an action".into(), |state| state.to_string()))]
    NotOpen { id: String, state: Option<ActionState> },

    /// What is stored under this name is damaged, or is something else.
    #[error(
        "{name} is not a saved conversation ({cause}), and was left as it is. \
        Restore it, or use another name."
    )]
    NotARun { name: String, cause: String },

    /// The run was saved by a later release.
    #[error(
        "{name} has format version {version}, which this release cannot read. \
        It was left as it is. Update the program."
    )]
    Version { name: String, version: u64 },

    /// The run is larger than its store can hold.
    #[error(
        "{name} is over {mebibytes} MiB, the limit for a saved conversation here. \
        What was saved is left as it is. Start a new conversation."
    )]
    TooLarge { name: String, mebibytes: usize },

    /// Someone else has saved the run since it was loaded.
    #[error(
        "{0} has been saved by another run, and was left as it is. \
        Load it again, or use another name."
    )]
    Changed(String),

    /// Another process is carrying out one of the run's actions.
    #[error("{0} is in use by another run. Load it again when that has finished.")]
    Busy(String),

    /// The store cannot be read or written.
    #[error("cannot use {name} ({cause}). Check that it can be reached, and has room.")]
    Store { name: String, cause: StoreError },
}

impl RunError {
    /// A store may give one of these errors itself.
    pub(crate) fn from_store(name: &str, cause: StoreError) -> Self {
        cause.downcast().map_or_else(|cause| Self::Store { name: name.into(), cause }, |it| *it)
    }
}
