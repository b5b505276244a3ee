//! One turn, from the user's message to the answer. To follow it, read `agent_loop.rs`, `asking.rs`
//! and `calling.rs`. This file has [`Turn`], the state that they share.

mod agent_loop;
mod asking;
mod calling;

pub(crate) mod budget;
pub(crate) mod event;
pub(crate) mod hook;
mod screen;
mod spans;
mod spending;
pub(crate) mod stream;
pub(crate) mod summarise;
pub(crate) mod trim;
pub(crate) mod typed;

use std::{mem, sync::Arc};

use agent_tools::{Context, Tool, ToolError};
use screen::Screen;
use serde::Serialize;

use crate::{
    About, Agent, Called, Cause, Error, Event, Message, Model, Proposal, Reasoning, Reply, Run,
    Stop, ToolCall, ToolChoice, Verdict,
    action::{approval::Approver, toolbox::find},
    delegate::parent::Parent,
    model::{estimate, thinking},
};

/// One turn of a conversation: all the steps from the user's message to the answer.
///
/// A [`Hook`](crate::Hook) gets this, to read the run and to do work on the turn's budget.
pub struct Turn<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) run: &'a mut Run,
    /// The calls that hooks have asked for, which come before the next request.
    queued: Vec<ToolCall>,
    /// For each call of the latest reply, why it cannot be made, if it cannot.
    turned_away: Vec<Option<ToolError>>,
    /// What the model thought before its latest reply, until that reply is added to the run.
    reasoning: Option<Box<Reasoning>>,
    screen: Option<Arc<Screen>>,
    /// The hooks that are in the middle of `before_request`.
    busy_hooks: Vec<usize>,
    offers_tools: bool,
    /// Whether a hook is being shown a request that is not its own agent's conversation.
    is_aside: bool,
    /// Whether the model has just answered in prose, where a type was asked for.
    is_asked_for_the_form: bool,
    has_ended: bool,
}

/// What a hook can do.
impl Turn<'_> {
    /// The conversation so far.
    pub fn run(&self) -> &Run {
        self.run
    }

    /// What the user said to start this turn.
    pub fn question(&self) -> &str {
        self.run.question()
    }

    /// The values that the agent was given with [`with_context`](crate::Agent::with_context).
    pub fn context(&self) -> &Context {
        &self.agent.toolbox.context
    }

    /// How many answers hooks have sent back in this turn.
    pub fn sent_back(&self) -> usize {
        self.run.turn.sent_back
    }

    /// Saves `value` with the run. [`Run::kept`] reads it, in this turn or a later one.
    pub fn keep(&mut self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        self.run.kept.insert(name.into(), serde_json::to_value(value).map_err(Error::hook)?);
        Ok(())
    }

    /// Queues a tool call, which runs before the next request as if the model had made it. The call
    /// needs approval and counts against the budget like any other.
    pub fn call(&mut self, name: &str, arguments: impl ToString) {
        self.queued.extend((!self.is_aside).then(|| ToolCall::new(name, arguments.to_string())));
    }

    /// Leaves the tools out of this turn's requests from now on, so that the model can only answer.
    pub fn offer_no_tools(&mut self) {
        self.offers_tools &= self.is_aside;
    }

    /// Asks the agent's model something outside the conversation, with no tools. The turn's budget
    /// pays for the tokens and the time. It does not count as a step.
    ///
    /// The request passes each hook's [`before_request`](crate::Hook::before_request).
    pub async fn ask(&mut self, messages: &[Message]) -> Result<Reply, Error> {
        self.ask_of(&self.agent.model, messages).await
    }

    /// As [`Turn::ask`], for another model.
    pub async fn ask_of(&mut self, model: &Model, messages: &[Message]) -> Result<Reply, Error> {
        let (mut messages, was_aside) = (messages.to_vec(), mem::replace(&mut self.is_aside, true));
        let checked = self.agent.check_request(self, &mut messages).await;
        self.is_aside = was_aside;
        checked?;
        let request = model.request(&messages, &[], &ToolChoice::Auto);
        let (reply, usage, elapsed) =
            self.send(model, request, estimate::prompt(&messages, &[])).await?;
        let text = thinking::said(&reply.text).to_owned();
        self.tell(Event::HookAsked { messages: &messages, text: &text, usage, elapsed });
        Ok(Reply { text, ..reply })
    }
}

/// What the loop does to the run.
impl<'a> Turn<'a> {
    fn start(agent: &'a Agent, run: &'a mut Run) -> Self {
        if run.is_mid_turn() {
            run.stop = Stop::Unfinished;
        }
        Self {
            agent,
            run,
            queued: Vec::new(),
            turned_away: Vec::new(),
            reasoning: None,
            screen: None,
            busy_hooks: Vec::new(),
            offers_tools: true,
            is_aside: false,
            is_asked_for_the_form: false,
            has_ended: false,
        }
    }

