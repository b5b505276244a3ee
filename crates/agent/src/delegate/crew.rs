//! What the loop does while a step's calls run: it keeps the time, and serves their sub-agents.

use std::{sync::Arc, time::Duration};

use tokio::{sync::mpsc, time::Instant};

use super::{
    parent::{Errand, Parent},
    purse::Purse,
};
use crate::{Budget, Cause, Error, Run, Spent, Turn};

pub(crate) struct Crew {
    purse: Arc<Purse>,
    sender: mpsc::UnboundedSender<(usize, Errand)>,
    errands: mpsc::UnboundedReceiver<(usize, Errand)>,
    time: Duration,
    /// How much of `time` has gone. Approvals, hooks and saves do not count.
    pub waited: Duration,
    /// The first errand that failed.
    pub outcome: Result<(), Error>,
}

impl Crew {
    pub fn new(turn: &Turn<'_>, time: Duration) -> Self {
        // Sub-agents share the budget. One step is kept back, so that this agent can use their results.
        let lent = Budget { steps: turn.left().steps.saturating_sub(1), ..turn.left() };
        let purse = Arc::new(Purse::new(lent, turn.parent().map(|it| it.purse.clone())));
        let (sender, errands) = mpsc::unbounded_channel();
        Self { purse, sender, errands, time, waited: Duration::ZERO, outcome: Ok(()) }
    }

    /// What a sub-agent of this call would need.
    pub fn parent_for(&self, turn: &Turn<'_>, index: usize, can_wait: bool) -> Arc<Parent> {
        let called = &turn.run.tool_calls[index];
        Arc::new(Parent {
            index,
            call: called.call.clone(),
            observer: turn.agent.observer.clone(),
            hooks: turn.agent.hooks.clone(),
            purse: self.purse.clone(),
            can_wait,
            errands: self.sender.clone(),
            saved: turn.run.sub_runs.get(&called.key).cloned().unwrap_or_default(),
            progress: Default::default(),
        })
    }

    /// Waits for `work`, and runs errands meanwhile. Gives `None` if the time runs out first.
    pub async fn wait_for<T>(
        &mut self,
        turn: &mut Turn<'_>,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let mut work = std::pin::pin!(work);
        loop {
            let time_left = self.time.saturating_sub(self.waited);
            let meter = Meter {
                run: turn.run,
                purse: &self.purse,
                waited: &mut self.waited,
                started: Instant::now(),
            };
            let (index, errand) = tokio::select! {
                biased;
                Some(errand) = self.errands.recv() => errand,
                done = &mut work => return Some(done),
                () = tokio::time::sleep(time_left) => return None,
            };
            drop(meter);
            let outcome = run_errand(turn, index, errand).await;
            if self.outcome.is_ok() {
                self.outcome = outcome;
            }
        }
    }
}

async fn run_errand(turn: &mut Turn<'_>, index: usize, errand: Errand) -> Result<(), Error> {
    match errand {
        Errand::Approve { approver, proposal, reply } => {
            let _ = reply.send(turn.ask_approval(approver, *proposal).await);
        }
        Errand::Save { name, run, reply } => {
            turn.run.keep_sub_run(index, name, *run);
            turn.run.checkpoint().await?;
            let _ = reply.send(());
        }
        Errand::Fail(mistake) => return Err(Cause::Setup(mistake).into()),
    }
    Ok(())
}

/// Counts one wait, and what sub-agents spent in it, even if the turn is cancelled.
struct Meter<'a> {
    run: &'a mut Run,
    purse: &'a Purse,
    waited: &'a mut Duration,
    started: Instant,
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        let time = self.started.elapsed();
        *self.waited += time;
        self.run.pay(Spent { time, ..self.purse.collect() });
    }
}
