//! What a person does about a run's actions: list, approve, refuse, retry and settle them.

use super::state::Change;
use crate::{Action, ActionState, Called, Run, RunError, Verdict};

impl Run {
    /// Every action and its state, in order, those of sub-agents included.
    pub fn actions(&self) -> Vec<Action> {
        self.tool_calls.iter().flat_map(|called| self.actions_of(called)).collect()
    }

    /// The actions that someone has yet to deal with: they wait for a verdict, are approved but have
    /// not run, or [went wrong](ActionState::went_wrong).
    pub fn open_actions(&self) -> Vec<Action> {
        self.actions().into_iter().filter(|action| action.state.is_open()).collect()
    }

    /// The actions that wait for a verdict.
    pub fn waiting(&self) -> Vec<Action> {
        self.actions().into_iter().filter(|action| action.state == ActionState::Waiting).collect()
    }

    /// Gives the verdict on the waiting action `id`. Nothing runs until the run is
    /// [resumed](crate::Agent::resume).
    ///
    /// An approval can be repeated until its action has a result, so a command that was killed
    /// can simply be given again.
    pub fn decide(&mut self, id: &str, verdict: Verdict) -> Result<(), RunError> {
        if self.change_action(id, Change::Decided(verdict)) {
            return Ok(());
        }
        Err(match self.waiting().into_iter().find(|action| action.id == id) {
            Some(Action { is_question, .. }) => {
                RunError::WrongVerdict { id: id.into(), is_question }
            }
            None => RunError::NotWaiting(id.into()),
        })
    }

    /// Approves a failed or unknown action again. It runs when the run is
    /// [resumed](crate::Agent::resume), with the same [`CallKey`](crate::CallKey).
    ///
    /// If it is unknown and not idempotent, first make sure that it has not taken effect.
    pub fn retry(&mut self, id: &str) -> Result<(), RunError> {
        self.change_if_it_went_wrong(id, Change::Retried)
    }

    /// Closes an action that went wrong, and that a person has dealt with. The model reads `note`.
    pub fn settle(&mut self, id: &str, note: &str) -> Result<(), RunError> {
        self.change_if_it_went_wrong(id, Change::Settled(note.into()))
    }

    /// The id of the call's action, on its first terms.
    pub(crate) fn action_id(&self, called: &Called) -> String {
        format!("{}{}", called.call.id, self.id_suffix)
    }

    /// The call's own action, and those of the sub-agents that worked on it.
    pub(crate) fn actions_of(&self, called: &Called) -> Vec<Action> {
        let mut actions = Vec::from_iter(called.action.clone());
        for (number, run) in (1..).zip(self.sub_runs(called)) {
            let path = |id| format!("{}.{number}.{id}", self.action_id(called));
            actions.extend(run.actions().into_iter().map(|it| Action { id: path(it.id), ..it }));
        }
        actions
    }

    /// Whether a call, or an action of one of its sub-agents, waits for a person.
    pub(crate) fn waits(&self, called: &Called) -> bool {
        self.actions_of(called).iter().any(|action| action.state == ActionState::Waiting)
    }

    fn change_if_it_went_wrong(&mut self, id: &str, change: Change) -> Result<(), RunError> {
        let state = self.actions().iter().find(|action| action.id == id).map(|it| it.state);
        let is_changed = self.change_action(id, change);
        is_changed.then_some(()).ok_or_else(|| RunError::NotOpen { id: id.into(), state })
    }

    /// Finds the action `id`, however deep it is, and says whether it could be changed.
    fn change_action(&mut self, id: &str, change: Change) -> bool {
        let holds_it = |called| self.actions_of(called).iter().any(|action| action.id == id);
        let Some(index) = self.tool_calls.iter().position(holds_it) else { return false };
        let called = &self.tool_calls[index];
        if called.action.as_ref().is_some_and(|action| action.id == id) {
            let is_changed = self.change(index, change);
            if is_changed && !self.tool_calls[index].state.is_open() {
                self.report_if_late(index);
            }
            return is_changed;
        }
        let path = id[self.action_id(called).len() + 1..].split_once('.');
        let inner =
            path.zip(self.sub_runs.get_mut(&called.key)).and_then(|((number, id), runs)| {
                Some((runs.get_mut(number.parse::<usize>().ok()? - 1)?, id))
            });
        inner.is_some_and(|((_, run), id)| run.change_action(id, change))
    }
}
