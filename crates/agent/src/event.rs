//! What an observer is told.

use std::{sync::Arc, time::Duration};

use agent_tools::Tool;

use crate::{Called, Message, Run, ToolCall, Usage};

pub(crate) type Observer = Arc<dyn Fn(Event<'_>) + Send + Sync>;

/// Something that happened in a run, for [`Agent::with_observer`](crate::Agent::with_observer).
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what their names say")]
pub enum Event<'a> {
    /// The model is about to be sent these messages. Each turn's steps count from 1.
    Asking { step: usize, messages: &'a [Message], tools: &'a [Tool] },
    /// The model has replied.
    Replied { text: &'a str, calls: &'a [ToolCall], usage: Usage, elapsed: Duration },
    /// A call has its result.
    Called(&'a Called),
    /// The turn is over, or waits for approval.
    Stopped(&'a Run),
    /// The next piece of a [streamed](crate::Model::with_streaming) reply. It is no answer yet:
    /// the reply may still break off, or end in calls.
    Text(&'a str),
    /// A call has passed the gate, and is about to run.
    Calling(&'a ToolCall),
    /// The prompt is near the size at which this server drops old messages without a word.
    ContextNearlyFull { prompt_tokens: u64, context_tokens: u64 },
    /// An event of the [agent that is working on](crate::Agent::into_tool) `call`.
    Within { call: &'a ToolCall, event: &'a Event<'a> },
}
