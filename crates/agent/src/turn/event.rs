//! What an observer is told.

use std::{sync::Arc, time::Duration};

use agent_tools::Tool;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::{Called, Message, Notice, Run, ToolCall, Usage};

pub(crate) type Observer = Arc<dyn Fn(Event<'_>) + Send + Sync>;

/// Something that happened in a run, for [`Agent::with_observer`](crate::Agent::with_observer).
///
/// It serialises as `{"event": "text", "data": …}`. Events hold the instructions and every tool
/// result, so choose which of them to send to a browser.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "event", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what their names say")]
pub enum Event<'a> {
    /// The model is about to be sent these messages. Each turn's steps count from 1.
    Asking {
        step: usize,
        messages: &'a [Message],
        #[serde(serialize_with = "names")]
        tools: &'a [Tool],
    },
    /// The model has replied.
    Replied { text: &'a str, calls: &'a [ToolCall], usage: Usage, elapsed: Duration },
    /// A call has its result. If it had effects, the run has been saved.
    #[serde(serialize_with = "with_its_action")]
    Called(&'a Called),
    /// The turn is over, or waits for approval.
    #[serde(serialize_with = "outcome")]
    Stopped(&'a Run),
    /// The next piece of a [streamed](crate::Model::with_streaming) reply. It is not an answer yet:
    /// the reply may still break off, or end in calls.
    Text(&'a str),
    /// All of a [typed answer](crate::Agent::answering) that has been streamed so far, as JSON in
    /// which the last value may be cut short. It has not been checked.
    PartialAnswer(&'a Value),
    /// A call has passed the hooks, the argument check and any approval, and is about to run.
    Calling(&'a ToolCall),
    /// A hook has changed or refused this answer. If it was streamed, take it off the screen.
    Withdrawn(&'a str),
    /// A hook has [asked](crate::Turn::ask) a model these messages, and got this reply.
    HookAsked { messages: &'a [Message], text: &'a str, usage: Usage, elapsed: Duration },
    /// The conversation does not fit, so the next request has less. The run keeps all of it.
    Trimmed { turns_left_out: usize, results_shortened: usize },
    /// Something was changed or left out to get a reply, such as the tool choice.
    Notice(&'a Notice),
    /// An event of the [agent that is working on](crate::Agent::into_tool) `call`.
    Within { call: &'a ToolCall, event: &'a Event<'a> },
}

fn names<S: Serializer>(tools: &[Tool], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(tools.iter().map(Tool::name))
}

fn with_its_action<S: Serializer>(called: &Called, serializer: S) -> Result<S::Ok, S::Error> {
    let Called { call, result, passages, data, elapsed, action, .. } = called;
    json!({"call": call, "result": result, "passages": passages, "data": data, "elapsed": elapsed, "action": action})
        .serialize(serializer)
}

/// How the turn ended, without the whole conversation.
fn outcome<S: Serializer>(run: &Run, serializer: S) -> Result<S::Ok, S::Error> {
    let (stop, actions) = (run.stop.code(), run.open_actions());
    json!({"stop": stop, "answer": run.answer(), "actions": actions, "spent": run.this_turn()})
        .serialize(serializer)
}
