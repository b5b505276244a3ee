//! The first half of a step: one request to the model, within the budget.

use std::{borrow::Cow, sync::Mutex, time::Instant};

use tokio::time::timeout;
use tracing::Instrument;

use crate::{
    Agent, Error, Event, Limit, Message, Reply, Request, Run, Spent, Stop, ToolChoice, Usage,
    estimate,
    next::Next,
    parent::{Parent, lock},
    spans,
    thinking::{self, Speech},
    typed, view,
};

const NO_CALLS: &str = "Error: no tool can be called now. Answer from what you have read.";

impl Agent {
    /// What the model says and does next, or the limit that stands in the way.
    pub(crate) async fn ask_model(&self, run: &mut Run) -> Result<(String, Next), Error> {
        let spent = |limit| Ok((String::new(), Next::Stop(Stop::Spent(limit))));
        let view = self.view.as_ref().map(|view| view::without_loose_ends(view(run)));
        let tools = self.toolbox.definitions();
        let prompt_tokens = estimate::prompt(view.as_ref().unwrap_or(&run.messages), &tools);

        let left = self.left(run);
        let tokens_left = left.tokens.saturating_sub(prompt_tokens);
        // If several limits have run out, the one on steps is named.
        if left.steps > 0 && tokens_left == 0 {
            return spent(Limit::Tokens);
        } else if left.steps > 0 && left.time.is_zero() {
            return spent(Limit::Time);
        } else if let Err(limit) = self.take(run, Spent { steps: 1, ..Spent::default() }) {
            return spent(limit);
        }

        let (step, tool_choice) = (run.this_turn().steps, self.tool_choice(run));
        let messages = view.map_or(Cow::from(&run.messages), Cow::from);
        self.announce(step, &messages, prompt_tokens);
        let mut request = self.model.request(&messages, &tools, tool_choice);
        request.max_tokens = request.max_tokens.min(tokens_left);

        let mut bill = Bill::open(&mut run.spent, self.parent.as_deref(), prompt_tokens);
        let reply = match timeout(left.time, self.send(request)).await {
            Ok(reply) => reply.inspect_err(|error| bill.waive_unless_read(error))?,
            Err(_) => return spent(Limit::Time),
        };
        let usage = reply.usage.unwrap_or_else(|| estimate::usage(prompt_tokens, &reply));
        let elapsed = bill.close(usage);

        let (text, mut turn) = Next::of(reply, &tools);
        match &mut turn {
            Next::Calls(calls) => run.ids.make_unique(&run.messages, calls),
            Next::BadCall(advice) if *tool_choice == ToolChoice::None => *advice = NO_CALLS.into(),
            _ => {}
        }
        self.tell(Event::Replied { text: &text, calls: turn.calls(), usage, elapsed });
        let (text, turn) = match &self.answer_form {
            Some(form) => form.judge(text, turn),
            None => (text, turn),
        };
        match self.take(run, Spent { tool_calls: turn.calls().len(), ..Spent::default() }) {
            Err(limit) => spent(limit),
            Ok(()) => match turn {
                // It was the budget that cut it off, so a longer reply limit would not help.
                Next::Stop(Stop::CutOff) if tokens_left < self.model.reply_tokens => {
                    spent(Limit::Tokens)
                }
                turn => Ok((text, turn)),
            },
        }
    }

    /// A demand for a call is dropped once there has been one, or the model could never answer.
    fn tool_choice(&self, run: &Run) -> &ToolChoice {
        match &self.tool_choice {
            _ if typed::was_just_missed(&run.messages) => &ToolChoice::Required,
            ToolChoice::Required | ToolChoice::Tool(_) if run.this_turn().tool_calls > 0 => {
                &ToolChoice::Auto
            }
            choice => choice,
        }
    }

    fn announce(&self, step: usize, messages: &[Message], prompt_tokens: u64) {
        self.tell(Event::Asking { step, messages, tools: &self.toolbox.tools });
        // The count is an estimate, and the reply needs room too.
        if let Some(context_tokens) = self.model.silent_context_limit()
            && prompt_tokens > context_tokens / 4 * 3
        {
            self.tell(Event::ContextNearlyFull { prompt_tokens, context_tokens });
        }
    }

    async fn send(&self, request: Request<'_>) -> Result<Reply, Error> {
        let speech = Mutex::new(Speech::default());
        let show = |text: &str| (!text.is_empty()).then(|| self.tell(Event::Text(text)));
        let listener = |piece: &str| _ = show(&lock(&speech).hear(piece));
        let listener = self.model.is_streamed.then_some(&listener as _);

        let span = spans::chat(&self.model, &request);
        let reply = self.model.reply(Request { listener, ..request }).instrument(span.clone());
        let reply = reply.await.inspect_err(|error| spans::record_error(&span, error))?;
        reply.usage.iter().for_each(|&usage| spans::record_usage(&span, usage));
        // A recording, or a server that ignores `stream`, gives all its text at once.
        if self.model.is_streamed && !lock(&speech).has_begun {
            show(thinking::said(&reply.text));
        }
        Ok(reply)
    }
}

/// A request's cost. It is paid when this is dropped, so a request that is cancelled counts too.
struct Bill<'a> {
    spent: &'a mut Spent,
    parent: Option<&'a Parent>,
    started: Instant,
    usage: Usage,
}

impl<'a> Bill<'a> {
    fn open(spent: &'a mut Spent, parent: Option<&'a Parent>, prompt_tokens: u64) -> Self {
        let usage = estimate::usage(prompt_tokens, &Reply::default());
        Self { spent, parent, started: Instant::now(), usage }
    }

    /// A service does not charge for a request that it turned away.
    fn waive_unless_read(&mut self, error: &Error) {
        if !matches!(error, Error::BrokenOff { .. } | Error::TimedOut { .. }) {
            self.usage = Usage::default();
        }
    }

    fn close(mut self, usage: Usage) -> std::time::Duration {
        self.usage = usage;
        self.started.elapsed()
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        let tokens = Spent { usage: self.usage, ..Spent::default() };
        self.spent.add(Spent { time: self.started.elapsed(), ..tokens });
        // Tokens are known only afterwards, so a purse never refuses them.
        self.parent.iter().for_each(|parent| _ = parent.purse.take(tokens));
    }
}
