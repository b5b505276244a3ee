//! An agent as another agent's tool.

pub(crate) mod crew;
pub(crate) mod parent;
mod purse;

use std::{collections::HashSet, sync::Arc, time::Duration};

use agent_tools::{Context, Tool, cut};

use self::parent::{Errand, Parent};
use crate::{
    Agent, Cause, Error, Event, Run, Stop, action::approval::Approver, turn::hook::Inherited,
};

/// The most that an unfinished sub-agent passes on of its results. This fits in one tool result.
const FINDINGS_BYTES: usize = 10_000;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Task {
    /// The whole task. The agent sees nothing else of this conversation.
    task: String,
}

impl Agent {
    /// Makes this agent a tool, called a sub-agent. Each call starts a new run, and the calling
    /// model reads only that run's answer. If there is no answer, it reads the reason and the
    /// results so far.
    ///
    /// - Its steps, calls and tokens count against the calling agent's budget, as well as its own.
    /// - The caller's observer gets its events as [`Event::Within`], and its tools get the caller's
    ///   tool context. Its run is kept in the caller's: see [`Run::sub_runs`].
    /// - Its requests pass the caller's [`before_request`](crate::Hook::before_request) hooks, so what
    ///   the caller redacts stays redacted.
    /// - Its actions go to its own approver, or else to the caller's. If they wait for approval,
    ///   the caller waits too. After the verdict, the caller's tool call runs again from the start,
    ///   and each sub-agent continues from where it stopped.
    pub fn into_tool(self, name: &str, description: &str) -> Tool {
        let (has_effects, agent_name) =
            (self.toolbox.tools.iter().any(Tool::has_effects), name.to_owned());
        let tool = Tool::contextual(name, description, move |Task { task }, context| {
            let (agent, name) = (self.working_for(context), agent_name.clone());
            async move {
                let mut run = agent.start();
                match (agent.carry_out(&mut run, &name, &task).await, run.answer()) {
                    (Ok(()), Some(answer)) => Ok(answer.to_owned()),
                    (Ok(()), None) => Err(unfinished(&run, &run.stop)),
                    (Err(error), _) => Err(unfinished(&run, &error)),
                }
            }
        });
        // The sub-agent's budget already limits its time.
        let tool = tool.with_time_limit(Duration::MAX).into_idempotent();
        if has_effects { tool.with_effects() } else { tool }
    }

    fn working_for(&self, context: Context) -> Self {
        let mut agent = self.clone();
        agent.parent = context.get::<Arc<Parent>>().cloned();
        agent.toolbox.context = context.with_all(&self.toolbox.context);
        if let Some(parent) = agent.parent.clone() {
            agent.hooks.extend(parent.hooks.iter().map(|it| Arc::new(Inherited(it.clone())) as _));
            let own = agent.observer.clone();
            agent.observer = Arc::new(move |event| {
                own(event.clone());
                (parent.observer)(Event::Within { call: &parent.call, event: &event });
            });
        } else if let Approver::Later = agent.toolbox.approver {
            // With no calling agent, there is no run that could wait for a later verdict.
            agent.toolbox.approver = Approver::Nobody;
        }
        agent
    }

    async fn carry_out(&self, run: &mut Run, name: &str, task: &str) -> Result<(), Error> {
        let Some(parent) = &self.parent else { return self.say(run, task).await };
        let name = parent.name_for(name, task);
        let outcome =
            if let Some((_, saved)) = parent.saved.iter().find(|(known, _)| *known == name) {
                *run = saved.clone();
                run.caller = Some((parent.clone(), name));
                self.resume(run).await
            } else if parent.progress.lock().is_waiting {
                // An earlier sub-agent waits for approval, and this task may depend on its answer.
                run.stop = Stop::AwaitingApproval;
                Ok(())
            } else {
                run.caller = Some((parent.clone(), name));
                self.say(run, task).await
            };
        if let Err(Error { cause: Cause::Setup(mistake), .. }) = &outcome {
            let _ = parent.errands.send((parent.index, Errand::Fail(mistake.clone())));
        }
        parent.progress.lock().is_waiting |= run.is_held_up();
        outcome
    }
}

/// Lists the sub-agent's results and actions, so that the caller can use the results and does not
/// repeat the actions.
fn unfinished(run: &Run, why: &dyn std::fmt::Display) -> String {
    let mut seen = HashSet::new();
    let calls = run.tool_calls.iter().filter(|called| {
        called.action.is_some() || (called.result.is_ok() && seen.insert(called.text()))
    });
    let calls: Vec<_> = calls.collect();
    let results = calls.iter().map(|called| {
        let result = format!("{} {}: {}", called.call.name, called.call.arguments, called.text());
        format!("\n- {}", cut(&result, FINDINGS_BYTES / calls.len()))
    });
    let heading = if calls.is_empty() { "" } else { "\nIts results so far:" };
    format!("the agent did not finish: {why}{heading}{}", results.collect::<String>())
}
