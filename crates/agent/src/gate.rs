//! The gate that every call passes: the hooks, the check of its arguments, and approval.

use agent_tools::{Context, Tool, ToolError};

use crate::{
    ActionState, Agent, Called, Error, Flow, Stop, Turn, approval::Approver, run::Stage,
    toolbox::Checked,
};

/// What the gate says about a call.
pub(crate) enum Gate<'a> {
    Run(Checked<'a>),
    Refuse(ToolError),
    /// The call, or an action of one of its sub-agents, is waiting for approval.
    Wait,
    /// The call will not be run, or not again. It keeps the result that it has.
    GiveUp,
}

impl Agent {
    pub(crate) async fn gate(&self, turn: &mut Turn<'_>, index: usize) -> Result<Gate<'_>, Error> {
        let (toolbox, called) = (&self.toolbox, &turn.run.tool_calls[index]);
        let is_waiting = |action: &crate::Action| action.state == ActionState::Waiting;
        let tool = toolbox.find(&called.call.name).ok();
        match (called.stage, &called.action, tool.filter(|tool| can_run_again(tool))) {
            _ if turn.run.actions_of(called).iter().any(is_waiting) => return Ok(Gate::Wait),
            _ if called.state() == Some(ActionState::Refused) => return Ok(Gate::GiveUp),
            (Stage::Started, _, None) => return Ok(Gate::GiveUp),
            // The call passed the gate before it was interrupted. Skip the preview, which cannot
            // tell what the first attempt changed.
            (Stage::Started, Some(action), Some(tool)) => {
                let arguments = action.arguments.clone();
                return Ok(Gate::Run(Checked { tool, arguments, preview: None }));
            }
            _ => {}
        }

        let (mut call, context) = (called.call.clone(), self.context_for(called));
        for hook in &self.hooks {
            match hook.before_call(turn, &mut call).await? {
                Flow::Pass => {}
                Flow::SendBack(reason) => return Ok(Gate::Refuse(ToolError::Blocked(reason))),
                Flow::End(reason) => return Err(Stop::Blocked(reason).into()),
            }
        }
        match toolbox.check(&call, &context).await {
            Ok(checked) => Ok(approve(turn, index, checked).await),
            Err(error) => Ok(Gate::Refuse(error)),
        }
    }

    pub(crate) fn context_for(&self, called: &Called) -> Context {
        self.toolbox.context.clone().with(called.key.clone())
    }
}

/// Whether it is safe to run the same call twice.
pub(crate) fn can_run_again(tool: &Tool) -> bool {
    !tool.has_effects() || tool.is_idempotent()
}

async fn approve<'a>(turn: &mut Turn<'_>, index: usize, checked: Checked<'a>) -> Gate<'a> {
    let called = &turn.run.tool_calls[index];
    let proposal = checked.proposal(&called.call.id);
    if !checked.tool.is_action() || called.is_approved_as(&proposal) {
        return Gate::Run(checked);
    }
    let verdict = turn.ask_approval(Approver::Nobody, proposal.clone()).await;
    turn.run.update(index, |called| {
        called.propose(proposal);
        verdict.into_iter().for_each(|verdict| called.decide(verdict));
    });
    match turn.run.tool_calls[index].state() {
        Some(ActionState::Approved) => Gate::Run(checked),
        Some(ActionState::Waiting) => Gate::Wait,
        _ => Gate::GiveUp,
    }
}
