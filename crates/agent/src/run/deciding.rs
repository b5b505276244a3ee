//! What a person does about a run's actions: list, approve, refuse, retry and settle them.

use crate::{Action, ActionState, Called, Run, RunError, Verdict, run::Stage};

impl Run {
    /// Every action and its state, in order, those of sub-agents included.
    pub fn actions(&self) -> Vec<Action> {
        self.tool_calls.iter().flat_map(|called| self.actions_of(called)).collect()
    }

    /// The actions that someone has yet to deal with: they wait for approval, are approved but have
    /// not run, have failed, or have an unknown outcome.
    pub fn open_actions(&self) -> Vec<Action> {
        self.actions().into_iter().filter(|action| action.state.is_open()).collect()
    }

    /// The actions that wait for a verdict.
    pub fn waiting(&self) -> Vec<Action> {
        self.actions().into_iter().filter(|action| action.state == ActionState::Waiting).collect()
    }

    /// Approves or refuses the waiting action `id`. Nothing runs until the run is
    /// [resumed](crate::Agent::resume), with no action left waiting.
    ///
    /// An approval can be repeated until its action has a result, so a command that was killed
    /// can simply be given again.
    pub fn decide(&mut self, id: &str, verdict: Verdict) -> Result<(), RunError> {
        let decided = self.change_action(id, &mut |called| match called.state() {
            Some(ActionState::Waiting) => {
                called.decide(verdict.clone());
                Some(())
            }
            Some(ActionState::Refused) => None,
            _ => (verdict == Verdict::Approve && called.stage != Stage::Closed).then_some(()),
        });
        decided.ok_or_else(|| RunError::NotWaiting(id.into()))
    }

    /// Approves a failed or unknown action again. It runs when the run is
    /// [resumed](crate::Agent::resume), with the same [`CallKey`](crate::CallKey).
    ///
    /// If it is unknown and not idempotent, first make sure that it has not taken effect.
    pub fn retry(&mut self, id: &str) -> Result<(), RunError> {
        self.change_if_it_went_wrong(id, |called| {
            (called.earlier, called.stage) = (called.state(), Stage::Open);
            called.set_state(ActionState::Approved, None);
        })
    }

    /// Closes a failed or unknown action that a person has dealt with. The model reads `note`.
    pub fn settle(&mut self, id: &str, note: &str) -> Result<(), RunError> {
        self.change_if_it_went_wrong(id, |called| {
            called.stage = Stage::Closed;
            called.set_state(ActionState::Settled, Some(note.into()));
        })
    }

    /// The call's own action, and those of the sub-agents that worked on it.
    pub(crate) fn actions_of(&self, called: &Called) -> Vec<Action> {
        let mut actions = Vec::from_iter(called.action.clone());
        for (number, run) in (1..).zip(self.sub_runs(called)) {
            let path = |id| format!("{}.{number}.{id}", called.call.id);
            actions.extend(run.actions().into_iter().map(|it| Action { id: path(it.id), ..it }));
        }
        actions
    }

    fn change_if_it_went_wrong(
        &mut self,
        id: &str,
        change: impl Fn(&mut Called),
    ) -> Result<(), RunError> {
        let mut state = None;
        let changed = self.change_action(id, &mut |called| {
            state = called.state();
            state?.went_wrong().then(|| change(called))
        });
        changed.ok_or_else(|| RunError::NotOpen { id: id.into(), state })
    }

    /// Finds the action `id`, however deep it is. `change` gives `None` to leave it as it is.
    fn change_action(
        &mut self,
        id: &str,
        change: &mut dyn FnMut(&mut Called) -> Option<()>,
    ) -> Option<()> {
        let holds_it = |called| self.actions_of(called).iter().any(|action| action.id == id);
        let index = self.tool_calls.iter().position(holds_it)?;
        let called = &mut self.tool_calls[index];
        if called.call.id == id {
            let mut changed = None;
            self.update(index, |called| changed = change(called));
            return changed;
        }
        let (number, inner_id) = id[called.call.id.len() + 1..].split_once('.')?;
        let (_, run) = &mut self.sub_runs.get_mut(&called.key)?[number.parse::<usize>().ok()? - 1];
        run.change_action(inner_id, change)?;
        // A sub-agent can be resumed only by running the call that started it again.
        if !run.open_calls().is_empty() {
            called.stage = Stage::Started;
        }
        Some(())
    }
}
