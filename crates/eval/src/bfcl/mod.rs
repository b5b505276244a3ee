//! Scores a model's tool calls on the Berkeley Function Calling Leaderboard (BFCL).

mod files;
mod rules;

use agent_loop::{Agent, Budget, Called, Error, Model};
use serde_json::Value;

pub use self::files::{Case, load};
use self::rules::Call;

/// One case's result.
#[derive(Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Scored {
    /// The case's id.
    pub id: String,
    /// Each call's name, and its arguments as the model wrote them.
    pub calls: Vec<(String, String)>,
    /// Whether those calls were right.
    pub as_written: bool,
    /// Whether the calls that reached the tools were right, after `agent-tools` had checked and
    /// repaired their arguments.
    pub repaired: bool,
}

impl Case {
    /// Puts this case to `model`, through the loop that every agent uses. `prepare` may add an
    /// observer. The leaderboard sends no system prompt, and grades only the model's first reply.
    pub async fn put_to(
        &self,
        model: &Model,
        budget: Budget,
        prepare: impl FnOnce(Agent) -> Agent,
    ) -> Result<Scored, Error> {
        let agent = prepare(Agent::new(model.clone(), "", self.tools()))
            .with_view(|run| run.messages[1..].to_vec())
            .with_budget(Budget { steps: 1, tool_calls: usize::MAX, ..budget });
        let made = agent.run(self.question()).await?.tool_calls;

        let is_right = |arguments: fn(&Called) -> Option<&String>| {
            let read = |called: &Called| {
                let arguments = arguments(called).and_then(|text| text.parse::<Value>().ok());
                Call { name: called.call.name.clone(), arguments: arguments.unwrap_or_default() }
            };
            rules::is_right(self, made.iter().map(read).collect())
        };
        Ok(Scored {
            id: self.id.clone(),
            as_written: is_right(|called| Some(&called.call.arguments)),
            // Each tool's result is the arguments that it was given.
            repaired: is_right(|called| called.result.as_ref().ok()),
            calls: made.into_iter().map(|it| (it.call.name, it.call.arguments)).collect(),
        })
    }
}
