//! Calls that change something or wait for a person: their state, and who decides on them.

pub(crate) mod approval;
mod deciding;
pub(crate) mod state;
pub(crate) mod toolbox;

use std::fmt;

use agent_tools::CallKey;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A call that changes something, or that waits for a person. The program keeps its state, whatever
/// the model says about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// The id to use when you decide, retry or settle it. It names the call and these terms, so new
    /// terms get a new id, such as `call_1@2`. For a sub-agent's action it is a path, such as
    /// `call_1.1.call_2`. A run whose name was [used before](crate::Runs::delete) adds a random part.
    pub id: String,
    /// The tool's name.
    pub tool: String,
    /// The exact arguments, defaults included.
    pub arguments: Value,
    /// What the call would do, in the tool's words, if it has terms or a preview.
    pub preview: Option<String>,
    /// Its [terms](agent_tools::Tool::with_terms), if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terms: Option<Value>,
    /// Whether it is a [question](agent_tools::Tool::question), which takes an answer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_question: bool,
    /// The key that its tool is given, at every attempt.
    pub key: CallKey,
    /// How far it has come.
    pub state: ActionState,
    /// Why it was refused or has failed, how it was settled, or the answer to it.
    pub note: Option<String>,
}

/// How far an action has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionState {
    /// It waits for someone to approve, refuse or answer it.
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
    /// It was a question, and a person has answered it.
    Answered,
    /// It took effect although it had been settled, or done by another attempt. A process that was
    /// taken for dead can cause this. Put things right, and settle it.
    Late,
}

impl ActionState {
    /// Whether someone still has something to do about it.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::Approved) || self.went_wrong()
    }

    /// Whether it has failed, is unknown or came late, and so needs a person to look into it.
    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Failed | Self::Unknown | Self::Late)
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
            ActionState::Waiting if self.is_question => "waits for an answer",
            ActionState::Waiting => "waits for approval",
            ActionState::Approved => "is approved, and has not run yet",
            ActionState::Refused => "was refused",
            ActionState::Done => "is done",
            ActionState::Failed => "failed",
            ActionState::Unknown => "has an unknown outcome",
            ActionState::Settled => "is settled",
            ActionState::Answered => "is answered",
            ActionState::Late => "took effect late",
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
