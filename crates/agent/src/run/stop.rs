//! Why a turn ended.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Limit;

/// Why a turn ended. Only the first is a success.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The model gave this answer.
    Answered(String),
    /// The budget ran out first.
    Spent(Limit),
    /// The reply hit the limit on its length. What was written is kept, and can be continued.
    CutOff,
    /// The provider's content filter withheld the reply, or part of it.
    Filtered,
    /// The reply had no text and no calls.
    EmptyReply,
    /// The latest turn does not fit in the model's context window, even without earlier turns.
    ContextFull,
    /// A [hook](crate::Hook) ended the turn, for this reason.
    Blocked(String),
    /// The model gave this text, and would not give it as the [type](crate::Agent::answering) that
    /// was asked for.
    Untyped(String),
    /// An action waits for someone's verdict, or a question for its answer.
    AwaitingApproval,
    /// It was [stopped](crate::Remote::stop), or its future was dropped. What was written is kept.
    Cancelled,
    /// It has not ended: it is at work, has failed, or has yet to begin.
    Unfinished,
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
            Self::Spent(Limit::Cost) => "max_cost",
            Self::Untyped(_) => "untyped",
            Self::Cancelled => "cancelled",
            Self::CutOff => "cut_off",
            Self::Filtered => "filtered",
            Self::EmptyReply => "empty_reply",
            Self::ContextFull => "context_full",
            Self::Blocked(_) => "blocked",
            Self::AwaitingApproval => "awaiting_approval",
            Self::Unfinished => "unfinished",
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
            Self::Spent(Limit::Cost) => "the budget's limit on cost was reached",
            Self::Untyped(_) => "the model would not answer in the form that was asked for",
            Self::Cancelled => "the turn was stopped",
            Self::CutOff => "the model's reply was cut off at its length limit",
            Self::Filtered => "the provider's content filter withheld the reply",
            Self::EmptyReply => "the model's reply was empty",
            Self::ContextFull => "this turn does not fit in the model's context window",
            Self::Blocked(reason) => reason,
            Self::AwaitingApproval => "an action is waiting for approval",
            Self::Unfinished => "the turn did not finish",
        })
    }
}
