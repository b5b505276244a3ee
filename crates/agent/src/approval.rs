//! Approval of actions: the proposed call, the verdict on it, and the approver who decides.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A call to an action, which has passed its checks and now needs a [`Verdict`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Proposal {
    /// The call's id.
    pub id: String,
    /// The tool's name.
    pub tool: String,
    /// The exact arguments that would run, defaults included.
    pub arguments: Value,
    /// The tool's description of what the call would do, if it has a
    /// [preview](agent_tools::Tool::with_preview).
    pub preview: Option<String>,
}

/// The answer to "may this call run?"
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Yes: this call, this once.
    Approve,
    /// No, for a reason that the model will read.
    Refuse(String),
}

/// Who gives the verdict. With `Later` the run stops, and the verdict comes through `Run::decide`.
#[derive(Clone)]
pub(crate) enum Approver {
    Nobody,
    Now(Arc<dyn Fn(Proposal) -> BoxFuture<'static, Verdict> + Send + Sync>),
    Later,
}

impl Approver {
    /// Who decides for a sub-agent: its own approver if that can be asked now, else its caller's.
    pub fn or(self, outer: &Self) -> Self {
        match (&self, outer) {
            (Self::Now(_), _) | (_, Self::Nobody) => self,
            _ => outer.clone(),
        }
    }

    /// Asks for a verdict. Returns `None` if the verdict will come later.
    pub async fn ask(&self, proposal: Proposal) -> Option<Verdict> {
        match self {
            Self::Nobody => Some(Verdict::Refuse("there is no one to ask".into())),
            Self::Now(approver) => Some(approver(proposal).await),
            Self::Later => None,
        }
    }
}
