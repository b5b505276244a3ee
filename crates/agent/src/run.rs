//! [`Run`]: a conversation, with all that was said, done and spent in it.

use std::{
    hash::{BuildHasher, RandomState},
    ops::Range,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use agent_tools::ToolError;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};

use crate::{
    Message, Proposal, RunError, Spent, Stop, ToolCall, Verdict, approval::Open, message::CallIds,
};

pub(crate) const VERSION: u64 = 1;

/// Stands where the model had no chance to speak: Mistral refuses a question after a result.
const NO_ANSWER: &str = "(Stopped before answering.)";

/// A conversation of one or more turns. It is plain data, with a versioned serde form.
///
/// It is whole at every moment: each call is followed by a result, if only by one that says that
/// the call has not finished.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    #[serde(deserialize_with = "known_version")]
    version: u64,
    id: String,
    /// How the latest turn ended.
    pub stop: Stop,
    /// The whole conversation.
    pub messages: Vec<Message>,
    /// Each call that the model made, in order.
    pub tool_calls: Vec<Called>,
    /// What it has cost, over all its turns.
    pub spent: Spent,
    pub(crate) turn_start: TurnStart,
    #[serde(skip)]
    pub(crate) ids: CallIds,
    /// Each file that it was read from or saved to, latest last, and a digest of what that held.
    #[serde(skip)]
    pub(crate) files: Vec<(PathBuf, u64)>,
}

/// Where the latest turn began, and what had been spent by then. A budget is for one turn.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct TurnStart {
    pub message: usize,
    spent: Spent,
}

/// A call, and what came of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Called {
    /// What the model asked for.
    pub call: ToolCall,
    /// What the tool said.
    pub result: Result<String, ToolError>,
    /// How long that took.
    pub elapsed: Duration,
    /// If the tool is [an agent](crate::Agent::into_tool), the calls that it ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inner: Vec<Called>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) open: Option<Open>,
}

impl Run {
    /// A conversation that holds only its instructions.
    pub fn new(instructions: &str) -> Self {
        let random = || RandomState::new().hash_one(SystemTime::now());
        Self {
            version: VERSION,
            id: format!("{:016x}{:016x}", random(), random()),
            stop: Stop::Unfinished,
            messages: vec![Message::System(instructions.into())],
            tool_calls: Vec::new(),
            spent: Spent::default(),
            turn_start: TurnStart::default(),
            ids: CallIds::default(),
            files: Vec::new(),
        }
    }

    /// A random name, which it keeps when it is saved.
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

    /// How many times the model called the tool `name`.
    pub fn calls_to(&self, name: &str) -> usize {
        self.tool_calls.iter().filter(|called| called.call.name == name).count()
    }

    /// What the latest turn has cost.
    pub fn this_turn(&self) -> Spent {
        self.spent.since(&self.turn_start.spent)
    }

    /// The calls that wait for a verdict.
    pub fn waiting(&self) -> Vec<Proposal> {
        self.tool_calls[self.open_calls()].iter().filter_map(Called::proposal).collect()
    }

    /// Approves or refuses the waiting call `id`. Nothing runs until the run is
    /// [resumed](crate::Agent::resume), with no call left waiting.
    pub fn decide(&mut self, id: &str, verdict: Verdict) -> Result<(), RunError> {
        let open = self.open_calls();
        let mut calls = self.tool_calls[open].iter_mut();
        let called = calls.find(|called| called.call.id == id && called.proposal().is_some());
        let called = called.ok_or_else(|| RunError::NotWaiting(id.into()))?;
        called.open.get_or_insert_default().verdict = Some(verdict);
        Ok(())
    }

    pub(crate) fn start_turn(&mut self, text: &str) -> Result<(), RunError> {
        self.give_up_open_calls()?;
        if let Some(Message::Tool(..)) = self.messages.last() {
            self.messages.push(Message::Assistant(NO_ANSWER.into(), vec![]));
        }
        self.turn_start = TurnStart { message: self.messages.len(), spent: self.spent };
        self.add_to_turn(text)
    }

    pub(crate) fn add_to_turn(&mut self, text: &str) -> Result<(), RunError> {
        self.give_up_open_calls()?;
        self.messages.push(Message::User(text.into()));
        Ok(())
    }

    /// Calls that a cancelled turn never started stay unmade. Those put up for approval do not lapse.
    fn give_up_open_calls(&mut self) -> Result<(), RunError> {
        if self.stop == Stop::AwaitingApproval {
            return Err(RunError::AwaitingApproval);
        }
        self.open_calls().for_each(|index| self.tool_calls[index].open = None);
        Ok(())
    }

    /// Adds the model's message and, for each of its calls, a result that says "not yet".
    pub(crate) fn add_calls(&mut self, text: String, calls: Vec<ToolCall>) {
        self.messages.push(Message::Assistant(text, calls.clone()));
        for call in calls {
            let (result, open) = (Err(ToolError::Unfinished), Some(Open::default()));
            let called = Called { call, result, elapsed: Duration::ZERO, inner: vec![], open };
            self.messages.push(called.message());
            self.tool_calls.push(called);
        }
    }

    /// Where in `tool_calls` those are that have not been started. They are always the last.
    pub(crate) fn open_calls(&self) -> Range<usize> {
        let open = self.tool_calls.iter().rev().take_while(|called| called.open.is_some());
        self.tool_calls.len() - open.count()..self.tool_calls.len()
    }

    pub(crate) fn set_result(
        &mut self,
        index: usize,
        result: Result<String, ToolError>,
        elapsed: Duration,
    ) {
        let called = &mut self.tool_calls[index];
        (called.result, called.elapsed, called.open) = (result, elapsed, None);
        let is_its_result =
            |it: &&mut _| matches!(it, Message::Tool(id, _) if *id == called.call.id);
        if let Some(message) = self.messages.iter_mut().rfind(is_its_result) {
            *message = called.message();
        }
    }
}

impl Called {
    /// What the model reads: the result, or the error.
    pub fn text(&self) -> String {
        match &self.result {
            // Some providers refuse an empty message.
            Ok(text) if text.trim().is_empty() => "The tool returned nothing.".into(),
            Ok(text) => text.clone(),
            Err(error) => format!("Error: {error}"),
        }
    }

    fn message(&self) -> Message {
        Message::Tool(self.call.id.clone(), self.text())
    }

    fn proposal(&self) -> Option<Proposal> {
        let Some(Open { shown: Some((arguments, preview)), verdict: None }) = &self.open else {
            return None;
        };
        Some(Proposal {
            id: self.call.id.clone(),
            tool: self.call.name.clone(),
            arguments: arguments.parse().unwrap_or_else(|_| arguments.as_str().into()),
            preview: preview.clone(),
        })
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    match u64::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format!(
            "the run has format version {other}, and this release reads version {VERSION}"
        ))),
    }
}
