//! The tools that a model is given, their tool context, and whoever approves their actions.

use std::{any::Any, collections::HashSet, future::ready, sync::Arc};

use agent_tools::{CallKey, Context, Output, Tool, ToolError};
use futures::FutureExt;
use serde_json::Value;

use super::approval::Approver;
use crate::{Planned, Proposal, Verdict};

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

/// An array or a `Vec` of tools.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of tools",
    note = "a `#[tool]` function returns its tool, so call it: write `[my_tool()]`, not `[my_tool]`"
)]
pub trait ToolList {
    /// The tools.
    fn into_tools(self) -> Vec<Tool>;
}

#[diagnostic::do_not_recommend]
impl<Tools: Into<Vec<Tool>>> ToolList for Tools {
    fn into_tools(self) -> Vec<Tool> {
        self.into()
    }
}

impl<Tools: ToolList> From<Tools> for Toolbox {
    fn from(tools: Tools) -> Self {
        Self { tools: tools.into_tools(), approver: Approver::Nobody, context: Context::default() }
    }
}

/// A [`Toolbox`], or an array or a `Vec` of tools.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of tools",
    note = "a `#[tool]` function returns its tool, so call it: write `[my_tool()]`, not `[my_tool]`"
)]
pub trait IntoToolbox {
    /// The toolbox.
    fn into_toolbox(self) -> Toolbox;
}

#[diagnostic::do_not_recommend]
impl<Tools: Into<Toolbox>> IntoToolbox for Tools {
    fn into_toolbox(self) -> Toolbox {
        self.into()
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
        let tool = find(&self.tools, name)?;
        let context = self.context.clone().with(CallKey::random()).with(Planned::default());
        let mut call = propose(tool, "", arguments, &context).await?;
        if tool.is_action() {
            let refusal = match self.approver.ask(call.clone()).await {
                Some(Verdict::Approve) => None,
                Some(Verdict::Answer(answer)) if tool.is_question() => return Ok(answer),
                Some(Verdict::Edit(arguments)) if call.preview.is_none() => {
                    call = propose(tool, "", &arguments.to_string(), &context).await?;
                    None
                }
                Some(Verdict::Refuse(reason)) => Some(reason),
                _ => Some("there is no one to ask now".into()),
            };
            refusal.map_or(Ok(()), |reason| Err(ToolError::NotApproved(reason)))?;
        }
        Ok(execute(tool, call, context).await?.text)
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
}

pub(crate) fn find<'a>(tools: &'a [Tool], name: &str) -> Result<&'a Tool, ToolError> {
    tools.iter().find(|tool| tool.name() == name).ok_or_else(|| {
        let known = tools.iter().map(|tool| tool.name().into()).collect();
        ToolError::Unknown { name: name.into(), known }
    })
}

/// What a call would do. The arguments must fit, and then the tool's first half may still object.
pub(crate) async fn propose(
    tool: &Tool,
    id: &str,
    arguments: &str,
    context: &Context,
) -> Result<Proposal, ToolError> {
    let arguments = tool.decode(arguments)?;
    let shown = tool.preview(arguments.clone(), context.clone()).await?;
    let (preview, terms) = shown.map_or((None, None), |it| (Some(it.text), it.data));
    let (is_question, is_idempotent) = (tool.is_question(), tool.is_idempotent());
    let (id, tool) = (id.into(), tool.name().into());
    Ok(Proposal { id, tool, arguments, preview, terms, is_question, is_idempotent })
}

/// Runs a call that has passed the gate. An action is marked as approved here.
pub(crate) async fn execute(
    tool: &Tool,
    call: Proposal,
    context: Context,
) -> Result<Output, ToolError> {
    let context = context.with_approval(tool.is_action()).with_terms(tool.name(), call.terms);
    tool.execute(call.arguments, context).await
}
