//! How a turn pays for its steps, calls and requests.

use std::{
    sync::atomic::{AtomicIsize, Ordering::Relaxed},
    time::{Duration, Instant},
};

use tokio::time::timeout;
use tracing::Instrument;

use super::spans;
use crate::{
    Budget, Cause, Error, Event, Limit, Model, Reply, Request, Run, Spent, Stop, Turn, Usage,
    delegate::parent::Parent, model::estimate,
};

const NO_PRICE: &str = "the budget has a limit on cost, and the model has no price. \
    Give it one with `Model::with_price`.";

impl Turn<'_> {
    /// What this turn may still spend.
    pub fn left(&self) -> Budget {
        let left = self.agent.budget.less(&self.run.this_turn());
        self.parent().map_or(left, |parent| left.within(parent.purse.left()))
    }

    /// Pays in advance for steps or calls, if the budget has room for them.
    pub(super) fn take(&mut self, cost: Spent) -> Result<(), Stop> {
        self.left().covers(&cost).map_err(Stop::Spent)?;
        self.parent().iter().try_for_each(|it| it.purse.take(cost)).map_err(Stop::Spent)?;
        self.run.pay(cost);
        Ok(())
    }

    /// The longest reply that the budget can pay for after a prompt of this size, and which of its
    /// limits decides that.
    pub(super) fn reply_room(
        &self,
        model: &Model,
        prompt_tokens: u64,
    ) -> Result<(u64, Limit), Error> {
        let left = self.left();
        let by_cost = match model.price {
            Some(price) => price.reply_tokens_for(left.cost, prompt_tokens),
            None if left.cost.is_finite() => return Err(Cause::Setup(NO_PRICE.into()).into()),
            None => u64::MAX,
        };
        let by_tokens = left.tokens.saturating_sub(prompt_tokens);
        match if by_cost < by_tokens { (by_cost, Limit::Cost) } else { (by_tokens, Limit::Tokens) }
        {
            (0, limit) => Err(Stop::Spent(limit).into()),
            _ if left.time.is_zero() => Err(Stop::Spent(Limit::Time).into()),
            room => Ok(room),
        }
    }

    /// Sends one request within the budget, and pays for it.
    pub(super) async fn send(
        &mut self,
        model: &Model,
        mut request: Request<'_>,
        prompt_tokens: u64,
    ) -> Result<(Reply, Usage, Duration), Error> {
        request.max_tokens = request.max_tokens.min(self.reply_room(model, prompt_tokens)?.0);
        if let Some(window) = model.context_tokens() {
            request.max_tokens =
                request.max_tokens.min(window.saturating_sub(prompt_tokens).max(1));
        }
        let (span, time) = (spans::chat(model, &request), self.left().time);
        let priced =
            |usage: Usage| Usage { requests: usage.requests.max(1), ..model.priced(usage) };
        let (tries, estimate) =
            (&AtomicIsize::new(0), priced(estimate::usage(prompt_tokens, &Reply::default())));
        let (parent, started) = (self.parent(), Instant::now());
        let mut bill = Bill { parent, run: self.run, started, usage: None, tries, estimate };
        let request = Request { tries: Some(tries), ..request };
        let reply = timeout(time, model.reply(request).instrument(span.clone())).await;
        let reply = reply.map_err(|_| Stop::Spent(Limit::Time))?.inspect_err(|error| {
            spans::record_error(&span, error);
            // A service does not charge for a request that it turned away, or never got.
            bill.usage =
                Some(if error.may_have_been_served() { estimate } else { Usage::default() });
        })?;
        reply.usage.iter().for_each(|&usage| spans::record_usage(&span, usage));
        let usage = priced(reply.usage.unwrap_or_else(|| estimate::usage(prompt_tokens, &reply)));
        bill.usage = Some(usage);
        reply.notices.iter().for_each(|notice| (self.agent.observer)(Event::Notice(notice)));
        Ok((reply, usage, started.elapsed()))
    }
}

/// A request's cost. It is paid when this is dropped, so a request that is cancelled counts too.
struct Bill<'a> {
    run: &'a mut Run,
    parent: Option<&'a Parent>,
    started: Instant,
    /// `None` until the request has ended.
    usage: Option<Usage>,
    tries: &'a AtomicIsize,
    estimate: Usage,
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        // A request that was cancelled while it waited out a rate limit has cost only time.
        let usage = self.usage.or((self.tries.load(Relaxed) > 0).then_some(self.estimate));
        let tokens = Spent { usage: usage.unwrap_or_default(), ..Spent::default() };
        self.run.pay(Spent { time: self.started.elapsed(), ..tokens });
        // Tokens are counted after they are used, so the purse never refuses them.
        self.parent.iter().for_each(|parent| _ = parent.purse.take(tokens));
    }
}
