//! The second half of a step: each call passes the gate, and then those that are cleared are run.

use std::time::Duration;

use agent_tools::{Context, Output, Tool, ToolError};
use futures::{StreamExt, stream::FuturesUnordered};
use tracing::Instrument;

use super::spans;
use crate::{
    Agent, Error, Event, Planned, Proposal, Turn, Verdict,
    action::{
        approval::Approver,
        state::{Attempt, Change, Phase, State},
        toolbox::{execute, find, propose},
    },
    delegate::crew::Crew,
    run::paging::MAX_RESULT_BYTES,
};

const WITHHELD: &str = "the call has run, but its result was withheld. Do not repeat it.";
/// How often an approver that is asked at once may change one call.
const MAX_EDITS: usize = 10;

/// A call that may run, with its place among the run's calls.
struct Cleared {
    index: usize,
    tool: Tool,
    call: Proposal,
}

impl Agent {
    /// Runs each call that has no result yet, and that does not have to wait for a person.
    pub(super) async fn call_tools(&self, turn: &mut Turn<'_>) -> Result<(), Error> {
        // All approvals come first, one at a time. They are not timed, since a person may be thinking.
        let (tools, mut cleared) = (self.all_tools(turn.run), Vec::new());
        for index in turn.run.open_calls() {
            cleared.extend(self.gate(turn, &tools, index).await?);
        }
        loop {
            let ready: Vec<_> =
                cleared.extract_if(.., |it| !turn.is_held_back(&tools, it.index)).collect();
            if ready.is_empty() {
                return Ok(());
            }
            let _acting = self.begin_acting(ready.iter().any(|it| it.tool.has_effects()))?;
            save_as_started(turn, &ready).await?;
            self.run_together(turn, ready).await?;
        }
    }

    /// The hooks, the check of the arguments, the terms and the approval. Gives `None` if the call
    /// has to wait, or has been ended here.
    async fn gate(
        &self,
        turn: &mut Turn<'_>,
        tools: &[Tool],
        index: usize,
    ) -> Result<Option<Cleared>, Error> {
        let called = &turn.run.tool_calls[index];
        let tool = find(tools, &called.call.name).ok();
        if turn.run.waits(called) {
            return Ok(None);
        } else if called.state.is_started() || !called.state.is_open() {
            if !tool.is_some_and(can_run_again) {
                turn.run.give_up(index);
                return Ok(None);
            }
            turn.run.change(index, Change::Reopened);
        }
        // The first attempt may have changed what the terms were worked out from.
        if let State::Action(call, Phase::Approved(Attempt::InDoubt)) =
            &turn.run.tool_calls[index].state
            && let Some(tool) = tool.filter(|_| call.terms.is_some())
        {
            return Ok(Some(Cleared { index, tool: tool.clone(), call: *call.clone() }));
        }

        for _ in 0..MAX_EDITS {
            let (tool, now) = match self.check_call(turn, tools, index).await? {
                Ok(checked) => checked,
                Err(error) => return self.turn_away(turn, index, error).await.map(|()| None),
            };
            let checked = Change::Checked { now: now.clone(), needs_approval: tool.is_action() };
            // Nothing is recorded until the approver has spoken, so a turn that is cancelled asks again.
            let verdict = match turn.run.tool_calls[index].state.next(checked.clone()) {
                Some(State::Action(shown, Phase::Waiting(_))) => {
                    turn.ask_approval(Approver::Nobody, *shown).await
                }
                _ => None,
            };
            turn.run.change(index, checked);
            if verdict.is_some_and(|verdict| !turn.run.change(index, Change::Decided(verdict))) {
                turn.run.change(
                    index,
                    Change::Decided(Verdict::Refuse("the verdict did not fit the call".into())),
                );
            }
            match &turn.run.tool_calls[index].state {
                State::Action(_, Phase::Edited(_)) => {}
                State::Action(_, Phase::Waiting(_)) => return Ok(None),
                state if state.is_open() => return Ok(Some(Cleared { index, tool, call: now })),
                _ => return turn.report(index).map(|()| None),
            }
        }
        let error = ToolError::NotApproved("the approver kept changing it".into());
        self.turn_away(turn, index, error).await.map(|()| None)
    }

