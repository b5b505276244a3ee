//! [`Run`]: a conversation, with its messages, calls and costs.

use std::{collections::BTreeMap, sync::Arc};

use agent_tools::{CallKey, Image, ToolError};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::format::{self, VERSION};
use crate::{
    ActionState, Called, Message, RunStore, Spent, Stop, ToolCall, message::CallIds, run::Stage,
};

/// Fills in for a missing answer, because Mistral refuses a question straight after a tool result.
const NO_ANSWER: &str = "(Stopped before answering.)";
const BLOCKED: &str = "(This message was blocked.)";

/// A conversation of one or more turns. It is plain data, with a versioned serde form.
///
/// You can cancel or save it at any moment, and its history is still valid: each call is followed
/// by a result, even if that result only says that the call has not finished.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub struct Run {
    version: u64,
    id: String,
    /// A random id for the latest save.
    pub(super) revision: String,
    /// How the latest turn ended.
    pub stop: Stop,
    /// The whole conversation.
    pub messages: Vec<Message>,
    /// Each call that this agent's model made, in order. [`Run::calls`] adds its sub-agents'.
    pub tool_calls: Vec<Called>,
    /// What it has cost, over all its turns.
    pub spent: Spent,
    /// The instructions that its first message was made from.
    instructions: String,
    pub(crate) turn: LatestTurn,
    /// The runs of each call's sub-agents, with their names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) sub_runs: BTreeMap<CallKey, Vec<(String, Run)>>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(crate) kept: Map<String, Value>,
    #[serde(skip)]
    ids: CallIds,
    /// The most tokens of old turns to send, once a server has refused a request as too large.
    #[serde(skip)]
    pub(crate) history_limit: Option<u64>,
    /// Each place that it was loaded from or saved to. It saves itself to the last.
    #[serde(skip)]
    pub(super) homes: Vec<Home>,
}

/// Where the latest turn began, and what it has spent. A budget is for one turn.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct LatestTurn {
    pub first_message: usize,
    first_call: usize,
    spent: Spent,
    #[serde(default)]
    pub sent_back: usize,
}

/// A place in a store.
#[derive(Clone)]
pub(super) struct Home {
    pub store: Arc<dyn RunStore>,
    pub name: String,
    /// The revisions that the store may hold now. There are several after an interrupted save.
    pub revisions: Vec<Option<String>>,
    /// Whether it was loaded in the middle of an action, which another process may still be running.
    pub may_be_in_use: bool,
}

impl Run {
    /// A conversation that holds only its instructions.
    pub fn new(instructions: &str) -> Self {
        Self {
            version: VERSION,
            id: CallKey::random().to_string(),
            revision: String::new(),
            stop: Stop::Unfinished,
            messages: vec![Message::System(instructions.into())],
            tool_calls: Vec::new(),
            spent: Spent::default(),
            instructions: instructions.into(),
            turn: LatestTurn::default(),
            sub_runs: BTreeMap::new(),
            kept: Map::new(),
            ids: CallIds::default(),
            history_limit: None,
            homes: Vec::new(),
        }
    }

    /// The run's random id, which stays the same when it is saved and loaded.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The answer, if the latest turn ended with one.
    pub fn answer(&self) -> Option<&str> {
        match &self.stop {
            Stop::Answered(answer) => Some(answer),
            _ => None,
        }
    }

