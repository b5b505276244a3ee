//! The tools that a model is given, and the gate that every call passes.

use std::{sync::Arc, time::Duration};

use agent_tools::{Tool, ToolError};
use serde_json::Value;

type Approver = dyn Fn(&str, &Value) -> Verdict + Send + Sync;

/// An agent's tools, and whoever approves their actions.
///
/// ```
/// use agent_loop::{Toolbox, Verdict};
///
/// /// Ring the bell.
/// #[agent_tools::tool(action)]
/// fn ring() -> &'static str {
///     "Ding."
/// }
///
/// # #[tokio::main] async fn main() {
/// let toolbox = Toolbox::from([ring()]);
/// assert!(toolbox.call("ring", "{}").await.is_err());
///
/// let toolbox = toolbox.with_approver(|_name, _arguments| Verdict::Approve);
/// assert_eq!(toolbox.call("ring", "{}").await.unwrap(), "Ding.");
/// # }
/// ```
#[derive(Clone)]
pub struct Toolbox {
    tools: Vec<Tool>,
    approver: Arc<Approver>,
}

/// The answer to "may this call run?"
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Yes: this call, this once.
    Approve,
    /// No, for a reason that the model will read.
    Refuse(String),
}

/// A call that has passed the gate. Only [`Toolbox::clear`] makes one.
pub(crate) struct Cleared<'a> {
    tool: &'a Tool,
    arguments: Value,
}

impl<Tools: Into<Vec<Tool>>> From<Tools> for Toolbox {
    fn from(tools: Tools) -> Self {
        let approver =
            Arc::new(|_: &str, _: &Value| Verdict::Refuse("there is no one to ask".into()));
        Self { tools: tools.into(), approver }
    }
}

impl Toolbox {
    /// Asks `approver` about each call to an action, giving the tool's name and the exact
    /// arguments that would run. With no approver, every action is refused.
    ///
    /// The run waits for it, so it may block on a person's answer.
    pub fn with_approver(
        mut self,
        approver: impl Fn(&str, &Value) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.approver = Arc::new(approver);
        self
    }

    pub(crate) fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// The tools as the model is sent them.
    pub fn definitions(&self) -> Vec<Value> {
        self.tools.iter().map(Tool::definition).collect()
    }

    /// Calls one tool as a model would.
    pub async fn call(&self, name: &str, arguments: &str) -> Result<String, ToolError> {
        self.clear(name, arguments)?.run_within(Duration::MAX).await
    }

    /// The gate: the tool must exist, the arguments must fit, and an action must be approved.
    pub(crate) fn clear(&self, name: &str, arguments: &str) -> Result<Cleared<'_>, ToolError> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name() == name) else {
            let known = self.tools.iter().map(|tool| tool.name().into()).collect();
            return Err(ToolError::Unknown { name: name.into(), known });
        };
        let arguments = tool.decode(arguments)?;
        if tool.is_action()
            && let Verdict::Refuse(reason) = (self.approver)(name, &arguments)
        {
            return Err(ToolError::NotApproved(reason));
        }
        Ok(Cleared { tool, arguments })
    }
}

impl Cleared<'_> {
    pub(crate) async fn run_within(self, time: Duration) -> Result<String, ToolError> {
        let running = tokio::time::timeout(time, self.tool.run_approved(self.arguments));
        running.await.unwrap_or(Err(ToolError::TimedOut))
    }
}
