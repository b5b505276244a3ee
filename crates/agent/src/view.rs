//! What is sent is a view of what is kept.

use std::slice;

use agent_tools::cut;

use crate::{Message, Run, estimate};

/// A [view](crate::Agent::with_view) that keeps the messages within about `tokens`, at four bytes
/// a token. The tools' definitions and the reply come on top.
///
/// The instructions and the latest question are always sent. The oldest turns go first, then the
/// oldest calls of this turn, and at last the newest results are cut short.
///
/// ```
/// # use agent_loop::{Agent, Model, Reply, keep_within};
/// # #[tokio::main] async fn main() -> Result<(), agent_loop::Error> {
/// let model = Model::from_fn(|request| Ok(Reply::text(request.messages.len().to_string())));
/// let agent = Agent::new(model, "Count.", []).with_view(keep_within(50));
/// let mut run = agent.start();
/// for _ in 0..20 {
///     agent.say(&mut run, "How many?").await?;
/// }
/// assert_eq!((run.answer(), run.messages.len()), (Some("4"), 41));
/// # Ok(()) }
/// ```
pub fn keep_within(tokens: u64) -> impl Fn(&Run) -> Vec<Message> + Send + Sync + Clone {
    move |run| {
        let messages = &run.messages;
        let is_instruction = |message: &&Message| matches!(message, Message::System(_));
        let first = messages.iter().take_while(is_instruction).count();
        let question = run.turn_start.message.max(first);
        let Some(asked) = messages.get(question) else { return messages.clone() };
        let room = tokens.saturating_sub(size(&messages[..first]) + size(slice::from_ref(asked)));

        // From the end, so that the work is in step with what is sent, and not with what is kept.
        let (mut start, mut used) = (None, 0);
        for (index, message) in messages.iter().enumerate().skip(first).rev() {
            used += if index == question { 0 } else { size(slice::from_ref(message)) };
            if used > room && start.is_some() {
                break;
            }
            match message {
                Message::Assistant(..) if index > question => start = Some(index),
                Message::User(_) if index <= question => start = Some(index),
                _ => {}
            }
        }

        let start = start.unwrap_or(question);
        let mut view = messages[..first].to_vec();
        if start > question {
            view.push(asked.clone());
            view.extend(with_results_cut(&messages[start..], room));
        } else {
            view.extend_from_slice(&messages[start..]);
        }
        view
    }
}

/// JSON escapes make a result larger than its text, so the cut is tightened until all of it fits.
fn with_results_cut(messages: &[Message], room: u64) -> Vec<Message> {
    let mut bytes =
        usize::try_from(room).unwrap_or(usize::MAX).saturating_mul(estimate::BYTES_A_TOKEN);
    loop {
        let shorten = |message: &Message| match message {
            Message::Tool(id, result) => Message::Tool(id.clone(), cut(result, bytes)),
            other => other.clone(),
        };
        let shortened: Vec<Message> = messages.iter().map(shorten).collect();
        if bytes == 0 || size(&shortened) <= room {
            return shortened;
        }
        bytes = bytes / 5 * 4;
    }
}

fn size(messages: &[Message]) -> u64 {
    estimate::prompt(messages, &[])
}

/// Drops each message whose calls lack a result, and each result that lacks its call.
pub(crate) fn without_loose_ends(view: Vec<Message>) -> Vec<Message> {
    let mut kept = Vec::with_capacity(view.len());
    // Each group is one message, and the results that follow it.
    for group in view.chunk_by(|_, next| matches!(next, Message::Tool(..))) {
        let calls = match &group[0] {
            Message::Tool(..) => continue,
            Message::Assistant(_, calls) => &calls[..],
            _ => &[],
        };
        let results = calls.iter().map(|call| {
            group.iter().find(|result| matches!(result, Message::Tool(id, _) if *id == call.id))
        });
        if let Some(results) = results.collect::<Option<Vec<_>>>() {
            kept.extend([&group[0]].into_iter().chain(results).cloned());
        }
    }
    kept
}
