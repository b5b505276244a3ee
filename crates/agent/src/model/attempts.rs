//! Gets one reply from a server. Each refusal that a changed request can mend leads to another try.

use std::sync::atomic::Ordering::Relaxed;

use agent_http::{Refusal, RefusalKind};

use super::{
    Api, chat, cut_call, estimate,
    exchange::Exchange,
    json::text_of,
    limits::{self, Limits},
    quirk::Quirk,
    server::Server,
};
use crate::{Finish, ModelError, Notice, Reply, Request};

pub(super) async fn reply(server: &Server, request: Request<'_>) -> Result<Reply, ModelError> {
    let prompt_tokens = estimate::prompt(request.messages, request.tools);
    server.check(request, prompt_tokens).await?;
    let limits = &server.learnt.limits;
    let exchange =
        Exchange { api: server.api, request, prompt_tokens, limits, has_shown: false.into() };
    let (quirks, notices, wanted) = (server.quirks(), Vec::new(), request.max_tokens);
    let mut attempts = Attempts { server, exchange, quirks, notices, wanted, is_a_guess: false };

    let first_try =
        |it: &Limits, wanted| it.first_try(prompt_tokens, wanted, request.is_streamed());
    let (mut reply, limit) = attempts.until_accepted(first_try).await?;
    let room = |it: &Limits, wanted| it.room(prompt_tokens, wanted);
    let has_more_room = room(&limits.lock(), attempts.wanted) > limit + limit / 4;
    if reply.finish == Finish::CutOff && has_more_room && !attempts.has_shown() {
        // If this fails, the cut reply is still better than none.
        if let Ok((mut longer, _)) = attempts.until_accepted(room).await {
            let spent = reply.usage.unwrap_or_else(|| estimate::usage(prompt_tokens, &reply));
            longer.pay_for(spent, prompt_tokens);
            reply = longer;
        }
    }
    Ok(Reply { notices: attempts.notices, ..reply })
}

struct Attempts<'a> {
    server: &'a Server,
    exchange: Exchange<'a>,
    quirks: Vec<Quirk>,
    notices: Vec<Notice>,
    /// The limit on the reply, before the service's own limits are applied.
    wanted: u64,
    /// Whether `wanted` was lowered for a refusal that gave no figure.
    is_a_guess: bool,
}

impl Attempts<'_> {
    /// The reply, and its limit. `limit` works that out from what is known and what is wanted.
    async fn until_accepted(
        &mut self,
        limit: impl Fn(&Limits, u64) -> u64,
    ) -> Result<(Reply, u64), ModelError> {
        let (server, limits) = (self.server, self.exchange.limits);
        loop {
            let max_tokens = limit(&limits.lock(), self.wanted);
            let request = Request { max_tokens, ..self.exchange.request };
            let (endpoint, body) = server.write(request, &self.quirks);
            let refusal =
                match server.http(request).post_with(&endpoint, &body, &self.exchange).await {
                    Ok(body) => {
                        let unexpected = || ModelError::unexpected(&endpoint, "a model's reply");
                        let mut reply =
                            server.signed(Api::read(&body, request).ok_or_else(unexpected)?);
                        cut_call::mark(&mut reply, max_tokens);
                        if self.is_a_guess {
                            limits.lock().reply = Some(self.wanted);
                        }
                        return Ok((reply, max_tokens));
                    }
                    Err(ModelError::Refused(refusal)) => refusal,
                    Err(error) => return Err(error),
                };
            let quirk = Quirk::shown_by(&refusal, server.api, &self.quirks);
            quirk.into_iter().filter(|quirk| quirk.lasts()).for_each(|quirk| server.learn(quirk));
            if let Some(reply) = self.the_models_doing(&refusal, quirk) {
                return Ok((reply, max_tokens));
            }
            quirk.into_iter().for_each(|quirk| self.suit(quirk));
            let is_mended = quirk.is_some() || self.ask_for_less(&refusal, max_tokens, &limit);
            if !is_mended || self.has_shown() {
                return Err(ModelError::Refused(refusal));
            }
        }
    }

    fn has_shown(&self) -> bool {
        self.exchange.has_shown.load(Relaxed)
    }

    /// Turns a refusal into a reply if the model caused it, by a bad call or by reaching its limit.
    fn the_models_doing(&mut self, refusal: &Refusal, quirk: Option<Quirk>) -> Option<Reply> {
        let attempt = text_of(&refusal.body["error"]["failed_generation"]);
        let said = |finish| Reply { finish, ..Reply::text(attempt) };
        let reply = match refusal.kind {
            // It answered although a call was required. Ask again, unless that answer is on show.
            RefusalKind::ToolCall if quirk == Some(Quirk::RefusesToolChoice) => {
                self.has_shown().then(|| self.suit(Quirk::RefusesToolChoice))?;
                said(Finish::Done)
            }
            RefusalKind::ToolCall => match cut_call::in_attempt(attempt) {
                Some(call) => {
                    Reply { calls: vec![call], finish: Finish::CutOff, ..Reply::default() }
                }
                None => said(Finish::BadCall(refusal.message.clone())),
            },
            RefusalKind::CutOff => said(Finish::CutOff),
            _ => return None,
        };
        Some(Reply { usage: chat::read_usage(&refusal.body["usage"]), ..reply })
    }

    fn suit(&mut self, quirk: Quirk) {
        self.quirks.push(quirk);
        match quirk {
            Quirk::RefusesToolChoice => self.notices.push(Notice::ToolChoiceRefused),
            Quirk::RefusesReasoning => self.notices.push(Notice::ReasoningRefused),
            _ => {}
        }
    }

    /// Returns whether a lower limit on the reply may mend this. Only the loop can shorten a prompt.
    fn ask_for_less(
        &mut self,
        refusal: &Refusal,
        sent: u64,
        limit: impl Fn(&Limits, u64) -> u64,
    ) -> bool {
        let mut limits = self.exchange.limits.lock();
        let names_a_limit = limits.learn_from_refusal(refusal);
        let is_about_size = names_a_limit || refusal.kind == RefusalKind::TooBig;
        let has_no_room = is_about_size && !limits.takes(self.exchange.prompt_tokens);
        if has_no_room || limits::blames_the_prompt(refusal) {
            return false;
        }
        if is_about_size && limit(&limits, self.wanted) < sent {
            return true;
        }
        let may_help = names_a_limit || limits::blames_the_reply_limit(refusal);
        let Some(guess) = limits::guess_below(sent).filter(|_| may_help) else { return false };
        (self.wanted, self.is_a_guess) = (guess, !names_a_limit);
        true
    }
}
