//! The run keeps every message. If they do not all fit in a request, old results are shortened
//! first, and then the oldest turns are left out.

use std::slice;

use agent_tools::{Tool, cut};
use serde_json::Value;

use crate::{Message, Run, Turn, model::estimate};

/// A result that is cut shorter than this is of no use to the model.
const SHORTEST_RESULT_BYTES: usize = 200;
/// Mistral refuses a user's message straight after a tool's result.
const NO_ANSWER: &str = "(No answer yet.)";
const STEPS_LEFT_OUT: &str = "Your earliest calls for this are left out here, to save room. \
    Do not repeat one that changed something.";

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
        [instructions, newest(history, room, size), turn].concat()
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
    history_tokens: u64,
    pub turns_left_out: usize,
    pub results_shortened: usize,
}

impl Turn<'_> {
    /// The most tokens of earlier turns that a request can carry. Anything older is trimmed.
    pub(super) fn history_tokens(&self) -> u64 {
        // Every step sends the history again, so one step gets only a part of the budget. The part
        // shrinks late in a turn, so that old turns do not use up the tokens that this one needs.
        let affordable = match self.agent.view {
            Some(_) => self.left().tokens / 2,
            None => (self.agent.budget.tokens / 6).min(self.left().tokens / 4),
        };
        affordable.min(self.window_tokens()).min(self.run.request_limit.unwrap_or(u64::MAX))
    }

    /// The most tokens of messages that the model's context window takes.
    pub(super) fn window_tokens(&self) -> u64 {
        let model = &self.agent.model;
        let Some(window) = model.context_tokens() else { return u64::MAX };
        // Our count is an estimate that can be a quarter too low, and the reply needs room too.
        let reply = model.reply_tokens.min((window / 4).min(4_000).max(window / 8));
        let tools = Vec::from_iter(self.agent.offered_tools(self).iter().map(Tool::definition));
        ((window - reply) / 4 * 3).saturating_sub(estimate::prompt(&[], &tools))
    }

    /// `messages`, or else the run's own, as they are to be sent. `None` if they cannot fit.
    pub(super) fn trim(&self, messages: Option<&[Message]>) -> Option<Trimmed> {
        let (parts, window) =
            (Parts::of(self.run, messages.unwrap_or(&self.run.messages)), self.window_tokens());
        // What a refusal has taught is only a guess, so it does not keep a question from being asked.
        let guess = self.run.request_limit.unwrap_or(window).min(window);
        let sent = parts.fit(self.history_tokens(), guess).or_else(|| parts.fit(0, guess));
        sent.or_else(|| parts.fit(0, window))
    }

    /// Less than `refused`. The model may know its limit by now, and otherwise this guesses.
    pub(super) fn trim_further(
        &mut self,
        messages: Option<&[Message]>,
        refused: &Trimmed,
    ) -> Option<Trimmed> {
        if self.window_tokens() >= refused.tokens {
            let without_history =
                (refused.history_tokens > 0).then(|| refused.tokens - refused.history_tokens);
            self.run.request_limit = Some(without_history.unwrap_or(0).max(refused.tokens / 2));
        }
        self.trim(messages).filter(|less| less.tokens < refused.tokens)
    }
}

impl Parts<'_> {
    /// Keeps the earlier turns within `history` tokens, and all the messages within `window`. The
    /// latest results are the last to be shortened.
    fn fit(&self, history: u64, window: u64) -> Option<Trimmed> {
        let room = window.checked_sub(size(self.instructions))?;
        // However long the latest turn is, a quarter is for what was said before it.
        let for_history = history.min(room.saturating_sub(size(self.turn)).max(room / 4));
        let (earlier, history_tokens) = self.history_within(for_history);
        let (left_out, kept) = self.history.split_at(self.history.len() - earlier.len());

        let room = room.checked_sub(history_tokens)?;
        let (steps, results_left_out) = without_oldest_steps(self.turn, room);
        let (latest, mut turn) = (latest_reply(&steps), steps.clone());
        let (old, new) = turn.split_at_mut(latest);
        let mut tokens = size(new) + shorten_oldest_first(old, room.saturating_sub(size(new)));
        // JSON escapes make a result larger than its text, so the cut is tightened until all fits.
        let mut bytes =
            usize::try_from(room).unwrap_or(usize::MAX).saturating_mul(estimate::BYTES_A_TOKEN);
        while tokens > room {
            if bytes < SHORTEST_RESULT_BYTES {
                return None;
            }
            turn.splice(latest.., steps[latest..].iter().map(|it| shortened(it, bytes)));
            (tokens, bytes) = (size(&turn), bytes / 10 * 9);
        }

        let changed = earlier.iter().chain(&turn).zip(kept.iter().chain(&steps));
        Some(Trimmed {
            results_shortened: changed.filter(|(now, was)| now != was).count() + results_left_out,
            turns_left_out: left_out.iter().filter(|it| is_from_user(it)).count(),
            tokens: size(self.instructions) + history_tokens + tokens,
            history_tokens,
            messages: with_every_turn_answered([self.instructions.to_vec(), earlier, turn]),
        })
    }

    /// As much of the earlier turns as fits in `room`, and its size.
    fn history_within(&self, room: u64) -> (Vec<Message>, u64) {
        let add =
            |total, message| Some(total + size(slice::from_ref(message))).filter(|it| *it <= room);
        if let Some(tokens) = self.history.iter().rev().try_fold(0, add) {
            return (self.history.to_vec(), tokens);
        }
        // The turn before this one is the likeliest to be asked about, so its results get room.
        let last = &self.history[self.history.iter().rposition(is_from_user).unwrap_or(0)..];
        let for_results = size(last).saturating_sub(shortest_size(last)).min(room / 2);
        let mut kept = newest(self.history, room - for_results, shortest_size).to_vec();
        let tokens = shorten_oldest_first(&mut kept, room);
        (kept, tokens)
    }
}

