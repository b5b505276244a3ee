//! A sub-agent's link to the agent that called it: a budget, an approver and a place for its run.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use crate::{
    Proposal, Record, Run, RunStore, StoreError, ToolCall, Verdict, approval::Approver,
    event::Observer, purse::Purse,
};

const CANNOT_WAIT: &str = "it cannot wait for approval, because the tool that called its agent \
    has effects of its own and is not idempotent";

/// Goes into each call's tool context. The type is private, so only a sub-agent can read it.
pub(crate) struct Parent {
    /// Where the call is among the parent's calls.
    pub index: usize,
    pub call: ToolCall,
    pub observer: Observer,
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
    Approve { approver: Approver, proposal: Proposal, reply: oneshot::Sender<Option<Verdict>> },
    Save { name: String, run: Box<Run>, reply: oneshot::Sender<()> },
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
        let _ = self.errands.send((self.index, Errand::Approve { approver, proposal, reply }));
        match verdict.await {
            Ok(None) if !self.can_wait => Some(Verdict::Refuse(CANNOT_WAIT.into())),
            Ok(verdict) => verdict,
            Err(_) => Some(Verdict::Refuse("there is no one to ask".into())),
        }
    }
}

/// A sub-agent's run is kept inside its parent's, so its actions are saved just as safely.
#[async_trait::async_trait]
impl RunStore for Parent {
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError> {
        let saved = self.saved.iter().find(|(known, _)| known == name);
        Ok(saved.map(|(_, run)| serde_json::to_string(run)).transpose()?)
    }

    async fn save(&self, name: &str, record: &Record, _: Option<&str>) -> Result<bool, StoreError> {
        let (reply, saved) = oneshot::channel();
        let (name, run) = (name.into(), serde_json::from_str(&record.json)?);
        let _ = self.errands.send((self.index, Errand::Save { name, run, reply }));
        saved.await.map(|()| true).map_err(|_| "the calling agent could not save it".into())
    }

    async fn with_open_actions(&self) -> Result<Vec<String>, StoreError> {
        Ok(self.saved.iter().map(|(name, _)| name.clone()).collect())
    }
}
