//! Approval of actions: the proposed call, the verdict on it, and the approver who decides.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

pub(crate) const NO_ONE: &str = "there is no one to ask";

/// A call to an action, which has passed its checks and now needs a [`Verdict`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Proposal {
    /// Its [id as an action](crate::Action::id).
    pub id: String,
    /// The tool's name.
    pub tool: String,
    /// The exact arguments that would run, defaults included.
    pub arguments: Value,
    /// What the call would do, in the tool's words, if it has terms or a preview.
    pub preview: Option<String>,
    /// Its [terms](agent_tools::Tool::with_terms), if it has any.
    pub terms: Option<Value>,
    /// Whether it is a [question](agent_tools::Tool::question), which takes an answer.
    #[serde(default)]
    pub is_question: bool,
    #[serde(default)]
    pub(crate) is_idempotent: bool,
}

impl Proposal {
    /// Whether an approval of this is an approval of `now`. A run that was saved before its tool
    /// had terms has only their text.
    pub(crate) fn covers(&self, now: &Self) -> bool {
        (&self.tool, &self.arguments, &self.preview) == (&now.tool, &now.arguments, &now.preview)
            && (self.terms.is_none() || self.terms == now.terms)
    }

    /// The id for the same call on new terms: `call_1`, `call_1@2`, `call_1@3`.
    pub(crate) fn next_id(&self) -> String {
        let (call, number) = self.id.split_once('@').unwrap_or((&self.id, "1"));
        format!("{call}@{}", number.parse::<u64>().unwrap_or(1) + 1)
    }
}

/// The terms of the earlier calls of a reply, which have yet to run. It is in each call's tool
/// context, so that an action that [runs in order](agent_tools::Tool::in_order) can work out its
/// own terms on top of theirs.
#[derive(Debug, Clone, Default)]
pub struct Planned(pub(crate) Vec<Value>);

impl Planned {
    /// Those of the terms that are a `T`, in the order in which they will run.
    pub fn terms<T: DeserializeOwned>(&self) -> Vec<T> {
        self.0.iter().filter_map(|terms| T::deserialize(terms).ok()).collect()
    }
}

/// The answer to "may this call run?"
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Yes: this call, this once.
    Approve,
    /// No, for a reason that the model will read.
    Refuse(String),
    /// Run it with these arguments. If the tool has terms or a preview, the new ones wait for a
    /// verdict of their own, under a new id.
    Edit(Value),
    /// The answer to a [question](agent_tools::Tool::question), which the model will read.
    Answer(String),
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
            Self::Nobody => Some(Verdict::Refuse(NO_ONE.into())),
            Self::Now(approver) => Some(approver(proposal).await),
            Self::Later => None,
        }
    }
}