/// Even when shortened, a long turn's steps add up. Once they would take over a third of `room`
/// from the latest results, the oldest are left out. Also returns how many results that was.
fn without_oldest_steps(turn: &[Message], room: u64) -> (Vec<Message>, usize) {
    if size(turn) <= room {
        return (turn.to_vec(), 0);
    }
    let starts_step =
        |it: &Message| matches!(it, Message::Assistant(_, calls) if !calls.is_empty());
    let latest = latest_reply(turn);
    let first = turn[..latest].iter().position(starts_step).unwrap_or(latest);
    let room = room.saturating_sub(size(&turn[..first]));
    let (allowed, mut used) = (room.saturating_sub(size(&turn[latest..])).max(room / 3), 0);
    let fitting = (first..latest).rev().take_while(|&at| {
        used += shortest_size(&turn[at..=at]);
        used <= allowed
    });
    let oldest = fitting.filter(|&at| starts_step(&turn[at])).last().unwrap_or(latest);

    let (gone, mut kept) = (&turn[first..oldest], turn[..first].to_vec());
    kept.extend(gone.iter().filter(|it| is_from_user(it)).cloned());
    kept.extend((!gone.is_empty()).then(|| Message::note(STEPS_LEFT_OUT)));
    kept.extend_from_slice(&turn[oldest..]);
    (kept, gone.iter().filter(|it| matches!(it, Message::Tool(..))).count())
}

fn latest_reply(turn: &[Message]) -> usize {
    turn.iter().rposition(|it| matches!(it, Message::Assistant(..))).unwrap_or(0)
}

/// Shortens results and long arguments, until the messages fit in `room` or none is left to
/// shorten. Returns their size.
fn shorten_oldest_first(messages: &mut [Message], room: u64) -> u64 {
    let mut total = size(messages);
    for message in messages {
        if total <= room {
            break;
        }
        let (whole, tokens) = (message.clone(), size(slice::from_ref(message)));
        let others = total.saturating_sub(tokens);
        let mut bytes = room.saturating_sub(others) as usize * estimate::BYTES_A_TOKEN;
        loop {
            *message = shortened(&whole, bytes.max(SHORTEST_RESULT_BYTES));
            total = others + size(slice::from_ref(message));
            if total <= room || bytes <= SHORTEST_RESULT_BYTES {
                break;
            }
            bytes = bytes / 10 * 9;
        }
    }
    total
}

fn shortened(message: &Message, bytes: usize) -> Message {
    let mut message = message.clone();
    match &mut message {
        Message::Tool(_, result) => *result = cut(result, bytes),
        Message::Assistant(_, calls) => {
            for call in calls.iter_mut().filter(|call| call.arguments.len() > bytes) {
                let Ok(Value::Object(mut arguments)) = call.arguments.parse() else { continue };
                for value in arguments.values_mut().filter(|value| value.to_string().len() > bytes)
                {
                    *value = cut(value.as_str().unwrap_or(&value.to_string()), bytes).into();
                }
                call.arguments = Value::from(arguments).to_string();
            }
        }
        _ => {}
    }
    message
}

fn shortest_size(messages: &[Message]) -> u64 {
    size(&Vec::from_iter(messages.iter().map(|it| shortened(it, SHORTEST_RESULT_BYTES))))
}

fn with_every_turn_answered(parts: [Vec<Message>; 3]) -> Vec<Message> {
    let (mut sent, mut after_results) = (Vec::new(), None);
    for message in parts.into_iter().flatten() {
        match &message {
            Message::User(_) => after_results
                .take()
                .into_iter()
                .for_each(|at| sent.insert(at, Message::Assistant(NO_ANSWER.into(), vec![]))),
            Message::Tool(..) => after_results = Some(sent.len() + 1),
            Message::Image(_) => after_results = after_results.map(|at| at + 1),
            Message::Assistant(..) => after_results = None,
            _ => {}
        }
        sent.push(message);
    }
    sent
}

/// The newest whole turns that fit in `room`.
///
/// When some must go, several go at once. A request then starts the same way for many turns, and
/// a service can reuse its work on that start, which is called prompt caching.
pub(crate) fn newest(history: &[Message], room: u64, size: fn(&[Message]) -> u64) -> &[Message] {
    // Count from the end, so that the work depends on what is sent, not on the whole history.
    let mut used = 0;
    let fitting = history.iter().rev().take_while(|message| {
        used = size(slice::from_ref(message)).saturating_add(used);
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
