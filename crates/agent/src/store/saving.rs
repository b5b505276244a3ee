//! Saves a run to its store, and keeps two processes from both continuing it.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, SystemTime},
};

use agent_tools::CallKey;

use super::{attachments::Attachment, files, home::Home, record::parse};
use crate::{Called, Run, RunError, RunStore, StoreError, action::state::Change};

/// After this long with no heartbeat, a process is taken to be dead.
const SILENCE: Duration = Duration::from_secs(3);
const GLANCE: Duration = Duration::from_millis(250);
/// How often a late result is offered to a run that others keep saving.
const LATE_TRIES: usize = 10;

impl Run {
    /// Reads a run from a file. As after [`Run::save`], it then saves itself there.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RunError> {
        let (store, name) = files::one(path.as_ref())?;
        let run = block_on(Self::load_from(store, &name))?;
        run.ok_or_else(|| RunError::from_store(&name, "there is no such file".into()))
    }

    /// Saves the run to a file, as JSON. From now on it saves itself there as it goes.
    ///
    /// It replaces only what this run itself last read or wrote there. Anything else is an error,
    /// and is left alone. It never waits for another process. For a server, see
    /// [`Runs`](crate::Runs).
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), RunError> {
        let (store, name) = files::one(path.as_ref())?;
        match self.homes.iter().position(|home| home.name == name) {
            Some(known) => self.homes[known..].rotate_left(1),
            None => self.homes.push(Home::new(store, &name, None)),
        }
        let known = self.homes[self.homes.len() - 1].known.clone();
        let is_beating = known.lock().may_be_in_use && files::was_written_within(&name, SILENCE);
        if is_beating || files::is_locked(&name) {
            return Err(RunError::Busy(name));
        }
        known.lock().may_be_in_use = false;
        block_on(self.checkpoint())
    }

    /// Saves the run where it was loaded from, if anywhere. An agent does this at every step, so
    /// you need it only after a change of your own, such as [`Run::settle`].
    pub async fn checkpoint(&mut self) -> Result<(), RunError> {
        if let Some((parent, name)) = &self.caller {
            let mut copy = self.clone();
            copy.caller = None;
            return parent.save(name, copy).await;
        }
        let Some(Home { store, name, .. }) = self.homes.last() else { return Ok(()) };
        let (store, name) = (store.clone(), name.clone());
        let failed = |cause| RunError::from_store(&name, cause);
        self.ensure_nobody_is_acting().await?;
        if self.write().map_err(failed)?.await.map_err(failed)? {
            return Ok(());
        }
        // The stored text may not be a run at all. If so, that is the more useful error.
        if Self::load_from(store.clone(), &name).await?.is_none() {
            Attachment::delete_all(&*store, &name).await.map_err(failed)?;
            return Err(RunError::Deleted(name));
        }
        self.record_late_results(store, &name).await?;
        Err(RunError::Changed(name))
    }

    /// For a turn that was dropped, and so cannot wait for its save.
    pub(crate) fn save_in_the_background(&mut self) {
        if self.homes.last().is_some_and(|home| !home.known.lock().may_be_in_use)
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
            && let Ok(saving) = self.write()
        {
            runtime.spawn(saving);
        }
    }

    pub(crate) async fn load_from(
        store: Arc<dyn RunStore>,
        name: &str,
    ) -> Result<Option<Self>, RunError> {
        let failed = |cause| RunError::from_store(name, cause);
        let Some(json) = store.load(name).await.map_err(failed)? else { return Ok(None) };
        let mut run = parse(name, &json)?;
        let home = Home::new(store, name, Some(run.revision.clone()));
        let attachments = run.load_attachments(&*home.store, name).await.map_err(failed)?;
        home.known.lock().attachments = attachments;
        home.known.lock().may_be_in_use = run.is_acting();
        run.homes.push(home);
        Ok(Some(run))
    }

    fn write(
        &mut self,
    ) -> Result<impl Future<Output = Result<bool, StoreError>> + use<>, StoreError> {
        (self.revision, self.saved_at) = (CallKey::random().to_string(), Some(SystemTime::now()));
        let (name, stored) =
            (self.home().name.clone(), self.home().known.lock().attachments.clone());
        let (record, attachments) = self.records(&name, |id| !stored.contains(id))?;
        Ok(self.home().write(record, attachments, self.is_acting()))
    }

    /// An action that another process has started is either running, or was cut off by a crash.
    /// This waits to see which: a live process goes on saving.
    async fn ensure_nobody_is_acting(&self) -> Result<(), RunError> {
        let Home { store, name, known } = self.home();
        if !known.lock().may_be_in_use {
            return Ok(());
        }
        for _ in 0..SILENCE.as_millis() / GLANCE.as_millis() {
            tokio::time::sleep(GLANCE).await;
            let stored = Self::load_from(store.clone(), name).await?;
            if stored.is_some_and(|run| !known.lock().revisions.contains(&Some(run.revision))) {
                return Err(RunError::Busy(name.clone()));
            }
        }
        known.lock().may_be_in_use = false;
        Ok(())
    }

    /// Another process took this one for dead, and has gone on with the run. If an action of this
    /// one has taken effect since its last save, the stored run has to learn of it.
    async fn record_late_results(
        &self,
        store: Arc<dyn RunStore>,
        name: &str,
    ) -> Result<(), RunError> {
        let failed = |cause| RunError::from_store(name, cause);
        let Some(last) = self.home().known.lock().last.clone() else { return Ok(()) };
        let last = parse(name, &last.json)?;
        let was_started = |called: &Called| {
            last.calls().iter().any(|it| it.key == called.key && it.state.is_started())
        };
        let late = Vec::from_iter(
            self.calls().into_iter().filter(|it| it.state.is_done() && was_started(it)),
        );
        for _ in 0..if late.is_empty() { 0 } else { LATE_TRIES } {
            let Some(mut stored) = Self::load_from(store.clone(), name).await? else { break };
            let mut is_changed = false;
            stored.visit_calls(&mut |run, index| {
                if let Some(ours) = late.iter().find(|it| it.key == run.tool_calls[index].key)
                    && run.change(index, Change::TookEffectLate)
                {
                    run.set_result(index, ours.result.clone().map(Into::into), usize::MAX);
                    run.report_if_late(index);
                    is_changed = true;
                }
            });
            if !is_changed || stored.write().map_err(failed)?.await.map_err(failed)? {
                // So that the same results are not reported twice.
                let json = serde_json::to_string(self).map_err(|error| failed(error.into()))?;
                self.home().known.lock().last.iter_mut().for_each(|last| last.json = json.clone());
                break;
            }
        }
        Ok(())
    }

    /// Whether an action has been started, and has no result yet.
    fn is_acting(&self) -> bool {
        self.calls().iter().any(|called| called.state.is_started())
    }

    fn home(&self) -> &Home {
        self.homes.last().expect("only a run that has a home is saved")
    }
}

/// Inside a runtime, tokio would have the future yield to a scheduler that is waiting for it.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    futures::executor::block_on(tokio::task::unconstrained(future))
}