    /// The answer of an agent that is [answering](crate::Agent::answering) with a `T`.
    pub fn answer_as<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.answer()?).ok()
    }

    /// What the user said to start the latest turn.
    pub fn question(&self) -> &str {
        match self.messages.get(self.turn.first_message) {
            Some(Message::User(text)) => text,
            _ => "",
        }
    }

    /// Where in [`Run::messages`] the latest turn starts.
    pub fn turn_start(&self) -> usize {
        self.turn.first_message
    }

    /// What the latest turn has cost.
    pub fn this_turn(&self) -> Spent {
        self.turn.spent
    }

    /// Every call, each followed by those that sub-agents made for it.
    pub fn calls(&self) -> Vec<&Called> {
        self.calls_from(0)
    }

    /// As [`Run::calls`], for the latest turn only.
    pub fn calls_this_turn(&self) -> Vec<&Called> {
        self.calls_from(self.turn.first_call)
    }

    /// How many times the tool `name` was called, by sub-agents too.
    pub fn calls_to(&self, name: &str) -> usize {
        self.calls().iter().filter(|called| called.call.name == name).count()
    }

    /// The runs of the [sub-agents](crate::Agent::into_tool) that worked on a call.
    pub fn sub_runs(&self, called: &Called) -> impl Iterator<Item = &Self> + use<'_> {
        self.sub_runs.get(&called.key).into_iter().flatten().map(|(_, run)| run)
    }

    /// What a hook has [kept](crate::Turn::keep) under `name`.
    pub fn kept<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.kept.get(name)?).ok()
    }

    fn calls_from(&self, first: usize) -> Vec<&Called> {
        let mut calls = Vec::new();
        for called in self.tool_calls.iter().skip(first) {
            calls.push(called);
            calls.extend(self.sub_runs(called).flat_map(Self::calls));
        }
        calls
    }

    pub(crate) fn pay(&mut self, cost: Spent) {
        self.spent.add(cost);
        self.turn.spent.add(cost);
    }

    /// Puts the agent's present instructions in place of those that the run was last given.
    pub(crate) fn instruct(&mut self, instructions: &str) {
        if self.instructions != instructions
            && let Some(Message::System(text)) = self.messages.first_mut()
        {
            *text = text.replacen(&self.instructions, instructions, 1);
            self.instructions = instructions.into();
        }
    }

    pub(crate) fn start_turn(&mut self, text: &str, images: &[Image]) {
        self.close_open_calls();
        if let Some(Message::Tool(..)) = self.last_words() {
            self.messages.push(Message::Assistant(NO_ANSWER.into(), vec![]));
        }
        let (first_message, first_call) = (self.messages.len(), self.tool_calls.len());
        self.turn = LatestTurn { first_message, first_call, ..LatestTurn::default() };
        self.messages.push(Message::User(text.into()));
        self.messages.extend(images.iter().cloned().map(Message::Image));
        self.stop = Stop::Unfinished;
    }

    pub(crate) fn end_turn(&mut self, stop: Stop) {
        if stop != Stop::AwaitingApproval {
            self.close_open_calls();
        }
        // Left in the history, a question that a hook has blocked would be sent with the next one.
        if let (Stop::Blocked(_), Some([Message::User(question), rest @ ..])) =
            (&stop, self.messages.get_mut(self.turn.first_message..))
            && rest.iter().all(Message::is_image)
        {
            *question = BLOCKED.into();
            self.messages.truncate(self.turn.first_message + 1);
        }
        self.stop = stop;
    }

    /// Whether the latest turn is waiting for the model to reply.
    pub(crate) fn is_mid_turn(&self) -> bool {
        let is_unanswered = matches!(self.last_words(), Some(Message::User(_) | Message::Tool(..)));
        is_unanswered && !matches!(self.stop, Stop::Blocked(_))
    }

    fn last_words(&self) -> Option<&Message> {
        self.messages.iter().rfind(|message| message.text().is_some())
    }

    /// Gives each call an id that no other call of this run has had.
    pub(crate) fn name_calls(&mut self, calls: &mut [ToolCall]) {
        self.ids.make_unique(&self.messages, calls);
    }

    /// Adds the model's message and, for each of its calls, a result that says "not yet".
    pub(crate) fn add_calls(&mut self, text: String, calls: Vec<ToolCall>) {
        self.messages.push(Message::Assistant(text, calls.clone()));
        for called in calls.into_iter().map(Called::new) {
            self.messages.push(called.message());
            self.tool_calls.push(called);
        }
    }

    /// The indexes in `tool_calls` of the calls that have no result yet.
    pub(crate) fn open_calls(&self) -> Vec<usize> {
        (0..self.tool_calls.len())
            .filter(|&at| self.tool_calls[at].stage != Stage::Closed)
            .collect()
    }

    /// Changes a call, and with it the message in which the model reads its result.
    pub(crate) fn update(&mut self, index: usize, change: impl FnOnce(&mut Called)) {
        let called = &mut self.tool_calls[index];
        change(called);
        let is_its_result = |it: &_| matches!(it, Message::Tool(id, _) if *id == called.call.id);
        let Some(at) = self.messages.iter().rposition(is_its_result) else { return };
        // An action of an earlier turn can get its result late.
        if at < self.turn.first_message {
            self.turn.first_message += called.new_images.len();
        }
        let result = called.message();
        let images = called.new_images.drain(..).map(Message::Image);
        self.messages.splice(at..=at, [result].into_iter().chain(images));
    }

    /// Gives up on each call that has no result. An action among them stays listed.
    fn close_open_calls(&mut self) {
        self.open_calls().into_iter().for_each(|index| self.give_up(index));
    }

    pub(crate) fn give_up(&mut self, index: usize) {
        self.update(index, |called| {
            called.close(Err(called.result.clone().err().unwrap_or(ToolError::Unfinished)));
        });
        self.close_sub_runs(index);
    }

    pub(crate) fn keep_sub_run(&mut self, index: usize, name: String, run: Self) {
        // From now on, a crash must not be reported to the model as "nothing was changed".
        if run.calls().iter().any(|called| called.state() == Some(ActionState::Unknown)) {
            self.update(index, |called| called.result = Err(ToolError::OutcomeUnknown));
        }
        let runs = self.sub_runs.entry(self.tool_calls[index].key.clone()).or_default();
        match runs.iter_mut().find(|(known, _)| *known == name) {
            Some((_, saved)) => *saved = run,
            None => runs.push((name, run)),
        }
    }

    /// Closes the open calls of a finished call's sub-agents, since nothing will resume them.
    pub(crate) fn close_sub_runs(&mut self, index: usize) {
        let sub_runs = self.sub_runs.get_mut(&self.tool_calls[index].key);
        sub_runs.into_iter().flatten().for_each(|(_, run)| run.close_open_calls());
    }
}

impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// Reads any released format.
impl<'de> Deserialize<'de> for Run {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = format::upgrade(Value::deserialize(deserializer)?);
        let run = json.and_then(|json| Self::deserialize(json).map_err(|error| error.to_string()));
        let run = run.map_err(serde::de::Error::custom)?;
        // The application may have replaced the messages, so they need not hold every id.
        let ids = run.tool_calls.iter().map(|called| called.call.id.clone()).collect();
        Ok(Self { ids, ..run })
    }
}

impl std::fmt::Debug for Home {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}
