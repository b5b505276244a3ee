//! What a run may spend, and what it has spent.

use std::{fmt, ops::AddAssign, time::Duration};

use serde::Serialize;
use serde_json::Value;

use crate::{Message, reply::Reply};

/// A rule of thumb for English text, used only where a service gives no count.
const BYTES_A_TOKEN: usize = 4;

/// The most that one run may spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    /// Requests to the model.
    pub steps: usize,
    /// Tool calls, failed and refused ones included.
    pub tool_calls: usize,
    /// Tokens sent and received, over all the steps.
    pub tokens: u64,
    /// Time spent waiting for the model and the tools. Waiting for approval is free.
    pub time: Duration,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: 8, tool_calls: 20, tokens: 30_000, time: Duration::from_secs(300) }
    }
}

impl Budget {
    pub(crate) fn tokens_left(&self, spent: &Spent) -> u64 {
        self.tokens.saturating_sub(spent.usage.total_tokens)
    }

    pub(crate) fn time_left(&self, spent: &Spent) -> Duration {
        self.time.saturating_sub(spent.time)
    }
}

/// The part of a [`Budget`] that ran out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// [`Budget::steps`].
    Steps,
    /// [`Budget::tool_calls`].
    ToolCalls,
    /// [`Budget::tokens`].
    Tokens,
    /// [`Budget::time`].
    Time,
}

/// What a run has spent. Its tool calls are in [`Run::tool_calls`](crate::Run::tool_calls).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spent {
    /// Requests to the model.
    pub steps: usize,
    /// Tokens.
    pub usage: Usage,
    /// Time spent waiting for the model and the tools.
    pub time: Duration,
}

/// A count of tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Sent to the model.
    pub prompt_tokens: u64,
    /// Written by the model.
    pub completion_tokens: u64,
    /// Both, and any thinking that the service counts apart.
    pub total_tokens: u64,
    /// Whether some of it was guessed from the text's length, because a reply gave no count.
    pub estimated: bool,
}

impl Usage {
    pub(crate) fn read(usage: &Value) -> Option<Self> {
        let count = |name: &str| usage[name].as_u64().unwrap_or(0);
        let (prompt_tokens, completion_tokens) =
            (count("prompt_tokens"), count("completion_tokens"));
        let total_tokens =
            count("total_tokens").max(prompt_tokens.saturating_add(completion_tokens));
        (total_tokens > 0).then_some(Self {
            prompt_tokens,
            completion_tokens,
            total_tokens,
            estimated: false,
        })
    }

    pub(crate) fn estimate(prompt_tokens: u64, reply: &Reply) -> Self {
        let calls = reply.calls().iter().map(|call| call.name.len() + call.arguments.len());
        let completion_tokens = tokens_in(reply.text.len() + calls.sum::<usize>());
        let total_tokens = prompt_tokens + completion_tokens;
        Self { prompt_tokens, completion_tokens, total_tokens, estimated: true }
    }
}

pub(crate) fn estimate_prompt(messages: &[Message], tools: &[Value]) -> u64 {
    let parts = messages.iter().map(Message::to_json).chain(tools.iter().cloned());
    tokens_in(parts.map(|part| part.to_string().len()).sum())
}

fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_A_TOKEN) as u64
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.prompt_tokens = self.prompt_tokens.saturating_add(more.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(more.completion_tokens);
        self.total_tokens = self.total_tokens.saturating_add(more.total_tokens);
        self.estimated = self.estimated || more.estimated;
    }
}

/// `312 tokens`, or `312 tokens (estimated)`.
impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let doubt = if self.estimated { " (estimated)" } else { "" };
        write!(f, "{} tokens{doubt}", self.total_tokens)
    }
}
