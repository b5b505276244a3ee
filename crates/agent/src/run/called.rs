//! [`Called`]: one tool call, from the model's request to its result.

use std::{sync::Arc, time::Duration};

use agent_tools::{CallKey, Output, Passage, ToolError, cut};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::paging;
use crate::{
    Action, Message, ToolCall,
    action::state::{Attempt, Phase, State},
};

/// A call, and what came of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Called {
    /// The call as it ran, which is what the model asked for unless a hook or an approver changed it.
    pub call: ToolCall,
    /// What the tool said. Of a long result this is the first page: see [`Called::whole_text`].
    pub result: Result<String, ToolError>,
    /// The parts of documents that the result shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<Passage>,
    /// The result as JSON, if the tool gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    /// How long the tool took.
    pub elapsed: Duration,
    /// Its state, if it changes something or waits for a person. This is a copy for you to read.
    #[serde(skip)]
    pub action: Option<Action>,
    pub(crate) state: State,
    pub(crate) key: CallKey,
    /// Where the first call of the same reply is, among the run's calls.
    #[serde(default)]
    pub(crate) reply: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) was_edited: bool,
    /// All the text of a result that is longer than a page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) whole: Option<Arc<str>>,
    /// Names the record in which a store keeps `whole` and `data`, if they are large.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) attachment: Option<CallKey>,
}

impl Called {
    pub(crate) fn new(call: ToolCall, reply: usize) -> Self {
        Self {
            // Its reasoning is kept once, in the message that made it.
            call: ToolCall { reasoning: None, ..call },
            result: Err(ToolError::Unfinished),
            passages: Vec::new(),
            data: None,
            elapsed: Duration::ZERO,
            action: None,
            state: State::Asked,
            key: CallKey::random(),
            reply,
            was_edited: false,
            whole: None,
            attachment: None,
        }
    }

    /// What the model reads: the result, or the error.
    pub fn text(&self) -> String {
        let mut text = match &self.result {
            // Some providers refuse an empty message.
            Ok(text) if text.trim().is_empty() => "The tool returned nothing.".into(),
            Ok(text) => text.clone(),
            Err(error) => format!("Error: {error}"),
        };
        if self.was_edited {
            text += "\nA person changed this call's arguments, to those that it has now.";
        }
        // The model may have told the user of a failure, so it has to learn what happened next.
        match self.state.phase() {
            Some(Phase::Settled(note)) => text + "\nA person has dealt with this since: " + note,
            Some(Phase::Done(Attempt::AfterFailure | Attempt::InDoubt)) => {
                text + "\nThis is the result of a second attempt."
            }
            _ => text,
        }
    }

    /// All that the tool said, however long. `None` if it failed, or if the result is large and its
    /// record is missing from the store, as when only the run's own file was copied.
    pub fn whole_text(&self) -> Option<&str> {
        let is_missing = self.attachment.is_some() && self.whole.is_none() && self.data.is_none();
        self.whole.as_deref().or(self.result.as_deref().ok().filter(|_| !is_missing))
    }

    /// The error that says that the call may have taken effect, if it has one.
    pub(crate) fn doubt(&self) -> Option<ToolError> {
        self.result.clone().err().filter(ToolError::may_have_acted)
    }

    pub(crate) fn message(&self) -> Message {
        Message::Tool(self.call.id.clone(), self.text())
    }

    /// Keeps a result, of which the model reads `page` bytes at once.
    pub(super) fn keep(&mut self, result: Result<Output, ToolError>, page: usize) {
        (self.passages, self.data, self.whole, self.attachment) = Default::default();
        let result = result.map_err(|error| match error {
            ToolError::Failed(why) => ToolError::Failed(cut(&why, page)),
            ToolError::Arguments(why) => ToolError::Arguments(cut(&why, page)),
            other => other,
        });
        self.result = result.map(|Output { text, passages, data, .. }| {
            let has_much_data = data.as_ref().is_some_and(|data| data.to_string().len() > page);
            self.attachment = (text.len() > page || has_much_data).then(CallKey::random);
            self.whole = (text.len() > page).then(|| text.as_str().into());
            (self.passages, self.data) = (passages, data);
            paging::page(&self.call.id, &text, 0, page)
        });
    }
}
