//! [`Hook`]: your code, at five points of the loop.

use std::{mem, sync::Arc};

use agent_tools::{Output, ToolError};

use crate::{Error, Message, Stop, ToolCall, Turn};

/// Code that checks each request, call, result and answer: a guardrail, for example.
/// Write only the methods that you need. To change what is being checked, change the `&mut`
/// argument.
///
/// An agent's hooks run in the order in which they were added, until one objects. A sub-agent has
/// hooks of its own, and its requests pass its caller's [`Hook::before_request`] too.
///
/// ```
/// use agent_loop::{Agent, Error, Flow, Hook, Model, Reply, Turn, async_trait};
///
/// struct NoPromises;
///
/// #[async_trait]
/// impl Hook for NoPromises {
///     async fn before_answer(&self, _: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
///         let is_fine = !answer.contains("guarantee");
///         Ok(if is_fine { Flow::Pass } else { Flow::End("it made a promise".into()) })
///     }
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let model = Model::from_fn(|_| Ok(Reply::text("I guarantee it.")));
/// let run = Agent::new(model, "Help.", []).with_hook(NoPromises).run("Will it last?").await?;
/// assert_eq!((run.answer(), run.stop.code()), (None, "blocked"));
/// # Ok(()) }
/// ```
#[async_trait::async_trait]
#[allow(unused_variables, reason = "the names are for the reader")]
pub trait Hook: Send + Sync {
    /// Before the conversation is sent to the model. Add to it here, or choose what it holds.
    /// `messages` is a copy, so the run keeps the originals. Afterwards, it is trimmed to fit.
    async fn before_step(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        Ok(Flow::Pass)
    }

    /// Before every request that the turn makes: the conversation, a sub-agent's, and
    /// [another hook's](Turn::ask), such as a judge's. Redact here.
    async fn before_request(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        Ok(Flow::Pass)
    }

    /// Before a call is checked, approved and run. The run records the call as you leave it. If the
    /// approval is deferred, this is called again after the verdict, and can then only stop the call.
    async fn before_call(&self, turn: &mut Turn<'_>, call: &mut ToolCall) -> Result<Flow, Error> {
        Ok(Flow::Pass)
    }

    /// After a call has run, and before the model or the run gets its result. Changing the result
    /// here does not change whether an action counts as done or failed.
    async fn after_call(
        &self,
        turn: &mut Turn<'_>,
        call: &ToolCall,
        result: &mut Result<Output, ToolError>,
    ) -> Result<Flow, Error> {
        Ok(Flow::Pass)
    }

    /// Before an answer is accepted.
    async fn before_answer(&self, turn: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
        Ok(Flow::Pass)
    }
}

/// What a hook decides about a request, a call, a result or an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flow {
    /// Go ahead, with any changes that the hook has made.
    Pass,
    /// Tell the model this reason, and let it go on. For a call, the reason replaces the result.
    /// For an answer or a request, it is added as a [note](Message::Note).
    SendBack(String),
    /// End the turn with [`Stop::Blocked`] and this reason.
    End(String),
}

impl Flow {
    /// The reason to send back, if any. The end of the turn is passed on as an error.
    pub(super) fn objection(self) -> Result<Option<String>, Error> {
        match self {
            Self::Pass => Ok(None),
            Self::SendBack(reason) => Ok(Some(reason)),
            Self::End(reason) => Err(Stop::Blocked(reason).into()),
        }
    }
}

/// A hook of the agent that called this one. It can change or stop a request, and nothing else.
pub(crate) struct Inherited(pub Arc<dyn Hook>);

#[async_trait::async_trait]
impl Hook for Inherited {
    async fn before_request(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        let was_aside = mem::replace(&mut turn.is_aside, true);
        let flow = self.0.before_request(turn, messages).await;
        turn.is_aside = was_aside;
        flow?.objection().map(|_| Flow::Pass)
    }
}
