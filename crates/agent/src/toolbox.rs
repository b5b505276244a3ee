//! The tools that a model is given, and the gate that every call passes.

use std::{collections::HashSet, future::ready, sync::Arc, time::Duration};

use agent_tools::{Context, Tool, ToolError};
use futures::FutureExt;
use serde_json::Value;

use crate::{Proposal, RunError, ToolCall, Verdict, approval::Approver};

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
    pub(crate) tools: Vec<Tool>,
    pub(crate) approver: Approver,
}

/// A call that fits its tool. Only [`Toolbox::check`] makes one.
pub(crate) struct Checked<'a> {
    pub tool: &'a Tool,
    arguments: Value,
    /// What has to be approved first, if the tool is an action.
    pub proposal: Option<Proposal>,
}

impl<Tools: Into<Vec<Tool>>> From<Tools> for Toolbox {
    fn from(tools: Tools) -> Self {
        Self { tools: tools.into(), approver: Approver::Nobody }
    }
}

impl Toolbox {
    /// Asks `approver` about each call to an action, giving the tool's name and the exact
    /// arguments that would run. With no approver, every action is refused.
    ///
    /// The run waits for it, so it may block on a person's answer.
    pub fn with_approver(
        self,
        approver: impl Fn(&str, &Value) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.with_async_approver(move |call| ready(approver(&call.tool, &call.arguments)))
    }

    /// As [`Toolbox::with_approver`], for an approver that is async, or wants the whole [`Proposal`].
    pub fn with_async_approver<F: Future<Output = Verdict> + Send + 'static>(
        mut self,
        approver: impl Fn(Proposal) -> F + Send + Sync + 'static,
    ) -> Self {
        self.approver = Approver::Now(Arc::new(move |proposal| approver(proposal).boxed()));
        self
    }

    /// Stops a run at each action, with [`Stop::AwaitingApproval`](crate::Stop::AwaitingApproval),
    /// so that another process can decide, at any later time.
    ///
    /// ```
    /// # use agent_loop::{Agent, Message, Model, Reply, Run, Stop, Toolbox, Verdict};
    /// # /// Ring the bell.
    /// # #[agent_tools::tool(action)]
    /// # fn ring() -> &'static str { "Ding." }
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let model = Model::from_fn(|request| Ok(match request.messages.last() {
    /// #     Some(Message::Tool(_, result)) => Reply::text(result),
    /// #     _ => Reply::call("ring", "{}"),
    /// # }));
    /// # let folder = tempfile::tempdir()?;
    /// # let file = folder.path().join("run.json");
    /// let agent = Agent::new(model, "Help.", Toolbox::from([ring()]).with_deferred_approval());
    /// let mut run = agent.start();
    /// agent.say(&mut run, "Ring the bell.").await?;
    /// assert_eq!(run.stop, Stop::AwaitingApproval);
    /// run.save(&file)?;
    ///
    /// // Later, in another process:
    /// let mut run = Run::load(&file)?;
    /// run.decide(&run.waiting()[0].id, Verdict::Approve)?;
    /// agent.resume(&mut run).await?;
    /// assert_eq!(run.answer(), Some("Ding."));
    /// run.save(&file)?;
    /// # Ok(()) }
    /// ```
    pub fn with_deferred_approval(mut self) -> Self {
        self.approver = Approver::Later;
        self
    }

    /// The tools as the model is sent them.
    pub fn definitions(&self) -> Vec<Value> {
        self.tools.iter().map(Tool::definition).collect()
    }

    /// Fails if two tools have one name. An agent checks this before each turn.
    pub fn check_names(&self) -> Result<(), RunError> {
        let mut names = HashSet::new();
        match self.tools.iter().find(|tool| !names.insert(tool.name())) {
            Some(twin) => Err(RunError::DuplicateTool(twin.name().into())),
            None => Ok(()),
        }
    }

    /// Calls one tool as a model would. There is no run to wait in, so nothing is deferred.
    pub async fn call(&self, name: &str, arguments: &str) -> Result<String, ToolError> {
        self.check_names().map_err(|error| ToolError::Failed(error.to_string()))?;
        let call = ToolCall { name: name.into(), ..ToolCall::new("", arguments) };
        let checked = self.check(&call, &Context::default()).await?;
        if let Some(proposal) = checked.proposal.clone() {
            match self.approver.ask(proposal).await {
                Some(Verdict::Approve) => {}
                Some(Verdict::Refuse(reason)) => return Err(ToolError::NotApproved(reason)),
                None => return Err(ToolError::NotApproved("there is no one to ask now".into())),
            }
        }
        checked.run(Context::default(), Duration::MAX).await
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Tool, ToolError> {
        self.tools.iter().find(|tool| tool.name() == name).ok_or_else(|| {
            let known = self.tools.iter().map(|tool| tool.name().into()).collect();
            ToolError::Unknown { name: name.into(), known }
        })
    }

    /// The tool must exist and the arguments must fit. An action then becomes a proposal.
    pub(crate) async fn check(
        &self,
        call: &ToolCall,
        context: &Context,
    ) -> Result<Checked<'_>, ToolError> {
        let tool = self.find(&call.name)?;
        let arguments = tool.decode(&call.arguments)?;
        let mut proposal = None;
        if tool.is_action() {
            let preview = tool.preview(arguments.clone(), context.clone()).await?;
            let (id, tool, arguments) = (call.id.clone(), call.name.clone(), arguments.clone());
            proposal = Some(Proposal { id, tool, arguments, preview });
        }
        Ok(Checked { tool, arguments, proposal })
    }
}

impl Checked<'_> {
    pub(crate) async fn run(self, context: Context, time: Duration) -> Result<String, ToolError> {
        if time.is_zero() {
            return Err(ToolError::TimedOut);
        }
        let context = context.with_approval(self.proposal.is_some());
        match tokio::time::timeout(time, self.tool.run_with(self.arguments, context)).await {
            Ok(result) => result,
            Err(_) if self.tool.has_effects() => Err(ToolError::OutcomeUnknown),
            Err(_) => Err(ToolError::TimedOut),
        }
    }
}
