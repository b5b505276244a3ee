//! [`PlainPrompt`]: a small model is asked only to answer.

use agent_loop::{Error, Flow, Hook, Message, Turn};

use crate::{
    INSTRUCTIONS, MustSearch, evidence, hook::Attempts, instructions::ONLY_ANSWER, pages::Pages,
    relevance,
};

/// A hook for a small model. Code searches for the question. The model then gets what was found,
/// the question and the instructions, in that order, as one message and with no tools.
///
/// [`INSTRUCTIONS`] ask more than such a model can do, so one short line takes their place.
pub struct PlainPrompt;

#[async_trait::async_trait]
impl Hook for PlainPrompt {
    async fn before_step(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<Flow, Error> {
        if !turn.run().calls_this_turn().is_empty() {
            rewrite(messages, turn);
            turn.offer_no_tools();
        } else if turn.run().tool_calls.is_empty() {
            // A later question may be "And why?", so then the model has to write the query.
            MustSearch::default().start(turn);
        }
        Ok(Flow::Pass)
    }
}

/// Leaves out the calls, and puts this turn's results into its question.
fn rewrite(messages: &mut Vec<Message>, turn: &Turn) {
    let Some(at) = messages.iter().rposition(|it| matches!(it, Message::User(_))) else { return };
    let question = messages[at].text().unwrap_or_default().to_owned();
    let read = evidence::passages(turn.run().calls_this_turn());
    let results = messages[at..].iter().filter(|it| matches!(it, Message::Tool(..)));
    let mut found = Some(results.filter_map(Message::text).collect::<Vec<_>>().join("\n\n"));
    // Told that it was wrong, a small model denies what it said. It does better with less to read.
    if Attempts::of(turn.run()).sent_back.is_some() {
        found = relevance::best_text(&question, &Pages::new(&read).sentences);
        messages.truncate(at + 1);
    }
    let instructions = messages.iter().find(|it| matches!(it, Message::System(_)));
    let instructions = instructions.and_then(Message::text).filter(|it| *it != INSTRUCTIONS);
    let instructions = instructions.unwrap_or(ONLY_ANSWER);
    messages[at] = Message::User(match found.filter(|_| !read.is_empty()) {
        Some(found) => format!("{found}\n\nQuestion: {question}\n{instructions}"),
        // Told earlier how to give up, it would do so with the answer in view.
        None => "Repeat this sentence: I could not find an answer in the documents.".into(),
    });
    messages.retain(|message| match message {
        Message::Assistant(_, calls) => calls.is_empty(),
        other => matches!(other, Message::User(_) | Message::Note(..) | Message::Image(_)),
    });
}
