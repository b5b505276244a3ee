//! [`MustSearch`]: the documents are searched, whatever a server does with a tool choice.

use agent_loop::{Error, Flow, Hook, Message, Run, Turn};
use serde_json::{Value, json};

/// The name of the tool that searches the documents.
pub const SEARCH: &str = "get_information_for_question_answering";
const SEARCH_FIRST: &str = "Search the documents first, and answer from what you find.";

/// A hook for a model that answers without having searched. Code then makes the search, and the
/// model answers again. [`Citations`](crate::Citations) does this too, for an answer that fails.
#[derive(Debug, Clone)]
pub struct MustSearch {
    tool: String,
    arguments: fn(&str) -> Value,
}

impl Default for MustSearch {
    /// With the tool [`SEARCH`].
    fn default() -> Self {
        Self::with(SEARCH, |question| json!({"user_query": question}))
    }
}

impl MustSearch {
    /// With a tool of your own, whose `arguments` are made from the question.
    pub fn with(tool: &str, arguments: fn(&str) -> Value) -> Self {
        Self { tool: tool.into(), arguments }
    }

    /// Whether a search has worked in this turn.
    pub(crate) fn was_made(&self, run: &Run) -> bool {
        run.calls_this_turn().iter().any(|it| it.call.name == self.tool && it.result.is_ok())
    }

    /// Has the search made before the next request.
    pub(crate) fn start(&self, turn: &mut Turn<'_>) {
        let arguments = (self.arguments)(turn.question());
        turn.call(&self.tool, arguments);
    }

    /// Sends an answer back with a search, unless there has been one, or this has been tried.
    pub(crate) fn insist(&self, turn: &mut Turn<'_>) -> Option<Flow> {
        if self.was_made(turn.run()) || turn.sent_back() > 0 {
            return None;
        }
        self.start(turn);
        Some(Flow::SendBack(SEARCH_FIRST.into()))
    }
}

#[async_trait::async_trait]
impl Hook for MustSearch {
    /// Leaves out the answer that was sent back. A model that sees its own guess tends to repeat
    /// it, whatever the search has found.
    async fn before_step(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        let is_reason = |message: &Message| message.text() == Some(SEARCH_FIRST);
        let this_turn = turn.run().messages.iter().skip(turn.run().turn_start());
        if this_turn.skip(1).any(is_reason)
            && let Some(reason) = messages.iter().rposition(is_reason)
        {
            let is_guess = |message: &&Message| {
                matches!(message, Message::Assistant(..) | Message::Reasoning(_))
            };
            let guess = messages[..reason].iter().rev().take_while(is_guess).count();
            messages.drain(reason - guess..=reason);
        }
        Ok(Flow::Pass)
    }

    async fn before_answer(&self, turn: &mut Turn<'_>, _: &mut String) -> Result<Flow, Error> {
        Ok(match self.insist(turn) {
            Some(send_back) => send_back,
            None if self.was_made(turn.run()) => Flow::Pass,
            None => Flow::End("the documents could not be searched".into()),
        })
    }
}
