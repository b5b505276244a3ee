//! The second half of a step: the model's calls pass the gate, and are saved as started.

use crate::{
    ActionState, Agent, Error, Event, Turn,
    gate::{Gate, can_run_again},
    run::Stage,
    toolbox::Checked,
};

impl Agent {
    /// Runs the calls that have no result yet. If any of them waits for approval, none is run.
    pub(crate) async fn call_tools(&self, turn: &mut Turn<'_>) -> Result<(), Error> {
        let open = turn.run.open_calls();
        self.make_calls(turn, open).await
    }

    /// Before a new turn, completes each idempotent action that a crash has left half done.
    pub(crate) async fn finish_interrupted_actions(
        &self,
        turn: &mut Turn<'_>,
    ) -> Result<(), Error> {
        let mut open = turn.run.open_calls();
        open.retain(|&index| {
            let called = &turn.run.tool_calls[index];
            called.stage == Stage::Started
                && called.state() == Some(ActionState::Unknown)
                && self.toolbox.find(&called.call.name).is_ok_and(can_run_again)
                && turn.run.sub_runs(called).next().is_none()
        });
        self.make_calls(turn, open).await
    }

    async fn make_calls(&self, turn: &mut Turn<'_>, open: Vec<usize>) -> Result<(), Error> {
        // Approval comes first, one call at a time. It is not timed, since a person may be
        // thinking.
        let mut gates = Vec::new();
        for &index in &open {
            gates.push((index, self.gate(turn, index).await?));
        }
        if gates.iter().any(|(_, gate)| matches!(gate, Gate::Wait)) {
            return Ok(());
        }

        let mut cleared = Vec::new();
        for (index, gate) in gates {
            match gate {
                Gate::Run(checked) => cleared.push((index, checked)),
                Gate::Refuse(error) => turn.run.update(index, |called| called.close(Err(error))),
                Gate::GiveUp | Gate::Wait => turn.run.give_up(index),
            }
        }
        save_as_started(turn, &cleared).await?;
        let outcome = self.run_together(turn, cleared).await;
        let calls = open.iter().map(|&index| &turn.run.tool_calls[index]);
        calls.filter(|it| it.stage == Stage::Closed).for_each(|it| turn.tell(Event::Called(it)));
        outcome
    }
}

/// Saves the calls as started before any tool with effects runs. If two processes hold the same
/// run, only one can make this save, so only one runs the action.
async fn save_as_started(
    turn: &mut Turn<'_>,
    cleared: &[(usize, Checked<'_>)],
) -> Result<(), Error> {
    let mut before = Vec::new();
    for (index, checked) in cleared {
        before.push((*index, turn.run.tool_calls[*index].clone()));
        turn.run.update(*index, |called| {
            // A tool that has effects but needs no approval is tracked as an action too.
            if checked.tool.has_effects() && called.action.is_none() {
                called.propose(checked.proposal(&called.call.id));
            }
            called.start();
        });
    }
    if cleared.iter().any(|(_, checked)| checked.tool.has_effects())
        && let Err(error) = turn.run.checkpoint().await
    {
        // Nothing has started, so the calls go back to how they were.
        before.into_iter().for_each(|(index, was)| turn.run.update(index, |called| *called = was));
        return Err(error.into());
    }
    Ok(())
}
