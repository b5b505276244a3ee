//! The first half of a step: one request to the model, and the hooks before and after it.

use agent_tools::{Tool, ToolError};
use serde_json::Value;

use super::trim::{self, Trimmed};
use crate::{
    Agent, Error, Event, Finish, Flow, Limit, Message, Request, Spent, Stop, ToolChoice, Turn,
    action::toolbox::find,
    model::{backend::Shown, estimate, next::Next},
};

const NO_CALLS: &str = "Error: no tool can be called now. Answer from what you have read.";

impl Agent {
    /// What the model says, and what is to happen next.
    pub(super) async fn ask_model(&self, turn: &mut Turn<'_>) -> Result<(String, Next), Error> {
        let (text, next) = match self.messages_to_send(turn).await? {
            _ if !turn.queued.is_empty() => {
                let mut calls = std::mem::take(&mut turn.queued);
                turn.run.name_calls(&mut calls);
                (String::new(), Next::Calls(calls))
            }
            messages => self.ask_with_less_until_it_fits(turn, messages.as_deref()).await?,
        };
        turn.take(Spent { tool_calls: next.calls().len(), ..Spent::default() })?;
        match next {
            Next::Answer | Next::Stop(Stop::Untyped(_)) => {
                self.check_answer(turn, text, next).await
            }
            next => Ok((text, next)),
        }
    }

    /// The messages, as the view and the hooks have changed them. If the agent has neither, this
    /// returns `None`, which saves copying the conversation.
    async fn messages_to_send(&self, turn: &mut Turn<'_>) -> Result<Option<Vec<Message>>, Error> {
        let mut messages = match &self.view {
            Some(view) => view(turn.run),
            None if self.hooks.is_empty() => return Ok(None),
            None => turn.run.messages.clone(),
        };
        self.check_request(turn, &mut messages).await?;
        Ok(Some(trim::without_loose_ends(messages)))
    }

    /// Every request passes the hooks, even one that a hook makes. A hook that asks from within
    /// `before_request` is skipped, or it would call itself for ever.
    pub(super) async fn check_request(
        &self,
        turn: &mut Turn<'_>,
        messages: &mut Vec<Message>,
    ) -> Result<(), Error> {
        // All of these come first, so that redaction in `before_request` covers what they add.
        if !turn.is_aside {
            for hook in self.hooks.iter() {
                let reason = hook.before_step(turn, messages).await?.objection()?;
                messages.extend(reason.map(Message::note));
            }
        }
        // A reason is only added to the request, so a later hook still runs.
        for (number, hook) in self.hooks.iter().enumerate() {
            if !turn.busy_hooks.contains(&number) {
                turn.busy_hooks.push(number);
                let flow = hook.before_request(turn, messages).await;
                turn.busy_hooks.pop();
                messages.extend(flow?.objection()?.filter(|_| !turn.is_aside).map(Message::note));
            }
        }
        Ok(())
    }

    /// Retries with less when a server refuses a request as too large. With some servers, that is
    /// the only way to learn how much they take.
    async fn ask_with_less_until_it_fits(
        &self,
        turn: &mut Turn<'_>,
        messages: Option<&[Message]>,
    ) -> Result<(String, Next), Error> {
        let step = Spent { steps: 1, ..Spent::default() };
        turn.left().covers(&step).map_err(Stop::Spent)?;
        let mut sent = turn.trim(messages).ok_or(Stop::ContextFull)?;
        turn.reply_room(&self.model, sent.tokens)?;
        turn.take(step)?;
        loop {
            match self.ask_once(turn, &sent).await {
                Err(error) if error.is_too_large() => {
                    sent = turn.trim_further(messages, &sent).ok_or(error)?
                }
                outcome => return outcome,
            }
        }
    }

