//! An agent's hooks, asked one after another.

use std::sync::Arc;

use agent_tools::{Output, ToolError};

use crate::{Error, Flow, Hook, Message, ToolCall, Turn};

/// The list is itself a hook: the first hook that objects decides.
#[derive(Clone, Default)]
pub(crate) struct Hooks(pub Vec<Arc<dyn Hook>>);

macro_rules! until_one_objects {
    ($hooks:expr, $method:ident($($argument:expr),*)) => {{
        for hook in &$hooks.0 {
            match hook.$method($($argument),*).await? {
                Flow::Pass => {}
                objection => return Ok(objection),
            }
        }
        Ok(Flow::Pass)
    }};
}

#[async_trait::async_trait]
impl Hook for Hooks {
    async fn before_request(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        // The request goes ahead after a `SendBack`, so a later hook, such as redaction, must run.
        for hook in &self.0 {
            match hook.before_request(turn, messages).await? {
                Flow::Pass => {}
                Flow::SendBack(reason) => messages.push(Message::User(reason)),
                end => return Ok(end),
            }
        }
        Ok(Flow::Pass)
    }

    async fn before_call(&self, turn: &mut Turn<'_>, call: &mut ToolCall) -> Result<Flow, Error> {
        until_one_objects!(self, before_call(turn, call))
    }

    async fn after_call(
        &self,
        turn: &mut Turn<'_>,
        call: &ToolCall,
        result: &mut Result<Output, ToolError>,
    ) -> Result<Flow, Error> {
        until_one_objects!(self, after_call(turn, call, result))
    }

    async fn before_answer(&self, turn: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
        until_one_objects!(self, before_answer(turn, answer))
    }
}
