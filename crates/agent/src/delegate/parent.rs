//! A sub-agent's link to the agent that called it: a budget, an approver and a place for its run.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use super::purse::Purse;
use crate::{
    Hook, Proposal, Run, RunError, ToolCall, Verdict,
    action::approval::{Approver, NO_ONE},
    turn::event::Observer,
};

const CANNOT_WAIT: &str = "it cannot wait for approval, because the tool that called its agent \
    has effects of its own and is not idempotent";

/// Goes into each call's tool context. The type is private, so only a sub-agent can read it.
pub(crate) struct Parent {
    /// Where the call is among the parent's calls.
    pub index: usize,
    pub call: ToolCall,
    pub observer: Observer,
    pub hooks: Vec<Arc<dyn Hook>>,
    pub purse: Arc<Purse>,
    /// Whether the call can be run again, which is how a sub-agent goes on after waiting.
    pub can_wait: bool,
    pub errands: mpsc::UnboundedSender<(usize, Errand)>,
    /// The runs that the call's sub-agents had, the last time that it was run.
    pub saved: Vec<(String, Run)>,
    pub progress: Mutex<Progress>,
}

#[derive(Default)]
pub(crate) struct Progress {
    /// The tasks that have been given out in this run of the call.
    tasks: Vec<String>,
    /// Whether one of the sub-agents waits for approval.
    pub is_waiting: bool,
}

/// A sub-agent's request to its parent, which owns the run and so does all saving and approving.
pub(crate) enum Errand {
    Approve {
        approver: Approver,
        proposal: Box<Proposal>,
        reply: oneshot::Sender<Option<Verdict>>,
    },
    Save {
        name: String,
        run: Box<Run>,
        reply: oneshot::Sender<()>,
    },
    /// The sub-agent is set up wrongly, which the programmer has to hear.
    Fail(String),
}

impl Parent {
    /// A name for a sub-agent's run, which is the same each time that the call is run.
    pub fn name_for(&self, agent: &str, task: &str) -> String {
        let (tasks, task) = (&mut self.progress.lock().tasks, format!("{agent}: {task}"));
        let repeats = tasks.iter().filter(|given| **given == task).count();
        tasks.push(task.clone());
        format!("{repeats} {task}")
    }

    pub async fn ask_approval(&self, approver: Approver, proposal: Proposal) -> Option<Verdict> {
        let (reply, verdict) = oneshot::channel();
        let _ = self
            .errands
            .send((self.index, Errand::Approve { approver, proposal: proposal.into(), reply }));
        match verdict.await {
            Ok(None) if !self.can_wait => Some(Verdict::Refuse(CANNOT_WAIT.into())),
            Ok(verdict) => verdict,
            Err(_) => Some(Verdict::Refuse(NO_ONE.into())),
        }
    }

    /// A sub-agent's run is kept inside its parent's, so its actions are saved just as safely.
    pub async fn save(&self, name: &str, run: Run) -> Result<(), RunError> {
        let (reply, saved) = oneshot::channel();
        let _ = self
            .errands
            .send((self.index, Errand::Save { name: name.into(), run: run.into(), reply }));
        saved
            .await
            .map_err(|_| RunError::from_store(name, "the calling agent could not save it".into()))
    }
}

impl std::fmt::Debug for Parent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.call.name)
    }
}