    async fn ask_once(&self, turn: &mut Turn<'_>, sent: &Trimmed) -> Result<(String, Next), Error> {
        let Trimmed { messages, turns_left_out, results_shortened, .. } = sent;
        if turns_left_out + results_shortened > 0 {
            turn.tell(Event::Trimmed {
                turns_left_out: *turns_left_out,
                results_shortened: *results_shortened,
            });
        }
        let (model, offered, tool_choice) =
            (&self.model, self.offered_tools(turn), self.tool_choice(turn));
        let tools: Vec<Value> = offered.iter().map(Tool::definition).collect();
        let prompt_tokens = sent.tokens + estimate::prompt(&[], &tools);
        let (room, scarcest) = turn.reply_room(model, prompt_tokens)?;
        turn.tell(Event::Asking { step: turn.run.this_turn().steps, messages, tools: &offered });

        let screen = turn.new_screen();
        let listener = |shown: Shown<'_>| screen.hear(shown);
        let listener = model.is_streamed.then_some(&listener as _);
        let request = Request { listener, ..model.request(messages, &tools, tool_choice) };
        let (mut reply, usage, elapsed) = turn.send(model, request, prompt_tokens).await?;
        turn.reasoning = reply.reasoning.take();
        if model.is_streamed {
            screen.catch_up(&reply.text);
        }

        let is_cut = reply.finish == Finish::CutOff;
        let written = usage.completion_tokens.saturating_sub(reply.discarded_tokens);
        let (text, mut next) = Next::of(reply, &tools);
        match &mut next {
            Next::Calls(calls) => {
                turn.run.name_calls(calls);
                let unknown = |name| find(&offered, name).err();
                turn.turned_away = calls.iter().map(|call| unknown(&call.name)).collect();
                if is_cut
                    && calls.last().is_some_and(|call| call.arguments.parse::<Value>().is_err())
                {
                    turn.turned_away[calls.len() - 1] = Some(cut_off(written));
                }
            }
            Next::SendBack(advice) if *tool_choice == ToolChoice::None => *advice = NO_CALLS.into(),
            Next::Stop(stop @ Stop::CutOff) => {
                screen.set(&text);
                // If the budget cut the reply off, raising the reply limit would not help.
                if room < model.reply_tokens && written >= room / 2 {
                    *stop = Stop::Spent(scarcest);
                }
            }
            _ => {}
        }
        if !matches!(next, Next::Stop(Stop::CutOff | Stop::Spent(Limit::Tokens | Limit::Cost))) {
            screen.set("");
        }
        turn.tell(Event::Replied { text: &text, calls: next.calls(), usage, elapsed });
        Ok(match &self.answer_form {
            Some(form) => form.judge(text, next, &mut turn.is_asked_for_the_form),
            None => (text, next),
        })
    }

    /// A call is required only until the turn has made one. Otherwise the model could never answer.
    fn tool_choice(&self, turn: &Turn<'_>) -> &ToolChoice {
        match &self.tool_choice {
            _ if !turn.offers_tools => &ToolChoice::Auto,
            _ if turn.is_asked_for_the_form => &ToolChoice::Required,
            ToolChoice::Required | ToolChoice::Tool(_)
                if !turn.run.calls_this_turn().is_empty() =>
            {
                &ToolChoice::Auto
            }
            choice => choice,
        }
    }

    async fn check_answer(
        &self,
        turn: &mut Turn<'_>,
        said: String,
        passed: Next,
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
        let next = match (flow?, passed) {
            (Flow::Pass, Next::Stop(_)) => Next::Stop(Stop::Untyped(answer.clone())),
            (Flow::Pass, _) => Next::Answer,
            (Flow::SendBack(reason), _) => {
                turn.run.turn.sent_back += 1;
                Next::SendBack(reason)
            }
            (Flow::End(reason), _) => Next::Stop(Stop::Blocked(reason)),
        };
        Ok((answer, next))
    }
}

fn cut_off(tokens: u64) -> ToolError {
    ToolError::Arguments(format!(
        "your reply was cut off at its limit, after {tokens} tokens, in the middle of this call. \
         The call was not run. Do the same work in several smaller calls."
    ))
}
