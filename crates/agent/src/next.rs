//! Classifies a reply from any back end as an answer, calls, a mistake or a reason to stop.

use agent_tools::cut;
use serde_json::Value;

use crate::{Finish, Message, Reply, Stop, ToolCall, thinking, written_call};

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
            Finish::CutOff if reply.calls.iter().any(|call| would_run_on_defaults(call, tools)) => {
                Self::Stop(Stop::CutOff)
            }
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

impl Message {
    /// Whether it is a `User` message that the loop wrote, to have the model make a malformed call
    /// again. A chat that shows the history should leave out both it and the reply before it.
    pub fn is_correction(&self) -> bool {
        matches!(self, Self::User(text) if text.starts_with(NOT_RUN) && text.ends_with(TRY_AGAIN))
    }
}

/// A call that was cut off before its arguments is read as `{}`. If the tool requires an argument,
/// the model is told so. If it does not, the call would run, and not as the model meant it.
fn would_run_on_defaults(call: &ToolCall, tools: &[Value]) -> bool {
    let tool = tools.iter().find(|tool| tool["function"]["name"] == call.name);
    let requires_nothing = |tool: &Value| tool["function"]["parameters"]["required"][0].is_null();
    call.arguments.is_empty() && tool.is_some_and(requires_nothing)
}
