//! What a customer is shown of a run: no system prompt, no tool results and no inner errors.

use agent_loop::{Action, ActionState, Called, Message, Run, Stop};
use agent_tools::ToolError;
use serde::Serialize;

#[derive(Serialize)]
pub struct Transcript {
    entries: Vec<Entry>,
    progress: Progress,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Entry {
    Customer {
        text: String,
    },
    Model {
        text: String,
    },
    Call {
        text: String,
    },
    FailedCall {
        text: String,
    },
    /// The program's own record, whatever the model says.
    Action {
        text: String,
        state: ActionState,
    },
    /// Why the latest turn ended with no answer.
    Stopped {
        text: String,
    },
}

/// How far the latest turn has come.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Ended,
    /// An action waits for the staff.
    Waiting,
    /// Some process is working on it, or it was cut short.
    Unfinished,
}

impl Progress {
    pub fn of(run: &Run) -> Self {
        match run.stop {
            Stop::AwaitingApproval => Self::Waiting,
            Stop::Unfinished if !run.question().is_empty() => Self::Unfinished,
            _ => Self::Ended,
        }
    }
}

impl Transcript {
    pub fn of(run: &Run) -> Self {
        let mut entries = Vec::new();
        for message in &run.messages {
            match message {
                // The loop has sent the model's last reply back, so neither is shown.
                _ if message.is_correction() => drop(entries.pop()),
                Message::User(text) => entries.push(Entry::Customer { text: text.clone() }),
                Message::Assistant(text, _) if !text.is_empty() => {
                    entries.push(Entry::Model { text: text.clone() });
                }
                Message::Tool(id, _) => {
                    entries.extend(run.tool_calls.iter().find(|it| it.call.id == *id).map(entry));
                }
                _ => {}
            }
        }
        let progress = Progress::of(run);
        if progress == Progress::Ended && run.answer().is_none() {
            entries.push(Entry::Stopped { text: run.stop.to_string() });
        }
        Self { entries, progress }
    }
}

fn entry(called: &Called) -> Entry {
    let text = called.call.name.clone();
    match (&called.action, &called.result) {
        (Some(Action { preview, state, .. }), _) => {
            Entry::Action { text: preview.clone().unwrap_or(text), state: *state }
        }
        (None, Ok(_) | Err(ToolError::Unfinished)) => Entry::Call { text },
        (None, Err(_)) => Entry::FailedCall { text },
    }
}
