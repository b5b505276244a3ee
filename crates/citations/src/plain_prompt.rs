//! [`PlainPrompt`]: a small model is asked only to answer.

use agent_loop::{Error, Flow, Hook, Message, Turn};

use crate::{ADMISSION, MustSearch, evidence, hook::Attempts, pages::Pages, relevance};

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
        } else if !turn.run().calls_this_turn().is_empty() {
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
    let mut found = results.filter_map(Message::text).collect::<Vec<_>>().join("\n\n");
    let mut may_answer = !read.is_empty();
    // Told that it was wrong, a small model denies what it said. It does better with less to read.
    if Attempts::of(turn.run()).sent_back.is_some() && may_answer {
        let best = relevance::best_text(&question, &Pages::new(&read).sentences);
        may_answer = best.is_some();
        found = best.unwrap_or("Nothing relevant was found in the documents.".into());
        messages.truncate(at + 1);
    }
    // Only now is it told how to give up. Told earlier, it does so with the answer in view.
    let task = match &messages[0] {
        Message::System(instructions) if may_answer => instructions.clone(),
        _ if may_answer => String::new(),
        _ => format!("Reply with only this sentence: {ADMISSION}"),
    };
    messages[at] = Message::User(format!("{found}\n\nQuestion: {question}\n{task}"));
    messages.retain(|message| match message {
        Message::Assistant(_, calls) => calls.is_empty(),
        other => matches!(other, Message::User(_) | Message::Note(..) | Message::Image(_)),
    });
}
