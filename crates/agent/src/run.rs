//! What a run leaves behind: why it stopped, and all that was said and done.

use std::{fmt, time::Duration};

use agent_tools::ToolError;

use crate::{Limit, Message, Spent, ToolCall};

/// One question, worked on to its end.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Run {
    /// Why it ended.
    pub stop: Stop,
    /// The whole conversation.
    pub messages: Vec<Message>,
    /// Each call that the model made, in order.
    pub tool_calls: Vec<Called>,
    /// What it cost.
    pub spent: Spent,
}

/// Why a run ended. Only the first is a success.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The model gave this answer.
    Answered(String),
    /// The budget ran out first.
    Spent(Limit),
    /// The reply hit the limit on its length.
    CutOff,
    /// The provider's content filter withheld the reply, or part of it.
    Filtered,
    /// The reply had no text and no calls.
    EmptyReply,
}

/// A call, and what came of it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Called {
    /// What the model asked for.
    pub call: ToolCall,
    /// What the tool said.
    pub result: Result<String, ToolError>,
    /// How long that took.
    pub elapsed: Duration,
}

impl Run {
    pub(crate) fn new(instructions: &str) -> Self {
        Self {
            stop: Stop::EmptyReply,
            messages: vec![Message::System(instructions.into())],
            tool_calls: Vec::new(),
            spent: Spent::default(),
        }
    }

    /// The answer, if the run ended with one.
    pub fn answer(&self) -> Option<&str> {
        match &self.stop {
            Stop::Answered(answer) => Some(answer),
            _ => None,
        }
    }

    /// How many times the model called the tool `name`.
    pub fn calls_to(&self, name: &str) -> usize {
        self.tool_calls.iter().filter(|called| called.call.name == name).count()
    }
}

impl Called {
    /// What the model reads: the result, or the error.
    pub fn text(&self) -> String {
        match &self.result {
            // Some providers refuse an empty message.
            Ok(text) if text.trim().is_empty() => "The tool returned nothing.".into(),
            Ok(text) => text.clone(),
            Err(error) => format!("Error: {error}"),
        }
    }

    pub(crate) fn message(&self) -> Message {
        Message::Tool(self.call.id.clone(), self.text())
    }
}

impl Stop {
    /// A fixed name for programs to match on, such as `answered` or `max_steps`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Answered(_) => "answered",
            Self::Spent(Limit::Steps) => "max_steps",
            Self::Spent(Limit::ToolCalls) => "max_tool_calls",
            Self::Spent(Limit::Tokens) => "max_tokens",
            Self::Spent(Limit::Time) => "max_seconds",
            Self::CutOff => "cut_off",
            Self::Filtered => "filtered",
            Self::EmptyReply => "empty_reply",
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Answered(_) => "the model answered",
            Self::Spent(Limit::Steps) => "the budget's step limit was reached",
            Self::Spent(Limit::ToolCalls) => "the budget's limit on tool calls was reached",
            Self::Spent(Limit::Tokens) => "the budget's token limit was reached",
            Self::Spent(Limit::Time) => "the budget's time limit was reached",
            Self::CutOff => "the model's reply was cut off at its length limit",
            Self::Filtered => "the provider's content filter withheld the reply",
            Self::EmptyReply => "the model's reply was empty",
        })
    }
}
