//! The first half of a step: one request to the model, and the hooks before and after it.

use agent_http::RefusalKind;
use parking_lot::Mutex;

use crate::{
    Agent, Cause, Error, Event, Flow, Limit, Message, Request, Spent, Stop, ToolChoice, Turn,
    backend::Shown,
    estimate,
    next::Next,
    thinking::{self, Speech},
    trim::{self, Trimmed},
    typed,
};

const NO_CALLS: &str = "Error: no tool can be called now. Answer from what you have read.";

impl Agent {
    /// What the model says, and what is to happen next.
    pub(crate) async fn ask_model(&self, turn: &mut Turn<'_>) -> Result<(String, Next), Error> {
        let (text, next) = match self.messages_from_hooks(turn).await? {
            _ if !turn.queued.is_empty() => {
                let mut calls = std::mem::take(&mut turn.queued);
                turn.run.name_calls(&mut calls);
                (String::new(), Next::Calls(calls))
            }
            messages => self.ask_with_less_until_it_fits(turn, messages.as_deref()).await?,
        };
        turn.take(Spent { tool_calls: next.calls().len(), ..Spent::default() })?;
        match next {
            Next::Answer => self.check_answer(turn, text).await,
            next => Ok((text, next)),
        }
    }

    /// The messages, as the view and the hooks have changed them. If the agent has neither, this
    /// returns `None`, which saves copying the conversation.
    async fn messages_from_hooks(
        &self,
        turn: &mut Turn<'_>,
    ) -> Result<Option<Vec<Message>>, Error> {
        let mut messages = match &self.view {
            Some(view) => view(turn.run),
            None if self.hooks.is_empty() => return Ok(None),
            None => turn.run.messages.clone(),
        };
        for hook in &self.hooks {
            match hook.before_request(turn, &mut messages).await? {
                Flow::Pass => {}
                // The request goes ahead, so a later hook, such as redaction, must still run.
                Flow::SendBack(reason) => messages.push(Message::User(reason)),
                Flow::End(reason) => return Err(Stop::Blocked(reason).into()),
            }
        }
        Ok(Some(trim::without_loose_ends(messages)))
    }

    /// Retries with fewer old turns when a server refuses a request as too large. With some
    /// servers, that is the only way to learn the size of the context window.
    async fn ask_with_less_until_it_fits(
        &self,
        turn: &mut Turn<'_>,
        messages: Option<&[Message]>,
    ) -> Result<(String, Next), Error> {
        let step = Spent { steps: 1, ..Spent::default() };
        turn.left().covers(&step).map_err(Stop::Spent)?;
        let mut trimmed = self.trim(turn, messages)?;
        turn.tokens_after(trimmed.tokens)?;
        turn.take(step)?;
        loop {
            match self.ask_once(turn, &trimmed).await {
                Err(error) if is_too_large(&error) && trimmed.history_tokens > 0 => {
                    turn.run.history_limit = Some(trimmed.history_tokens / 2);
                    trimmed = self.trim(turn, messages)?;
                }
                outcome => return outcome,
            }
        }
    }

    fn trim(&self, turn: &Turn<'_>, messages: Option<&[Message]>) -> Result<Trimmed, Stop> {
        let history = match self.view {
            // The view has chosen what to send, so trim more only if the server or the budget
            // forces it.
            Some(_) => turn.run.history_limit.unwrap_or(u64::MAX).min(turn.left().tokens / 2),
            None => turn.history_tokens(),
        };
        let (messages, window) = (messages.unwrap_or(&turn.run.messages), turn.window_tokens());
        let trimmed = trim::to_fit(turn.run, messages, history, window).ok_or(Stop::ContextFull)?;
        if let Some(bytes) = trimmed.results_cut_to {
            turn.tell(Event::ResultsCut { bytes });
        }
        Ok(trimmed)
    }

    async fn ask_once(&self, turn: &mut Turn<'_>, sent: &Trimmed) -> Result<(String, Next), Error> {
        let (model, toolbox, messages) = (&self.model, &self.toolbox, &sent.messages);
        let (offered, tools, tool_choice) = match turn.offers_tools {
            true => (&toolbox.tools[..], toolbox.definitions(), self.tool_choice(turn)),
            false => (&[][..], Vec::new(), &ToolChoice::Auto),
        };
        let prompt_tokens = sent.tokens + estimate::prompt(&[], &tools);
        let tokens_left = turn.tokens_after(prompt_tokens)?;
        let step = turn.run.this_turn().steps;
        turn.tell(Event::Asking { step, messages, tools: offered });

        let speech = Mutex::new(Speech::default());
        let show = |text: &str| (!text.is_empty()).then(|| (self.observer)(Event::Text(text)));
        let listener = |piece: Shown<'_>| {
            if let Shown::Text(piece) = piece {
                show(&speech.lock().hear(piece));
            }
        };
        let listener = model.is_streamed.then_some(&listener as _);
        let request = Request { listener, ..model.request(messages, &tools, tool_choice) };
        let (mut reply, usage, elapsed) = turn.send(model, request, prompt_tokens).await?;
        turn.reasoning = reply.reasoning.take();
        // A recording, or a server that ignores `stream`, gives all its text at once.
        if model.is_streamed && !speech.lock().has_begun {
            show(thinking::said(&reply.text));
        }

        let (text, mut next) = Next::of(reply, &tools);
        match &mut next {
            Next::Calls(calls) => turn.run.name_calls(calls),
            Next::SendBack(advice) if *tool_choice == ToolChoice::None => *advice = NO_CALLS.into(),
            // The budget cut the reply off, so raising the reply limit would not help.
            Next::Stop(stop @ Stop::CutOff) if tokens_left < model.reply_tokens => {
                *stop = Stop::Spent(Limit::Tokens)
            }
            _ => {}
        }
        turn.tell(Event::Replied { text: &text, calls: next.calls(), usage, elapsed });
        Ok(match &self.answer_form {
            Some(form) => form.judge(text, next),
            None => (text, next),
        })
    }

    /// A call is required only until the turn has made one. Otherwise the model could never answer.
    fn tool_choice(&self, turn: &Turn<'_>) -> &ToolChoice {
        match &self.tool_choice {
            _ if typed::was_just_missed(&turn.run.messages) => &ToolChoice::Required,
            ToolChoice::Required | ToolChoice::Tool(_) if turn.run.this_turn().tool_calls > 0 => {
                &ToolChoice::Auto
            }
            choice => choice,
        }
    }

    async fn check_answer(
        &self,
        turn: &mut Turn<'_>,
        said: String,
    ) -> Result<(String, Next), Error> {
        let (mut answer, mut flow) = (said.clone(), Ok(Flow::Pass));
        for hook in &self.hooks {
            flow = hook.before_answer(turn, &mut answer).await;
            if !matches!(flow, Ok(Flow::Pass)) {
                break;
            }
        }
        if answer != said || !matches!(flow, Ok(Flow::Pass)) {
            turn.tell(Event::Withdrawn(&said));
        }
        // The reasoning may repeat the words that a hook has removed from the answer.
        turn.reasoning.take_if(|_| answer != said);
        let next = match flow? {
            Flow::Pass => Next::Answer,
            Flow::SendBack(reason) => {
                turn.run.turn.sent_back += 1;
                Next::SendBack(reason)
            }
            Flow::End(reason) => Next::Stop(Stop::Blocked(reason)),
        };
        Ok((answer, next))
    }
}

fn is_too_large(error: &Error) -> bool {
    matches!(&error.cause, Cause::Model(it) if it.refusal_kind() == Some(RefusalKind::TooBig))
}
