//! The run keeps every message. Only the newest ones that fit are sent to the model.

use std::slice;

use agent_tools::cut;

use crate::{Message, Run, estimate};

/// A result that is cut shorter than this is of no use to the model.
const SHORTEST_RESULT_BYTES: usize = 200;

/// A [view](crate::Agent::with_view) that drops the oldest turns, to keep the messages within about
/// `tokens`. It always keeps the instructions and the latest turn.
///
/// An agent trims old turns without being asked. Use this to choose the size yourself.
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
        let Parts { instructions, history, turn } = Parts::of(run, &run.messages);
        let room = tokens.saturating_sub(size(instructions) + size(turn));
        [instructions, newest(history, room), turn].concat()
    }
}

/// The three parts of a request's messages.
pub(crate) struct Parts<'a> {
    pub instructions: &'a [Message],
    /// The earlier turns.
    pub history: &'a [Message],
    /// The latest turn, from its question on.
    pub turn: &'a [Message],
}

impl<'a> Parts<'a> {
    /// `messages` are those of `run`, or what a view and hooks have made of them.
    pub fn of(run: &Run, messages: &'a [Message]) -> Self {
        let first = messages.iter().take_while(|it| matches!(it, Message::System(_))).count();
        let (instructions, rest) = messages.split_at(first);
        let ours = run.messages.get(run.turn.first_message..).unwrap_or_default();
        let from_users = (0..rest.len()).rev().filter(|&at| is_from_user(&rest[at]));
        let count = ours.iter().filter(|message| is_from_user(message)).count().max(1);
        // Find the question by its text, since a hook may add a message. Failing that, by position.
        let newest: Vec<usize> = from_users.take(count + 1).collect();
        let by_words = newest.iter().find(|&&at| ours.first() == Some(&rest[at]));
        let question = by_words.or(newest.get(count - 1)).or(newest.last());
        let (history, turn) = rest.split_at(question.copied().unwrap_or(0));
        Self { instructions, history, turn }
    }
}

/// What is sent.
pub(crate) struct Trimmed {
    pub messages: Vec<Message>,
    pub tokens: u64,
    /// How many of `tokens` are for earlier turns.
    pub history_tokens: u64,
    pub results_cut_to: Option<usize>,
}

/// Keeps the earlier turns within `history` tokens, and all the messages within `window`. The
/// latest turn's results are cut only if they cannot fit alone. `None` if even that is not enough.
pub(crate) fn to_fit(
    run: &Run,
    messages: &[Message],
    history: u64,
    window: u64,
) -> Option<Trimmed> {
    let parts = Parts::of(run, messages);
    let fixed = size(parts.instructions) + size(parts.turn);
    let Some(room) = window.checked_sub(fixed) else {
        return with_results_cut(&[parts.instructions, parts.turn].concat(), window);
    };
    let history = newest(parts.history, history.min(room));
    let (messages, history_tokens) =
        ([parts.instructions, history, parts.turn].concat(), size(history));
    Some(Trimmed { messages, tokens: fixed + history_tokens, history_tokens, results_cut_to: None })
}

/// The newest whole turns that fit in `room`.
///
/// When some must go, several go at once. A request then starts the same way for many turns, and
/// a service can reuse its work on that start, which is called prompt caching.
pub(crate) fn newest(history: &[Message], room: u64) -> &[Message] {
    // Count from the end, so that the work depends on what is sent, not on the whole history.
    let mut used = 0;
    let fitting = history.iter().rev().take_while(|message| {
        used += size(slice::from_ref(message));
        used <= room
    });
    let fitting = fitting.count();
    if fitting == history.len() {
        return history;
    }
    let stride = 1 << (fitting / 2).max(1).ilog2();
    let rest = &history[(history.len() - fitting).next_multiple_of(stride).min(history.len())..];
    &rest[rest.iter().position(is_from_user).unwrap_or(rest.len())..]
}

/// JSON escapes make a result larger than its text, so the cut is tightened until all of it fits.
fn with_results_cut(messages: &[Message], room: u64) -> Option<Trimmed> {
    let mut bytes = usize::try_from(room).ok()?.saturating_mul(estimate::BYTES_A_TOKEN);
    while bytes >= SHORTEST_RESULT_BYTES {
        let shorten = |message: &Message| match message {
            Message::Tool(id, result) => Message::Tool(id.clone(), cut(result, bytes)),
            other => other.clone(),
        };
        let messages: Vec<Message> = messages.iter().map(shorten).collect();
        let tokens = size(&messages);
        if tokens <= room {
            return Some(Trimmed {
                messages,
                tokens,
                history_tokens: 0,
                results_cut_to: Some(bytes),
            });
        }
        bytes = bytes / 10 * 9;
    }
    None
}

pub(crate) fn size(messages: &[Message]) -> u64 {
    estimate::prompt(messages, &[])
}

fn is_from_user(message: &Message) -> bool {
    matches!(message, Message::User(_))
}

/// Drops each message whose calls lack a result, and each result that lacks its call.
pub(crate) fn without_loose_ends(view: Vec<Message>) -> Vec<Message> {
    let mut kept = Vec::with_capacity(view.len());
    // Each group is one message, and the results and images that follow it.
    for group in view.chunk_by(|_, next| matches!(next, Message::Tool(..) | Message::Image(_))) {
        let parts: Vec<&[Message]> = group.chunk_by(|_, next| next.is_image()).collect();
        let calls = match &group[0] {
            Message::Tool(..) | Message::Image(_) => continue,
            Message::Assistant(_, calls) => &calls[..],
            _ => &[],
        };
        let results = calls.iter().map(|call| {
            parts.iter().find(|part| matches!(&part[0], Message::Tool(id, _) if *id == call.id))
        });
        if let Some(results) = results.collect::<Option<Vec<_>>>() {
            kept.extend([&parts[0]].into_iter().chain(results).copied().flatten().cloned());
        }
    }
    kept
}
