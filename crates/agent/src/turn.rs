//! [`Turn`]: a run while an agent works on it, and what that agent may still spend.

use std::time::{Duration, Instant};

use agent_tools::Context;
use serde::Serialize;
use tokio::time::timeout;
use tracing::Instrument;

use crate::{
    Agent, Budget, Error, Event, Limit, Message, Model, ModelError, Proposal, Reasoning, Reply,
    Request, Run, Spent, Stop, ToolCall, ToolChoice, Usage, Verdict, approval::Approver, estimate,
    parent::Parent, spans, thinking,
};

/// One turn of a conversation: all the steps from the user's message to the answer.
///
/// A [`Hook`](crate::Hook) gets this, to read the run and to do work on the turn's budget.
pub struct Turn<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) run: &'a mut Run,
    /// The calls that hooks have asked for, which come before the next request.
    pub(crate) queued: Vec<ToolCall>,
    /// What the model thought before its latest reply, until that reply is added to the run.
    pub(crate) reasoning: Option<Box<Reasoning>>,
    pub(crate) offers_tools: bool,
}

impl<'a> Turn<'a> {
    pub(crate) fn new(agent: &'a Agent, run: &'a mut Run) -> Self {
        Self { agent, run, queued: Vec::new(), reasoning: None, offers_tools: true }
    }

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
        self.queued.push(ToolCall::new(name, arguments.to_string()));
    }

    /// Leaves the tools out of this turn's requests from now on, so that the model can only answer.
    pub fn offer_no_tools(&mut self) {
        self.offers_tools = false;
    }

    /// Asks the agent's model something outside the conversation, with no tools and no hooks. The
    /// turn's budget pays for the tokens and the time. It does not count as a step.
    pub async fn ask(&mut self, messages: &[Message]) -> Result<Reply, Error> {
        self.ask_of(&self.agent.model, messages).await
    }

    /// As [`Turn::ask`], for another model.
    pub async fn ask_of(&mut self, model: &Model, messages: &[Message]) -> Result<Reply, Error> {
        let request = model.request(messages, &[], &ToolChoice::Auto);
        let (reply, usage, elapsed) =
            self.send(model, request, estimate::prompt(messages, &[])).await?;
        let text = thinking::said(&reply.text).to_owned();
        self.tell(Event::HookAsked { messages, text: &text, usage, elapsed });
        Ok(Reply { text, ..reply })
    }

    /// What this turn may still spend.
    pub fn left(&self) -> Budget {
        let left = self.agent.budget.less(&self.run.this_turn());
        self.parent().map_or(left, |parent| left.within(parent.purse.left()))
    }

    /// How many tokens of earlier turns a request can carry. Anything older is trimmed.
    pub fn history_tokens(&self) -> u64 {
        // Every step sends the history again, so one step gets only a part of the budget. The part
        // shrinks late in a turn, so that old turns do not use up the tokens that this one needs.
        let affordable = (self.agent.budget.tokens / 6).min(self.left().tokens / 4);
        affordable.min(self.run.history_limit.unwrap_or(u64::MAX))
    }

    /// The most tokens of messages that the model's context window takes.
    pub(crate) fn window_tokens(&self) -> u64 {
        let (model, tools) = (&self.agent.model, &self.agent.toolbox);
        let Some(window) = model.context_tokens() else { return u64::MAX };
        // Our count is an estimate that can be a quarter too low, and the reply needs room too.
        let reply = model.reply_tokens.min(window / 8);
        ((window - reply) / 4 * 3).saturating_sub(estimate::prompt(&[], &tools.definitions()))
    }

    /// Adds a reply that has no calls.
    pub(crate) fn add_reply(&mut self, text: String) {
        self.run.messages.extend(self.reasoning.take().map(Message::Reasoning));
        self.run.messages.push(Message::Assistant(text, vec![]));
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.agent.observer)(event);
    }

    pub(crate) fn parent(&self) -> Option<&'a Parent> {
        self.agent.parent.as_deref()
    }

    /// Pays in advance for steps or calls, if the budget has room for them.
    pub(crate) fn take(&mut self, cost: Spent) -> Result<(), Stop> {
        self.left().covers(&cost).map_err(Stop::Spent)?;
        self.parent().iter().try_for_each(|it| it.purse.take(cost)).map_err(Stop::Spent)?;
        self.run.pay(cost);
        Ok(())
    }

    /// The tokens that are left for the reply to a prompt of this size.
    pub(crate) fn tokens_after(&self, prompt_tokens: u64) -> Result<u64, Stop> {
        let left = self.left();
        match left.tokens.saturating_sub(prompt_tokens) {
            0 => Err(Stop::Spent(Limit::Tokens)),
            _ if left.time.is_zero() => Err(Stop::Spent(Limit::Time)),
            tokens => Ok(tokens),
        }
    }

    /// Sends one request within the budget, and pays for it.
    pub(crate) async fn send(
        &mut self,
        model: &Model,
        mut request: Request<'_>,
        prompt_tokens: u64,
    ) -> Result<(Reply, Usage, Duration), Error> {
        request.max_tokens = request.max_tokens.min(self.tokens_after(prompt_tokens)?);
        if let Some(window) = model.context_tokens() {
            request.max_tokens =
                request.max_tokens.min(window.saturating_sub(prompt_tokens).max(1));
        }
        let (span, time) = (spans::chat(model, &request), self.left().time);
        let usage = estimate::usage(prompt_tokens, &Reply::default());
        let mut bill =
            Bill { parent: self.parent(), run: self.run, started: Instant::now(), usage };
        let reply = timeout(time, model.reply(request).instrument(span.clone())).await;
        let reply = reply.map_err(|_| Stop::Spent(Limit::Time))?.inspect_err(|error| {
            spans::record_error(&span, error);
            if !error.may_have_been_served() {
                bill.usage = Usage::default();
            }
        })?;
        reply.usage.iter().for_each(|&usage| spans::record_usage(&span, usage));
        bill.usage = reply.usage.unwrap_or_else(|| estimate::usage(prompt_tokens, &reply));
        reply.notices.iter().for_each(|notice| (self.agent.observer)(Event::Notice(notice)));
        Ok((reply, bill.usage, bill.started.elapsed()))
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

impl Model {
    /// Asks one thing with no agent: no tools, no hooks and no budget. In a hook, use [`Turn::ask`].
    pub async fn ask(&self, messages: &[Message]) -> Result<Reply, ModelError> {
        let reply = self.reply(self.request(messages, &[], &ToolChoice::Auto)).await?;
        Ok(Reply { text: thinking::said(&reply.text).into(), ..reply })
    }
}

/// A request's cost. It is paid when this is dropped, so a request that is cancelled counts too.
struct Bill<'a> {
    run: &'a mut Run,
    parent: Option<&'a Parent>,
    started: Instant,
    usage: Usage,
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        let tokens = Spent { usage: self.usage, ..Spent::default() };
        self.run.pay(Spent { time: self.started.elapsed(), ..tokens });
        // Tokens are counted after they are used, so the purse never refuses them.
        self.parent.iter().for_each(|parent| _ = parent.purse.take(tokens));
    }
}
