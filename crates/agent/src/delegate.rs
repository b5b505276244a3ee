//! An agent as another agent's tool.

use std::sync::Arc;

use agent_tools::{Context, Tool};

use crate::{Agent, Event, Run, approval::Approver, parent::Parent};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Task {
    /// The whole task. The agent sees nothing else of this conversation.
    task: String,
}

impl Agent {
    /// Makes this agent a tool. Each call is a new run, of which the caller's model reads only
    /// the answer.
    ///
    /// - Its steps, calls and tokens count against the calling agent's budget, as well as its own.
    /// - The caller's observer gets its events as [`Event::Within`], and its tools get the
    ///   caller's context. Its calls are kept in [`Called::inner`](crate::Called::inner).
    /// - Its actions go to its own approver, or else to the caller's. It cannot wait for a
    ///   deferred approval, so those are refused: give such an action to the calling agent.
    pub fn into_tool(self, name: &str, description: &str) -> Tool {
        let has_effects = self.toolbox.tools.iter().any(Tool::has_effects);
        let tool = Tool::contextual(name, description, move |Task { task }, context| {
            let agent = self.working_for(context);
            async move {
                let mut run = agent.start();
                let why = match (agent.say(&mut run, &task).await, run.answer()) {
                    (Ok(()), Some(answer)) => return Ok(answer.to_owned()),
                    (Ok(()), None) => run.stop.to_string(),
                    (Err(error), _) => error.to_string(),
                };
                Err(format!("the agent has no answer: {why}{}", agent.deeds(&run)))
            }
        });
        // Its budget limits its time.
        let tool = tool.with_time_limit(std::time::Duration::MAX);
        if has_effects { tool.with_effects() } else { tool }
    }

    fn working_for(&self, context: Context) -> Self {
        let mut agent = self.clone();
        agent.parent = context.get::<Arc<Parent>>().cloned();
        agent.context = context.with_all(&self.context);
        if !matches!(self.toolbox.approver, Approver::Now(_)) {
            let lent = agent.parent.as_ref().map(|parent| parent.approver.clone());
            agent.toolbox.approver = lent.unwrap_or(Approver::Nobody);
        }
        if let Some(parent) = agent.parent.clone() {
            let own = self.observer.clone();
            agent.observer = Arc::new(move |event| {
                own(event.clone());
                (parent.observer)(Event::Within { call: &parent.call, event: &event });
            });
        }
        agent
    }

    /// What a failed run has tried to change, so that the caller does not have it done twice.
    fn deeds(&self, run: &Run) -> String {
        let deeds = run.tool_calls.iter().filter(|called| {
            self.toolbox.find(&called.call.name).is_ok_and(|tool| tool.has_effects())
        });
        deeds.map(|it| format!("\nIt had called {}: {}", it.call.name, it.text())).collect()
    }
}
