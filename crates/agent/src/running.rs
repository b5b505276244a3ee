//! Runs one step's calls at the same time, and records each result as soon as it is there.

use std::{sync::Arc, time::Duration};

use agent_tools::{Output, Tool, ToolError};
use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};
use tracing::Instrument;

use crate::{
    ActionState, Agent, Budget, Error, Event, Flow, Run, Spent, Stop, Turn,
    gate::can_run_again,
    parent::{Errand, Parent},
    purse::Purse,
    run::HEARTBEAT,
    spans,
    toolbox::Checked,
};

const WITHHELD: &str = "the call has run, but its result was withheld. Do not repeat it.";

/// What can happen while the loop waits for the calls.
enum News<'a> {
    Finished(usize, &'a Tool, Result<Output, ToolError>),
    Errand(usize, Errand),
    Nothing,
}

impl Agent {
    pub(crate) async fn run_together(
        &self,
        turn: &mut Turn<'_>,
        cleared: Vec<(usize, Checked<'_>)>,
    ) -> Result<(), Error> {
        let left = turn.left();
        // Sub-agents share this budget. One step is kept back, so that this agent can use their
        // results.
        let lent = Budget { steps: left.steps.saturating_sub(1), ..left };
        let purse = Arc::new(Purse::new(lent, turn.parent().map(|it| it.purse.clone())));
        let (errand_sender, mut errands) = mpsc::unbounded_channel();

        let (mut running, mut unfinished) = (FuturesUnordered::new(), Vec::new());
        let has_effects = cleared.iter().any(|(_, checked)| checked.tool.has_effects());
        for (index, checked) in cleared {
            let (called, tool) = (&turn.run.tool_calls[index], checked.tool);
            turn.tell(Event::Calling(&called.call));
            let parent = Parent {
                index,
                call: called.call.clone(),
                observer: self.observer.clone(),
                purse: purse.clone(),
                can_wait: can_run_again(tool),
                errands: errand_sender.clone(),
                saved: turn.run.sub_runs.get(&called.key).cloned().unwrap_or_default(),
                progress: Default::default(),
            };
            let (context, span) = (self.context_for(called), spans::tool(&called.call));
            let work = checked.run(context.with(Arc::new(parent))).instrument(span.clone());
            unfinished.push((index, tool));
            running.push(async move {
                let result = work.await.inspect_err(|error| spans::record_error(&span, error));
                News::Finished(index, tool, result)
            });
        }

        // Interrupting an action leaves its outcome unknown, so actions get the full time limit,
        // even late in a turn.
        let time = if has_effects { self.budget.time } else { left.time };
        let (mut waited, mut outcome, mut saved_at) = (Duration::ZERO, Ok(()), Instant::now());
        while !running.is_empty() && waited < time {
            // Only this wait counts against the time limit. Approvals, hooks and saves do not.
            let news = {
                let meter = Meter {
                    run: turn.run,
                    purse: &purse,
                    waited: &mut waited,
                    started: Instant::now(),
                };
                let patience = HEARTBEAT.min(time.saturating_sub(*meter.waited));
                tokio::select! {
                    biased;
                    Some((index, errand)) = errands.recv() => News::Errand(index, errand),
                    Some(finished) = running.next() => finished,
                    () = sleep(patience) => News::Nothing,
                }
            };
            // An error is kept for later, since it must not cut the other actions short.
            let handled = match news {
                News::Finished(index, tool, result) => {
                    unfinished.retain(|(other, _)| *other != index);
                    self.finish(turn, index, tool, result, waited).await
                }
                News::Errand(index, errand) => run_errand(turn, index, errand).await,
                News::Nothing => Ok(()),
            };
            outcome = outcome.and(handled);
            if saved_at.elapsed() >= HEARTBEAT && turn.run.is_acting() {
                // Ignore a failure here: if it lasts, saving the result will report it.
                let _ = turn.run.checkpoint().await;
                saved_at = Instant::now();
            }
        }

        drop(running);
        for (index, tool) in unfinished {
            let error = match &turn.run.tool_calls[index].result {
                Err(error) if error.may_have_acted() => error.clone(),
                _ => ToolError::TimedOut,
            };
            outcome = outcome.and(self.finish(turn, index, tool, Err(error), waited).await);
        }
        outcome
    }

    async fn finish(
        &self,
        turn: &mut Turn<'_>,
        index: usize,
        tool: &Tool,
        mut result: Result<Output, ToolError>,
        elapsed: Duration,
    ) -> Result<(), Error> {
        let called = &turn.run.tool_calls[index];
        let has_sub_agents = turn.run.sub_runs(called).next().is_some();
        let waits = turn.run.sub_runs(called).any(|run| !run.waiting().is_empty());
        // The sub-agent's own actions record what it changed, so this call need not be an action
        // too.
        if has_sub_agents && tool.is_idempotent() && !tool.is_action() {
            turn.run.tool_calls[index].action = None;
        }
        if waits {
            // The call stays started. After the verdict it is run again, and its agents go on.
            turn.run.tool_calls[index].set_state(ActionState::Approved, None);
            return Ok(());
        }

        // The state is recorded first. The result is held back until the hooks have seen it.
        turn.run.close_sub_runs(index);
        turn.run.update(index, |called| {
            called.elapsed = elapsed;
            called.close(result.clone());
            if let Err(error) = &called.result {
                result = Err(error.clone());
            }
            called.set_result(Err(ToolError::Blocked(WITHHELD.into())));
        });
        let outcome = self.release_result(turn, index, result).await;
        if tool.has_effects() {
            turn.run.checkpoint().await?;
        }
        outcome
    }

    /// Gives the call its result, as the hooks leave it. If one ends the turn, it stays withheld.
    async fn release_result(
        &self,
        turn: &mut Turn<'_>,
        index: usize,
        mut result: Result<Output, ToolError>,
    ) -> Result<(), Error> {
        let call = turn.run.tool_calls[index].call.clone();
        for hook in &self.hooks {
            match hook.after_call(turn, &call, &mut result).await? {
                Flow::Pass => {}
                Flow::SendBack(reason) => {
                    result = Err(ToolError::Blocked(reason));
                    break;
                }
                Flow::End(reason) => return Err(Stop::Blocked(reason).into()),
            }
        }
        turn.run.update(index, |called| called.set_result(result));
        Ok(())
    }
}

/// Does what a sub-agent needs of the agent that called it.
async fn run_errand(turn: &mut Turn<'_>, index: usize, errand: Errand) -> Result<(), Error> {
    match errand {
        Errand::Approve { approver, proposal, reply } => {
            let _ = reply.send(turn.ask_approval(approver, proposal).await);
        }
        Errand::Save { name, run, reply } => {
            turn.run.keep_sub_run(index, name, *run);
            turn.run.checkpoint().await?;
            let _ = reply.send(());
        }
    }
    Ok(())
}

/// Counts one wait, and what sub-agents spent in it, even if the turn is cancelled.
struct Meter<'a> {
    run: &'a mut Run,
    purse: &'a Purse,
    waited: &'a mut Duration,
    started: Instant,
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        let time = self.started.elapsed();
        *self.waited += time;
        self.run.pay(Spent { time, ..self.purse.collect() });
    }
}
