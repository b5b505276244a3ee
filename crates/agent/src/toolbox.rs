//! The tools that a model is given, their tool context, and whoever approves their actions.

use std::{any::Any, collections::HashSet, future::ready, sync::Arc};

use agent_tools::{CallKey, Context, Output, Tool, ToolError};
use futures::FutureExt;
use serde_json::Value;

use crate::{Proposal, ToolCall, Verdict, approval::Approver};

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
    pub(crate) context: Context,
}

/// A call to a tool that exists, with arguments that fit its schema.
pub(crate) struct Checked<'a> {
    pub tool: &'a Tool,
    pub arguments: Value,
    pub preview: Option<String>,
}

impl<Tools: Into<Vec<Tool>>> From<Tools> for Toolbox {
    fn from(tools: Tools) -> Self {
        Self { tools: tools.into(), approver: Approver::Nobody, context: Context::default() }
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
    /// # let folder = testkit::tempfile::tempdir()?;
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
    /// # Ok(()) }
    /// ```
    pub fn with_deferred_approval(mut self) -> Self {
        self.approver = Approver::Later;
        self
    }

    /// Adds `value` to each call's tool context, its [`Context`]. The model cannot see it, and it
    /// is not saved with the run.
    pub fn with_context(mut self, value: impl Any + Send + Sync) -> Self {
        self.context = self.context.with(value);
        self
    }

    /// The tools as the model is sent them.
    pub fn definitions(&self) -> Vec<Value> {
        self.tools.iter().map(Tool::definition).collect()
    }

    /// Calls one tool as a model would. With deferred approval an action is refused, since there is
    /// no run that could wait for the verdict.
    pub async fn call(&self, name: &str, arguments: &str) -> Result<String, ToolError> {
        self.check_names().map_err(ToolError::Failed)?;
        let call = ToolCall { name: name.into(), ..ToolCall::new("", arguments) };
        let context = self.context.clone().with(CallKey::random());
        let checked = self.check(&call, &context).await?;
        if checked.tool.is_action() {
            match self.approver.ask(checked.proposal(&call.id)).await {
                Some(Verdict::Approve) => {}
                Some(Verdict::Refuse(reason)) => return Err(ToolError::NotApproved(reason)),
                None => return Err(ToolError::NotApproved("there is no one to ask now".into())),
            }
        }
        Ok(checked.run(context).await?.text)
    }

    pub(crate) fn check_names(&self) -> Result<(), String> {
        let mut names = HashSet::new();
        match self.tools.iter().map(Tool::name).find(|name| !names.insert(*name)) {
            Some(name) => Err(format!(
                "two tools are named {name:?}, and a model could reach only one. \
                 Rename one, or drop it."
            )),
            None => Ok(()),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Tool, ToolError> {
        self.tools.iter().find(|tool| tool.name() == name).ok_or_else(|| {
            let known = self.tools.iter().map(|tool| tool.name().into()).collect();
            ToolError::Unknown { name: name.into(), known }
        })
    }

    /// The tool must exist and the arguments must fit. Then its preview may still object.
    pub(crate) async fn check(
        &self,
        call: &ToolCall,
        context: &Context,
    ) -> Result<Checked<'_>, ToolError> {
        let tool = self.find(&call.name)?;
        let arguments = tool.decode(&call.arguments)?;
        let preview = tool.preview(arguments.clone(), context.clone()).await?;
        Ok(Checked { tool, arguments, preview })
    }
}

impl Checked<'_> {
    pub fn proposal(&self, id: &str) -> Proposal {
        let (arguments, preview) = (self.arguments.clone(), self.preview.clone());
        Proposal { id: id.into(), tool: self.tool.name().into(), arguments, preview }
    }

    /// Runs the call. It must have passed the gate, because an action is marked as approved here.
    pub async fn run(self, context: Context) -> Result<Output, ToolError> {
        self.tool.execute(self.arguments, context.with_approval(self.tool.is_action())).await
    }
}