    /// What the call would do now, as the hooks leave it, or why the model cannot have it.
    async fn check_call(
        &self,
        turn: &mut Turn<'_>,
        tools: &[Tool],
        index: usize,
    ) -> Result<Result<(Tool, Proposal), ToolError>, Error> {
        let (called, context) = (&turn.run.tool_calls[index], self.context_for(turn, index));
        let (mut call, state) = (called.call.clone(), called.state.clone());
        let is_edited = matches!(state.phase(), Some(Phase::Edited(_)));
        if let Some(Phase::Edited(arguments)) = state.phase() {
            call.arguments = arguments.to_string();
        }
        let mut changed = call.clone();
        for hook in &self.hooks {
            if let Some(reason) = hook.before_call(turn, &mut changed).await?.objection()? {
                return Ok(Err(ToolError::Blocked(reason)));
            }
        }
        // A call that has passed the hooks before holds their changes already.
        if state == State::Asked || is_edited {
            (call.name, call.arguments) = (changed.name, changed.arguments);
        }
        let Ok(tool) = find(tools, &call.name) else {
            return Ok(Err(find(&self.offered_tools(turn), &call.name).expect_err("no such tool")));
        };
        let id = turn.run.action_id(&turn.run.tool_calls[index]);
        let proposal = propose(tool, &id, &call.arguments, &context).await;
        if proposal.is_ok() {
            turn.run.tool_calls[index].was_edited |= is_edited;
            turn.run.rewrite(index, call);
        }
        Ok(proposal.map(|proposal| (tool.clone(), proposal)))
    }

    async fn turn_away(
        &self,
        turn: &mut Turn<'_>,
        index: usize,
        error: ToolError,
    ) -> Result<(), Error> {
        turn.run.fail(index, error.clone());
        // An edit that does not work leaves the call waiting as it was. An approver that is asked at
        // once will not come back to it.
        if turn.run.tool_calls[index].state.is_open()
            && matches!(self.toolbox.approver, Approver::Now(_))
        {
            turn.run.fail(index, error);
        }
        if turn.run.tool_calls[index].state.is_open() { Ok(()) } else { turn.report(index) }
    }

    /// Runs the calls at the same time, and records each result as soon as it is there.
    async fn run_together(&self, turn: &mut Turn<'_>, calls: Vec<Cleared>) -> Result<(), Error> {
        // Interrupting an action leaves its outcome unknown, so actions get the full time limit,
        // even late in a turn.
        let has_effects = calls.iter().any(|it| it.tool.has_effects());
        let mut crew =
            Crew::new(turn, if has_effects { self.budget.time } else { turn.left().time });
        let _heartbeat = turn.run.homes.last().filter(|_| has_effects).map(|home| home.heartbeat());

        let (mut running, mut unfinished) = (FuturesUnordered::new(), Vec::new());
        for Cleared { index, tool, call } in calls {
            turn.tell(Event::Calling(&turn.run.tool_calls[index].call));
            let span = spans::tool(&turn.run.tool_calls[index].call);
            let context = self.context_for(turn, index).with(crew.parent_for(
                turn,
                index,
                can_run_again(&tool),
            ));
            unfinished.push((index, tool.clone()));
            running.push(async move {
                let uncut = tool.with_size_limit(MAX_RESULT_BYTES);
                let result = execute(&uncut, call, context).instrument(span.clone()).await;
                (index, result.inspect_err(|error| spans::record_error(&span, error)))
            });
        }

        // An error is kept for later, since it must not cut the other actions short.
        let mut outcome = Ok(());
        while let Some((index, result)) = crew.wait_for(turn, running.next()).await.flatten() {
            let at = unfinished.iter().position(|it| it.0 == index).expect("a call ends once");
            let (_, tool) = unfinished.remove(at);
            outcome = outcome.and(self.finish(turn, index, &tool, result, crew.waited).await);
        }
        drop(running);
        for (index, tool) in unfinished {
            let result = Err(turn.run.tool_calls[index].doubt().unwrap_or(ToolError::TimedOut));
            outcome = outcome.and(self.finish(turn, index, &tool, result, crew.waited).await);
        }
        outcome.and(crew.outcome)
    }

