//! The state of a call, and the one function that changes it. Nothing here does any I/O.

use agent_tools::{CallKey, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Action, ActionState, Proposal, Verdict};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    /// The model has asked for it.
    Asked,
    /// It has passed its checks, needs no approval, and has changed nothing so far.
    Cleared,
    /// It has its result, and changed nothing.
    Closed,
    /// It needs approval, or it has effects. The proposal is what a person is shown.
    Action(Box<Proposal>, Phase),
}

/// How far an action has come. A text is the reason, the answer or the note.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    Waiting(Option<String>),
    /// The approver wants these arguments, which have yet to be checked.
    Edited(Value),
    Approved(Attempt),
    Started(Attempt),
    Done(Attempt),
    Refused(String),
    Answered(String),
    Failed(String),
    Unknown(Option<String>),
    Settled(String),
    Late(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Attempt {
    First,
    AfterFailure,
    /// An earlier attempt may have taken effect.
    InDoubt,
}

/// What can happen to a call.
#[derive(Debug, Clone)]
pub(crate) enum Change {
    /// It has passed its checks, and this is what it would do now.
    Checked {
        now: Proposal,
        needs_approval: bool,
    },
    /// A person's verdict.
    Decided(Verdict),
    /// It is about to run, and has effects.
    Started(Proposal),
    /// It has a result, or it will never get one.
    Ended(Result<(), ToolError>),
    /// It was cut short, or its sub-agent has more to do, and it is safe to run again.
    Reopened,
    /// Its sub-agents keep track of what it changes. One of them may be waiting for a person.
    Delegated {
        needs_approval: bool,
        waits: bool,
    },
    Retried,
    Settled(String),
    /// A process that has lost its hold on the run says that its attempt took effect.
    TookEffectLate,
}

impl State {
    /// The state after `change`, or `None` if that change cannot happen now.
    pub fn next(&self, change: Change) -> Option<Self> {
        use {Attempt::*, Phase::*};

        let Self::Action(shown, phase) = self else {
            return match (self, change) {
                (Self::Closed, Change::Reopened) => Some(Self::Cleared),
                (Self::Closed, _) => None,
                (_, Change::Checked { needs_approval: false, .. }) => Some(Self::Cleared),
                (_, Change::Checked { now, .. }) => Some(Self::Action(now.into(), Waiting(None))),
                (Self::Cleared, Change::Started(it)) => {
                    Some(Self::Action(it.into(), Started(First)))
                }
                (_, Change::Ended(_)) => Some(Self::Closed),
                _ => None,
            };
        };
        let mut shown = shown.clone();
        let phase = match (phase.clone(), change) {
            // A verdict is on what was shown.
            (Waiting(_), Change::Decided(verdict)) => match (verdict, shown.is_question) {
                (Verdict::Refuse(reason), _) => Refused(reason),
                (Verdict::Answer(answer), true) => Answered(answer),
                (Verdict::Approve, false) => Approved(First),
                (Verdict::Edit(arguments), false) => Edited(arguments),
                _ => return None,
            },
            (same @ (Approved(_) | Started(_)), Change::Decided(Verdict::Approve)) => same,

            // Anything else than what was shown gets a new id, and needs a verdict of its own.
            (Approved(attempt), Change::Checked { now, .. }) if shown.covers(&now) => {
                shown.terms = now.terms;
                Approved(attempt)
            }
            (Approved(InDoubt), Change::Checked { .. }) => Unknown(Some(HAS_CHANGED.into())),
            (before @ (Approved(_) | Edited(_)), Change::Checked { now, .. }) => {
                let is_as_typed = now.preview.is_none() && before == Edited(now.arguments.clone());
                *shown = Proposal { id: shown.next_id(), ..now };
                if is_as_typed { Approved(First) } else { Waiting(None) }
            }
            (Edited(_), Change::Ended(Err(error))) => {
                Waiting(Some(format!("not changed: {error}")))
            }
            (Waiting(_), Change::Ended(Err(error))) => Refused(error.to_string()),

            (Approved(attempt), Change::Started(it)) if shown.covers(&it) => Started(attempt),
            (Started(attempt), Change::Ended(Ok(()))) => Done(attempt),
            (Approved(attempt) | Started(attempt), Change::Ended(Err(error))) => match error {
                ToolError::OutcomeUnknown => Unknown(None),
                ToolError::Unconfirmed(cause) => Unknown(Some(cause)),
                _ if attempt == InDoubt => Unknown(Some(error.to_string())),
                _ => Failed(error.to_string()),
            },
            (Started(_) | Done(_) | Unknown(_), Change::Reopened) => Approved(InDoubt),
            (Failed(_), Change::Reopened) => Approved(AfterFailure),
            (Started(_), Change::Delegated { needs_approval: false, .. }) => {
                return Some(Self::Cleared);
            }
            (Started(attempt), Change::Delegated { waits: true, .. }) => Approved(attempt),

            (Failed(_), Change::Retried) => Approved(AfterFailure),
            (Started(_) | Unknown(_), Change::Retried) => Approved(InDoubt),
            (Started(_) | Failed(_) | Unknown(_) | Late(_), Change::Settled(note)) => Settled(note),

            (Approved(_) | Started(_) | Unknown(_), Change::TookEffectLate) => Done(First),
            (Done(_), Change::TookEffectLate) if !shown.is_idempotent => Late(TWICE.into()),
            (Settled(note), Change::TookEffectLate) => Late(format!("it was settled: {note}")),
            _ => return None,
        };
        Some(Self::Action(shown, phase))
    }

    pub fn phase(&self) -> Option<&Phase> {
        if let Self::Action(_, phase) = self { Some(phase) } else { None }
    }

    /// Whether it has yet to get its result.
    pub fn is_open(&self) -> bool {
        use Phase::*;
        matches!(self, Self::Asked | Self::Cleared)
            || matches!(self.phase(), Some(Waiting(_) | Edited(_) | Approved(_) | Started(_)))
    }

    pub fn is_started(&self) -> bool {
        matches!(self.phase(), Some(Phase::Started(_)))
    }

    pub fn is_done(&self) -> bool {
        matches!(self.phase(), Some(Phase::Done(_)))
    }

    /// The result that the model reads in this state, unless that is the tool's own.
    pub fn result(&self) -> Option<Result<String, ToolError>> {
        Some(Err(match self.phase()?.clone() {
            Phase::Waiting(_) | Phase::Edited(_) => ToolError::Waiting,
            Phase::Approved(Attempt::InDoubt) | Phase::Started(_) | Phase::Unknown(None) => {
                ToolError::OutcomeUnknown
            }
            Phase::Approved(_) => ToolError::Unfinished,
            Phase::Unknown(Some(cause)) => ToolError::Unconfirmed(cause),
            Phase::Refused(reason) => ToolError::NotApproved(reason),
            Phase::Answered(answer) => return Some(Ok(answer)),
            _ => return None,
        }))
    }

    /// The state as an application sees it.
    pub fn action(&self, key: &CallKey) -> Option<Action> {
        let Self::Action(shown, phase) = self else { return None };
        let (state, note) = match phase.clone() {
            Phase::Waiting(note) => (ActionState::Waiting, note),
            Phase::Edited(_) | Phase::Approved(_) => (ActionState::Approved, None),
            Phase::Started(_) => (ActionState::Unknown, None),
            Phase::Done(_) => (ActionState::Done, None),
            Phase::Refused(note) => (ActionState::Refused, Some(note)),
            Phase::Answered(note) => (ActionState::Answered, Some(note)),
            Phase::Failed(note) => (ActionState::Failed, Some(note)),
            Phase::Unknown(note) => (ActionState::Unknown, note),
            Phase::Settled(note) => (ActionState::Settled, Some(note)),
            Phase::Late(note) => (ActionState::Late, Some(note)),
        };
        let Proposal { id, tool, arguments, preview, terms, is_question, .. } = *shown.clone();
        Some(Action {
            id,
            tool,
            arguments,
            preview,
            terms,
            is_question,
            key: key.clone(),
            state,
            note,
        })
    }
}

const HAS_CHANGED: &str = "what it would do has changed since it was started";
const TWICE: &str = "another attempt took effect too";

#[cfg(test)]
mod tests;
