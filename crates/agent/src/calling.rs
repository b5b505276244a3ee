//! The second half of a step: the model's calls pass the gate, and run at the same time.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use agent_tools::{Context, ToolError};
use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use tracing::Instrument;

use crate::{
    Agent, Budget, CallKey, Event, Run, RunError, Verdict,
    approval::Approver,
    file::Claim,
    parent::{Parent, Purse, lock},
    spans,
    toolbox::Checked,
};

/// A call that may run, or why it may not.
type Cleared<'a> = Result<Checked<'a>, ToolError>;

impl Agent {
    /// Makes the run's open calls. While any of them waits for approval, none is made.
    pub(crate) async fn call_tools(&self, run: &mut Run) -> Result<(), RunError> {
        // Approval comes first, one call at a time and off the clock: a person may be thinking.
        let open = run.open_calls();
        let mut cleared = Vec::new();
        for index in open.clone() {
            cleared.push(self.clear(run, index).await.map(|call| (index, call)));
        }
        let Some(cleared) = cleared.into_iter().collect::<Option<Vec<_>>>() else { return Ok(()) };

        let claim = mark_as_started(run, &cleared)?;
        let outcome = self.run_together(run, cleared, claim).await;
        run.tool_calls[open].iter().for_each(|called| self.tell(Event::Called(called)));
        outcome
    }

    /// The gate. `None` if the call has to wait for its verdict.
    async fn clear(&self, run: &mut Run, index: usize) -> Option<Cleared<'_>> {
        let context = self.context_for(run, index);
        let called = &mut run.tool_calls[index];
        let checked = self.toolbox.check(&called.call, &context).await;
        let open = called.open.get_or_insert_default();
        let proposal = checked.as_ref().ok().and_then(|checked| checked.proposal.as_ref());
        open.show(proposal);
        if let (Some(proposal), None) = (proposal, &open.verdict) {
            open.verdict = Some(self.toolbox.approver.ask(proposal.clone()).await?);
        }
        Some(match &open.verdict {
            Some(Verdict::Refuse(reason)) => Err(ToolError::NotApproved(reason.clone())),
            _ => checked,
        })
    }

    fn context_for(&self, run: &Run, index: usize) -> Context {
        self.context.clone().with(CallKey::from(format!(
            "{}/{}",
            run.id(),
            run.tool_calls[index].call.id
        )))
    }

    /// Writes each result into the run as soon as it is there, so that none can be lost.
    async fn run_together(
        &self,
        run: &mut Run,
        cleared: Vec<(usize, Cleared<'_>)>,
        claim: Option<Claim>,
    ) -> Result<(), RunError> {
        let left = self.left(run);
        // One step is kept back, in which to make use of the results.
        let lent = Budget { steps: left.steps.saturating_sub(1), ..left };
        let purse = Arc::new(Purse::new(lent, self.parent.as_ref().map(|it| it.purse.clone())));
        let (approver, started) = (one_at_a_time(&self.toolbox.approver), Instant::now());
        let mut step = Step { run, purse, parents: Vec::new(), counted: started };

        let mut running = FuturesUnordered::new();
        for (index, checked) in cleared.into_iter().filter_map(|(at, it)| Some((at, it.ok()?))) {
            let call = step.run.tool_calls[index].call.clone();
            self.tell(Event::Calling(&call));
            let span = spans::tool(&call);
            let (observer, approver) = (self.observer.clone(), approver.clone());
            let (purse, calls) = (step.purse.clone(), Default::default());
            let parent = Arc::new(Parent { call, observer, approver, purse, calls });
            let context = self.context_for(step.run, index).with(Arc::clone(&parent));
            step.parents.push((index, parent));
            running.push(async move {
                let result = checked.run(context, left.time).instrument(span.clone()).await;
                (index, result.inspect_err(|error| spans::record_error(&span, error)))
            });
        }

        let mut saved = Ok(());
        while let Some((index, result)) = running.next().await {
            step.run.set_result(index, result, started.elapsed());
            step.count();
            if let Some(parent) = &self.parent {
                lock(&parent.calls).push(step.run.tool_calls[index].clone());
            }
            // A failure to save must not cut the other actions short.
            saved = claim.as_ref().map_or(Ok(()), |claim| step.run.save_under(claim));
        }
        saved
    }
}

/// Gives each call the result that holds if the program stops now. If one can change something,
/// a run that has a file is saved first, and keeps other runs out of it until the claim is dropped.
fn mark_as_started(
    run: &mut Run,
    cleared: &[(usize, Cleared<'_>)],
) -> Result<Option<Claim>, RunError> {
    let has_effects = |call: &Cleared| call.as_ref().is_ok_and(|call| call.tool.has_effects());
    let mark = |run: &mut Run| {
        for (index, call) in cleared {
            let so_far = match call {
                Err(refusal) => refusal.clone(),
                Ok(_) if has_effects(call) => ToolError::OutcomeUnknown,
                Ok(_) => ToolError::Unfinished,
            };
            run.set_result(*index, Err(so_far), Duration::ZERO);
        }
    };
    let is_risky = cleared.iter().any(|(_, call)| has_effects(call));
    let Some(claim) = is_risky.then(|| run.claim_file()).transpose()?.flatten() else {
        mark(run);
        return Ok(None);
    };
    // If the save fails nothing has started, so the run must stay as it was.
    let mut marked = run.clone();
    mark(&mut marked);
    marked.save_under(&claim)?;
    *run = marked;
    Ok(Some(claim))
}

/// Agents that work at once must not put two questions to a person at once.
fn one_at_a_time(approver: &Approver) -> Approver {
    let Approver::Now(approver) = approver.clone() else { return Approver::Nobody };
    let queue = Arc::new(tokio::sync::Mutex::new(approver));
    Approver::Now(Arc::new(move |proposal| {
        let queue = Arc::clone(&queue);
        async move { queue.lock().await(proposal).await }.boxed()
    }))
}

/// The calls of one step, while they run. Dropping it counts what they have cost so far.
struct Step<'a> {
    run: &'a mut Run,
    purse: Arc<Purse>,
    parents: Vec<(usize, Arc<Parent>)>,
    counted: Instant,
}

impl Step<'_> {
    fn count(&mut self) {
        self.run.spent.time += std::mem::replace(&mut self.counted, Instant::now()).elapsed();
        self.run.spent.add(self.purse.collect());
        for (index, parent) in &self.parents {
            self.run.tool_calls[*index].inner.append(&mut lock(&parent.calls));
        }
    }
}

impl Drop for Step<'_> {
    fn drop(&mut self) {
        self.count();
    }
}
