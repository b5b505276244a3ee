//! Classifies a reply from any back end as an answer, calls, a mistake or a reason to stop.

use agent_tools::cut;
use serde_json::Value;

use super::{thinking, written_call};
use crate::{Finish, Reply, Stop, ToolCall};

const NOT_RUN: &str = "Error: your tool call was not run:";
const TRY_AGAIN: &str =
    "Make the call again through tool calling, with a listed tool and the arguments in its schema.";
/// How much of a bad call stays in the conversation.
const BAD_CALL_BYTES: usize = 1_000;

/// What the loop does next, given what the model did in one step.
pub(crate) enum Next {
    Answer,
    Calls(Vec<ToolCall>),
    /// The reply is not accepted, as when it has a call written as text. The model is told this.
    SendBack(String),
    Stop(Stop),
}

impl Next {
    /// The reply's text without its thinking, and what the loop should do next.
    pub fn of(reply: Reply, tools: &[Value]) -> (String, Self) {
        let text = thinking::said(&reply.text);
        let next = match reply.finish {
            Finish::Filtered => Self::Stop(Stop::Filtered),
            // Otherwise the calls decide, not the finish: some providers say "stop" and call anyway.
            _ if !reply.calls.is_empty() => Self::Calls(reply.calls),
            Finish::BadCall(why) => return Self::bad_call(text, &why),
            Finish::CutOff => Self::Stop(Stop::CutOff),
            Finish::Done if text.is_empty() => Self::Stop(Stop::EmptyReply),
            Finish::Done if written_call::is_in(text, tools) => {
                return Self::bad_call(text, "it was written as text");
            }
            Finish::Done => Self::Answer,
        };
        (text.into(), next)
    }

    fn bad_call(attempt: &str, why: &str) -> (String, Self) {
        let attempt = if attempt.is_empty() { "(a tool call)" } else { attempt };
        let correction = format!("{NOT_RUN} {why}. {TRY_AGAIN}");
        (cut(attempt, BAD_CALL_BYTES), Self::SendBack(correction))
    }

    pub fn calls(&self) -> &[ToolCall] {
        match self {
            Self::Calls(calls) => calls,
            _ => &[],
        }
    }
}