    async fn finish(
        &self,
        turn: &mut Turn<'_>,
        index: usize,
        tool: &Tool,
        result: Result<Output, ToolError>,
        elapsed: Duration,
    ) -> Result<(), Error> {
        let called = &turn.run.tool_calls[index];
        if turn.run.sub_runs(called).next().is_some() && can_run_again(tool) {
            let waits = turn.run.sub_runs(called).any(|run| run.is_held_up());
            turn.run.change(index, Change::Delegated { needs_approval: tool.is_action(), waits });
            if waits {
                // After the verdict the call is run again, and its agents go on.
                turn.run.set_result(index, Err(ToolError::Waiting), usize::MAX);
                return Ok(());
            }
        }

        // The state is recorded first. The result is held back until the hooks have seen it.
        turn.run.close_sub_runs(index);
        turn.run.tool_calls[index].elapsed = elapsed;
        turn.run.change(index, Change::Ended(result.as_ref().map(drop).map_err(Clone::clone)));
        let doubt = turn.run.tool_calls[index].state.result().and_then(Result::err);
        turn.run.set_result(index, Err(ToolError::Blocked(WITHHELD.into())), usize::MAX);
        let checked = self.check_result(turn, index, doubt.map_or(result, Err)).await;
        let checked = checked.map(|result| turn.run.set_result(index, result, tool.size_limit()));
        turn.run.report_if_late(index);
        if tool.has_effects() {
            turn.run.checkpoint().await?;
        }
        checked.and(turn.tell_result(index))
    }

    async fn check_result(
        &self,
        turn: &mut Turn<'_>,
        index: usize,
        mut result: Result<Output, ToolError>,
    ) -> Result<Result<Output, ToolError>, Error> {
        let call = turn.run.tool_calls[index].call.clone();
        for hook in &self.hooks {
            if let Some(reason) = hook.after_call(turn, &call, &mut result).await?.objection()? {
                return Ok(Err(ToolError::Blocked(reason)));
            }
        }
        Ok(result)
    }

    fn context_for(&self, turn: &Turn<'_>, index: usize) -> Context {
        let planned =
            turn.run.open_before(index).filter_map(|it| it.action.as_ref()?.terms.clone());
        let key = turn.run.tool_calls[index].key.clone();
        self.toolbox.context.clone().with(key).with(Planned(planned.collect()))
    }
}

/// Whether it is safe to run the same call twice.
fn can_run_again(tool: &Tool) -> bool {
    !tool.has_effects() || tool.is_idempotent()
}

/// Saves the calls as started before any tool with effects runs. If two processes hold the same
/// run, only one can make this save, so only one runs the action.
async fn save_as_started(turn: &mut Turn<'_>, calls: &[Cleared]) -> Result<(), Error> {
    let mut before = Vec::new();
    for Cleared { index, call, .. } in calls.iter().filter(|it| it.tool.has_effects()) {
        before.push((*index, turn.run.tool_calls[*index].clone()));
        let is_started = turn.run.change(*index, Change::Started(call.clone()));
        assert!(is_started, "the gate clears only what was approved");
    }
    if !before.is_empty()
        && let Err(error) = turn.run.checkpoint().await
    {
        // Nothing has started, so the calls go back to how they were.
        before.into_iter().for_each(|(index, was)| turn.run.restore(index, was));
        return Err(error.into());
    }
    Ok(())
}
