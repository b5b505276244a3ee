//! [`ToolError`]: a failure that goes back to the model, and does not end the run.

use serde::{Deserialize, Serialize};

/// Why a call has no result. Each message is written for the model, so that it can try again.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolError {
    /// The model named a tool that it was not given.
    #[error("there is no tool named {name:?}. The tools are: {}.", .known.join(", "))]
    Unknown {
        /// The name in the call.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// The arguments do not fit the schema.
    #[error("{0}")]
    Arguments(String),
    /// The tool is an action, and nobody approved this call.
    #[error("the action was not approved, so nothing was done. Reason: {0}")]
    NotApproved(String),
    /// The call waits for a person's verdict or answer.
    #[error("this call has not run yet: it is waiting for a person. Do not make it again.")]
    Waiting,
    /// The tool returned an error, or panicked.
    #[error("{0}")]
    Failed(String),
    /// The tool took too long.
    #[error("the tool did not finish in time. Try again, or go on without it.")]
    TimedOut,
    /// The run stopped first. The call changed nothing.
    #[error("the run stopped before this call had a result. Nothing was changed.")]
    Unfinished,
    /// A tool that changes something was started, and then timed out, crashed or was stopped.
    #[error(
        "the outcome is unknown: the action was started, and may have taken effect. \
         Do not repeat it. Say that someone has to check."
    )]
    OutcomeUnknown,
    /// As [`ToolError::OutcomeUnknown`], where the cause is known, such as a lost connection.
    #[error("{0}\nSo {unknown}", unknown = Self::OutcomeUnknown)]
    Unconfirmed(String),
    /// The program is set up wrongly. An agent gives this to its caller, as an error.
    #[error("{0}")]
    Setup(String),
    /// One of the agent's hooks stopped the call, or withheld its result, for this reason.
    #[error("{0}")]
    Blocked(String),
}

impl ToolError {
    /// Whether the call may have taken effect in spite of this error.
    pub fn may_have_acted(&self) -> bool {
        matches!(self, Self::OutcomeUnknown | Self::Unconfirmed(_))
    }
}
