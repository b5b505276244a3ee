//! [`PlainPrompt`]: a small model is asked only to answer.

use agent_loop::{Error, Flow, Hook, Message, Turn};

use crate::{ADMISSION, MustSearch};

/// A hook for a small model. Code searches for the question. The model then gets what was found,
/// the question and the instructions, in that order, as one message and with no tools.
pub struct PlainPrompt;

#[async_trait::async_trait]
impl Hook for PlainPrompt {
    async fn before_request(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        if turn.is_aside() {
            return Ok(Flow::Pass);
        }
        let calls = turn.run().calls_this_turn();
        if !calls.is_empty() {
            let found_nothing = calls.iter().all(|called| called.passages.is_empty());
            // Counted from the end, since an earlier hook may have left out old turns.
            let this_turn = turn.run().messages.len() - turn.run().turn_start();
            *messages =
                rewritten(messages, messages.len().saturating_sub(this_turn), found_nothing);
            turn.offer_no_tools();
        } else if turn.run().tool_calls.is_empty() {
            // A later question may be "And why?", so then the model has to write the query.
            MustSearch::default().start(turn);
        }
        Ok(Flow::Pass)
    }
}

/// The conversation without its calls, in which the latest question carries this turn's results.
fn rewritten(messages: &[Message], question_at: usize, found_nothing: bool) -> Vec<Message> {
    let (mut plain, mut found, mut instructions) = (messages.to_vec(), String::new(), "");
    for (at, message) in messages.iter().enumerate() {
        match message {
            Message::System(text) => instructions = text,
            Message::Tool(_, text) if at > question_at => found += &format!("{text}\n\n"),
            _ => {}
        }
    }
    if let Some(Message::User(question)) = plain.get_mut(question_at) {
        // Only now is it told how to give up. Told earlier, it does so with the answer in view.
        let give_up = format!("Reply with only this sentence: {ADMISSION}");
        let task = if found_nothing { &give_up } else { instructions };
        *question = format!("{found}Question: {question}\n{task}");
    }
    plain.retain(|message| match message {
        Message::Assistant(_, calls) => calls.is_empty(),
        other => matches!(other, Message::User(_) | Message::Note(..) | Message::Image(_)),
    });
    plain
}
