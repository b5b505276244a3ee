//! [`Action`]: a call that changes something, and what the program knows of its outcome.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A call that changes something. The program keeps its state, whatever the model says about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// The id to use when you decide, retry or settle it. For a sub-agent's action it is a path,
    /// such as `call_1.1.call_2`.
    pub id: String,
    /// The tool's name.
    pub tool: String,
    /// The exact arguments, defaults included.
    pub arguments: Value,
    /// The tool's description of what the call would do, if the tool has a preview.
    pub preview: Option<String>,
    /// How far it has come.
    pub state: ActionState,
    /// Why it was refused or has failed, or how it was settled.
    pub note: Option<String>,
}

/// How far an action has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionState {
    /// It waits for someone to approve or refuse it.
    Waiting,
    /// It will run when the run is resumed.
    Approved,
    /// It was not approved, and did not run.
    Refused,
    /// It took effect.
    Done,
    /// It was approved, and then it reported an error or could not be started.
    Failed,
    /// It was started, and may or may not have taken effect.
    Unknown,
    /// It had failed or was unknown, and a person has dealt with it.
    Settled,
}

impl ActionState {
    /// Whether someone still has something to do about it.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::Approved) || self.went_wrong()
    }

    /// Whether it has failed or is unknown, and so has to be retried or settled.
    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Failed | Self::Unknown)
    }
}

impl fmt::Display for ActionState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One line for a person, such as `call_3 waits for approval: Refund order 17`.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.state {
            ActionState::Waiting => "waits for approval",
            ActionState::Approved => "is approved, and has not run yet",
            ActionState::Refused => "was refused",
            ActionState::Done => "is done",
            ActionState::Failed => "failed",
            ActionState::Unknown => "has an unknown outcome",
            ActionState::Settled => "is settled",
        };
        let call = || format!("{} {}", self.tool, self.arguments);
        let mut line =
            format!("{} {state}: {}", self.id, self.preview.clone().unwrap_or_else(call));
        line.extend(self.note.iter().map(|note| format!(" ({note})")));
        // The preview and the note can quote the model, which must not be able to fake a second
        // line.
        f.write_str(&line.replace(['\n', '\r'], " "))
    }
}
