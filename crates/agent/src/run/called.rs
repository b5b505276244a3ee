//! [`Called`]: one tool call, from the model's request to its result.

use std::time::Duration;

use agent_tools::{CallKey, Image, Output, Passage, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Action, ActionState, Message, Proposal, ToolCall, Verdict};

/// A call, and what came of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Called {
    /// What the model asked for.
    pub call: ToolCall,
    /// What the tool said.
    pub result: Result<String, ToolError>,
    /// The parts of documents that the result shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<Passage>,
    /// The result as JSON, if the tool gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    /// How long the tool took.
    pub elapsed: Duration,
    /// The state of a call that changes something.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
    /// The result's images, held here only until they are moved into the run's messages.
    #[serde(skip)]
    pub(crate) new_images: Vec<Image>,
    pub(crate) key: CallKey,
    pub(crate) stage: Stage,
    /// How the last attempt ended, if the action is being run again: failed or unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) earlier: Option<ActionState>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// It has yet to pass the gate.
    Open,
    /// It has passed the gate, and has no result yet.
    Started,
    Closed,
}

impl Called {
    pub(crate) fn new(call: ToolCall) -> Self {
        Self {
            // Its reasoning is kept once, in the message that made it.
            call: ToolCall { reasoning: None, ..call },
            result: Err(ToolError::Unfinished),
            passages: Vec::new(),
            data: None,
            elapsed: Duration::ZERO,
            action: None,
            new_images: Vec::new(),
            key: CallKey::random(),
            stage: Stage::Open,
            earlier: None,
        }
    }

    /// What the model reads: the result, or the error.
    pub fn text(&self) -> String {
        let text = match &self.result {
            // Some providers refuse an empty message.
            Ok(text) if text.trim().is_empty() => "The tool returned nothing.".into(),
            Ok(text) => text.clone(),
            Err(error) => format!("Error: {error}"),
        };
        // The model may have told the user of the failure, so it has to learn what happened next.
        match (&self.action, self.earlier) {
            (Some(Action { state: ActionState::Settled, note: Some(note), .. }), _) => {
                format!("{text}\nA person has dealt with this since: {note}")
            }
            (Some(Action { state: ActionState::Done, .. }), Some(_)) => {
                format!("{text}\nThis is the result of a second attempt.")
            }
            _ => text,
        }
    }

    pub(crate) fn message(&self) -> Message {
        Message::Tool(self.call.id.clone(), self.text())
    }

    pub(crate) fn state(&self) -> Option<ActionState> {
        self.action.as_ref().map(|action| action.state)
    }

    pub(crate) fn set_state(&mut self, state: ActionState, note: Option<String>) {
        if let Some(action) = &mut self.action {
            (action.state, action.note) = (state, note);
        }
    }

    /// Whether exactly this proposal was approved. An approval lapses if the arguments or the
    /// preview have changed since, as when a price has gone up.
    pub(crate) fn is_approved_as(&self, proposal: &Proposal) -> bool {
        self.action.as_ref().is_some_and(|action| {
            let shown = (&action.arguments, &action.preview);
            action.state == ActionState::Approved
                && shown == (&proposal.arguments, &proposal.preview)
        })
    }

    /// Records the call as an action, which waits until it has a verdict.
    pub(crate) fn propose(&mut self, Proposal { id, tool, arguments, preview }: Proposal) {
        let (state, note) = (ActionState::Waiting, None);
        self.action = Some(Action { id, tool, arguments, preview, state, note });
    }

    pub(crate) fn decide(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Approve => self.set_state(ActionState::Approved, None),
            Verdict::Refuse(reason) => {
                self.result = Err(ToolError::NotApproved(reason.clone()));
                self.set_state(ActionState::Refused, Some(reason));
            }
        }
    }

    /// Marks the call as started. Until it finishes, its result is the error that the model should
    /// read if the program dies now.
    pub(crate) fn start(&mut self) {
        if self.state() == Some(ActionState::Unknown) {
            self.earlier = self.state();
        }
        let acts = self.action.is_some();
        self.stage = Stage::Started;
        self.result = Err(if acts { ToolError::OutcomeUnknown } else { ToolError::Unfinished });
        self.set_state(ActionState::Unknown, None);
    }

    /// Ends the call. Its action's state follows from `result`.
    pub(crate) fn close(&mut self, result: Result<Output, ToolError>) {
        let was_unknown = self.earlier == Some(ActionState::Unknown);
        // If the first attempt may have taken effect, the outcome stays unknown when a retry fails.
        let result = result.map_err(|error| match error {
            _ if error.may_have_acted() || !was_unknown => error,
            _ => ToolError::Unconfirmed(error.to_string()),
        });
        match (&result, self.state()) {
            (Ok(_), _) => self.set_state(ActionState::Done, None),
            (Err(ToolError::OutcomeUnknown), _) => self.set_state(ActionState::Unknown, None),
            (Err(ToolError::Unconfirmed(cause)), _) => {
                self.set_state(ActionState::Unknown, Some(cause.clone()))
            }
            (Err(_), Some(ActionState::Refused)) => {}
            (Err(error), Some(ActionState::Waiting)) => {
                self.set_state(ActionState::Refused, Some(error.to_string()))
            }
            (Err(error), _) => self.set_state(ActionState::Failed, Some(error.to_string())),
        }
        self.stage = Stage::Closed;
        self.set_result(result);
    }

    /// Changes the result that the model reads. The action's state stays the same.
    pub(crate) fn set_result(&mut self, result: Result<Output, ToolError>) {
        (self.result, self.passages, self.data, self.new_images) = match result {
            Ok(Output { text, passages, data, images, .. }) => (Ok(text), passages, data, images),
            Err(error) => (Err(error), Vec::new(), None, Vec::new()),
        };
    }
}