    /// Adds what the user has said meanwhile, and says why the model is not to be asked, if it is not.
    fn reason_to_pause(&mut self) -> Option<Stop> {
        let said = self.agent.remote.iter().flat_map(|remote| remote.take_messages());
        self.run.messages.extend(said.map(Message::User));
        if !self.run.is_mid_turn() {
            return Some(self.run.stop.clone());
        }
        self.run.stop = Stop::Unfinished;
        self.run.is_held_up().then_some(Stop::AwaitingApproval)
    }

    fn add_calls(&mut self, text: String, calls: Vec<ToolCall>) {
        let first = self.run.tool_calls.len();
        self.run.add_calls(text, calls);
        for (index, error) in (first..).zip(mem::take(&mut self.turned_away)) {
            let Some(error) = error else { continue };
            self.run.fail(index, error);
            self.tell(Event::Called(&self.run.tool_calls[index]));
        }
    }

    fn add_answer(&mut self, text: String) -> Stop {
        self.run.messages.extend(self.reasoning.take().map(Message::Reasoning));
        self.run.messages.push(Message::Assistant(text.clone(), vec![]));
        self.turned_away.clear();
        Stop::Answered(text)
    }

    fn send_back(&mut self, text: String, reason: String) {
        self.add_answer(text);
        self.run.messages.push(Message::Note(About::Correction, reason));
    }

    /// Whether a call has to wait for an earlier one of its reply, because either runs in order.
    fn is_held_back(&self, tools: &[Tool], index: usize) -> bool {
        let in_order = |it: &Called| find(tools, &it.call.name).is_ok_and(Tool::is_in_order);
        self.run.open_before(index).any(|it| in_order(it) || in_order(&self.run.tool_calls[index]))
    }

    /// For a call that has ended without running.
    fn report(&mut self, index: usize) -> Result<(), Error> {
        self.run.report_if_late(index);
        self.tell_result(index)
    }

    /// A mistake in the program is for its programmer, and not for the model.
    fn tell_result(&self, index: usize) -> Result<(), Error> {
        self.tell(Event::Called(&self.run.tool_calls[index]));
        match &self.run.tool_calls[index].result {
            Err(ToolError::Setup(mistake)) => Err(Cause::Setup(mistake.clone()).into()),
            _ => Ok(()),
        }
    }

    fn new_screen(&mut self) -> Arc<Screen> {
        let screen = Screen::new(self.agent.observer.clone(), self.agent.answer_form.clone());
        self.screen.insert(screen.into()).clone()
    }

    async fn end(mut self, stop: Stop) -> Result<(), Error> {
        self.stop(stop);
        self.run.checkpoint().await?;
        self.tell(Event::Stopped(self.run));
        Ok(())
    }

    async fn fail(mut self, error: Error) -> Result<(), Error> {
        self.has_ended = true;
        self.run.checkpoint().await.ok();
        Err(error)
    }

    fn stop(&mut self, stop: Stop) {
        self.has_ended = true;
        self.run.add_cut_reply(self.screen.take().map(|it| it.set("")).unwrap_or_default());
        if !self.run.is_mid_turn() && stop == Stop::Cancelled {
            return;
        }
        if let (Stop::Untyped(text), true) = (&stop, self.run.is_mid_turn()) {
            self.add_answer(text.clone());
        }
        self.run.end_turn(stop);
    }

    fn tell(&self, event: Event<'_>) {
        (self.agent.observer)(event);
    }

    pub(crate) fn parent(&self) -> Option<&'a Parent> {
        self.agent.parent.as_deref()
    }

    /// The verdict on an action, or `None` if it will come later. `inner` is a sub-agent's approver.
    pub(crate) async fn ask_approval(&self, inner: Approver, call: Proposal) -> Option<Verdict> {
        let approver = inner.or(&self.agent.toolbox.approver);
        match self.parent() {
            Some(parent) => parent.ask_approval(approver, call).await,
            None => approver.ask(call).await,
        }
    }
}

/// A turn whose future is dropped has been cancelled.
impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if !self.has_ended && !std::thread::panicking() {
            self.stop(Stop::Cancelled);
            self.run.save_in_the_background();
            self.tell(Event::Stopped(self.run));
        }
    }
}

impl Agent {
    /// Every tool that a call could be for, offered now or not.
    fn all_tools(&self, run: &Run) -> Vec<Tool> {
        let mut tools = self.toolbox.tools.clone();
        tools.extend(run.pager().filter(|pager| find(&self.toolbox.tools, pager.name()).is_err()));
        tools.extend(self.answer_form.as_ref().map(|form| form.tool.clone()));
        tools
    }

    fn offered_tools(&self, turn: &Turn<'_>) -> Vec<Tool> {
        let mut tools = if turn.offers_tools { self.all_tools(turn.run) } else { Vec::new() };
        tools.retain(|tool| {
            self.conditions.iter().all(|(name, holds)| name != tool.name() || holds(turn))
        });
        tools
    }
}
