//! [`Run`]: a conversation, with its messages, calls and costs.

use std::{collections::BTreeMap, sync::Arc, time::SystemTime};

use agent_tools::{CallKey, Image, ToolError};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::format::{self, VERSION};
use crate::{
    About, ActionState, Called, Cause, Error, Message, Spent, Stop, ToolCall,
    delegate::parent::Parent, model::message::CallIds, store::home::Home,
};

const BLOCKED: &str = "(This message was blocked.)";
const CUT: &str = "That reply was cut off. If you are asked to continue, go on from its last word.";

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
    pub(crate) revision: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) saved_at: Option<SystemTime>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    /// Ends each action's id, if a deleted run had this one's name and may have shown the same ids.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) id_suffix: String,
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
    /// The most tokens of messages to send, once a server has refused a request as too large.
    #[serde(skip)]
    pub(crate) request_limit: Option<u64>,
    /// Each place that it was loaded from or saved to. It saves itself to the last.
    #[serde(skip)]
    pub(crate) homes: Vec<Home>,
    /// For a sub-agent: the agent that saves this run inside its own, and its name there.
    #[serde(skip)]
    pub(crate) caller: Option<(Arc<Parent>, String)>,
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

impl Run {
    /// A conversation that holds only its instructions.
    pub fn new(instructions: &str) -> Self {
        Self {
            version: VERSION,
            id: CallKey::random().to_string(),
            revision: String::new(),
            saved_at: None,
            owner: None,
            id_suffix: String::new(),
            stop: Stop::Unfinished,
            messages: vec![Message::System(instructions.into())],
            tool_calls: Vec::new(),
            spent: Spent::default(),
            instructions: instructions.into(),
            turn: LatestTurn::default(),
            sub_runs: BTreeMap::new(),
            kept: Map::new(),
            ids: CallIds::default(),
            request_limit: None,
            homes: Vec::new(),
            caller: None,
        }
    }

    /// The run's random id, which stays the same when it is saved and loaded.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whose conversation it is, if it was [opened for](crate::Runs::open_for) someone.
    pub fn owner(&self) -> Option<&str> {
        self.owner.as_deref()
    }

    /// Gives the conversation to someone. [`Run::checkpoint`] saves that.
    pub fn set_owner(&mut self, owner: &str) {
        self.owner = Some(owner.into());
    }

    /// The answer, if the latest turn ended with one.
    pub fn answer(&self) -> Option<&str> {
        match &self.stop {
            Stop::Answered(answer) => Some(answer),
            _ => None,
        }
    }

    /// The answer of an agent that is [answering](crate::Agent::answering) with a `T`. It is an
    /// error if there is an answer, and it is not a `T`.
    pub fn answer_as<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        self.answer().map(serde_json::from_str).transpose().map_err(|error| {
            let name = std::any::type_name::<T>();
            let advice = "Give `answer_as` the same type as `Agent::answering`.";
            Cause::Setup(format!("the answer is not a `{name}` ({error}). {advice}")).into()
        })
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

    /// Gives the latest turn a whole budget again, so that it can be [resumed](crate::Agent::resume)
    /// after it has run out.
    pub fn renew_budget(&mut self) {
        self.turn.spent = Spent::default();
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
        // An action that waits goes on waiting, and one that was approved still runs, unless the
        // user stopped the turn before it could.
        for index in self.open_calls() {
            let called = &self.tool_calls[index];
            let is_approved =
                self.actions_of(called).iter().any(|it| it.state == ActionState::Approved);
            let goes_on = (is_approved && self.stop != Stop::Cancelled)
                || (called.state.is_started() && self.sub_runs(called).next().is_none());
            if self.waits(called) {
                self.set_result(index, Err(ToolError::Waiting), usize::MAX);
            } else if !goes_on {
                self.give_up(index);
            }
        }
        self.hide_a_blocked_question();
        let (first_message, first_call) = (self.messages.len(), self.tool_calls.len());
        self.turn = LatestTurn { first_message, first_call, ..LatestTurn::default() };
        self.messages.push(Message::User(text.into()));
        self.messages.extend(images.iter().cloned().map(Message::Image));
        self.stop = Stop::Unfinished;
    }

    pub(crate) fn end_turn(&mut self, stop: Stop) {
        if let Stop::Blocked(_) = stop {
            let open = self.open_calls().into_iter().filter(|&index| self.is_latest(index));
            open.collect::<Vec<_>>().into_iter().for_each(|index| self.give_up(index));
        }
        self.stop = stop;
    }

    /// Keeps the start of a reply that the user has seen, so that the model can continue it.
    pub(crate) fn add_cut_reply(&mut self, text: String) {
        if !text.trim().is_empty() {
            self.messages
                .extend([Message::Assistant(text, vec![]), Message::Note(About::Cut, CUT.into())]);
        }
    }

    /// A question that a hook blocked is kept for as long as its turn can be resumed. It must not
    /// be sent with whatever comes next.
    pub(super) fn hide_a_blocked_question(&mut self) {
        if let (Stop::Blocked(_), Some([Message::User(question), rest @ ..])) =
            (&self.stop, self.messages.get_mut(self.turn.first_message..))
            && rest.iter().all(Message::is_image)
        {
            *question = BLOCKED.into();
            self.messages.truncate(self.turn.first_message + 1);
        }
    }

    /// Whether it is the model's turn to speak.
    pub(crate) fn is_mid_turn(&self) -> bool {
        let last = self.messages.iter().rfind(|message| message.text().is_some());
        matches!(last, Some(Message::User(_) | Message::Tool(..) | Message::Note(..)))
    }

    /// Whether the model's latest reply has a call that waits for a person.
    pub(crate) fn is_held_up(&self) -> bool {
        let mut open = self.open_calls().into_iter();
        open.any(|index| self.waits(&self.tool_calls[index]) && self.is_latest(index))
    }

    /// Gives each call an id that no other call of this run has had.
    pub(crate) fn name_calls(&mut self, calls: &mut [ToolCall]) {
        self.ids.make_unique(&self.messages, calls);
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
        let mut run = run.map_err(serde::de::Error::custom)?;
        run.tool_calls
            .iter_mut()
            .for_each(|called| called.action = called.state.action(&called.key));
        // The application may have replaced the messages, so they need not hold every id.
        let ids = run.tool_calls.iter().map(|called| called.call.id.clone()).collect();
        Ok(Self { ids, ..run })
    }
}
