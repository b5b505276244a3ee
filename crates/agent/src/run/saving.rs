//! Saves a run to its store, and keeps two processes from both continuing it.

use std::{path::Path, sync::Arc, thread, time::Duration};

use agent_tools::CallKey;
use futures::executor::block_on;

use super::{data::Home, format::VERSION};
use crate::{ActionState, Record, Run, RunError, RunStore, run::Stage, store::OneFile};

/// While an action runs, its run is saved this often, to show that the process is alive.
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(1);
/// After this long with no save, that process is taken to be dead.
const SILENCE: Duration = Duration::from_secs(3);
const GLANCE: Duration = Duration::from_millis(250);

impl Run {
    /// Reads a run from a file. As after [`Run::save`], it then saves itself there.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RunError> {
        let (file, name) = OneFile::at(path.as_ref())?;
        let run = block_on(Self::load_from(Arc::new(file), &name))?;
        run.ok_or_else(|| RunError::from_store(&name, "there is no such file".into()))
    }

    /// Saves the run to a file, as JSON. From now on it saves itself there as it goes.
    ///
    /// It replaces only what this run itself last read or wrote there. Anything else is an
    /// error, and is left alone. For a database, see [`Runs`](crate::Runs).
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), RunError> {
        let (file, name) = OneFile::at(path.as_ref())?;
        match self.homes.iter().position(|home| home.name == name) {
            Some(known) => self.homes[known..].rotate_left(1),
            None => self.move_to(Arc::new(file), &name, None),
        }
        block_on(async {
            self.ensure_nobody_is_acting(|| async { thread::sleep(GLANCE) }).await?;
            self.checkpoint().await
        })
    }

    /// Saves the run where it was loaded from, if anywhere. An agent does this at every step, so
    /// you need it only after a change of your own, such as [`Run::settle`].
    pub async fn checkpoint(&mut self) -> Result<(), RunError> {
        self.ensure_nobody_is_acting(|| tokio::time::sleep(GLANCE)).await?;
        let Some(Home { store, name, revisions, .. }) = self.homes.last().cloned() else {
            return Ok(());
        };
        let failed = |cause| RunError::from_store(&name, cause);
        self.revision = CallKey::random().to_string();
        let record = Record {
            json: serde_json::to_string_pretty(self).map_err(|error| failed(error.into()))?,
            revision: self.revision.clone(),
            has_open_actions: !self.open_actions().is_empty(),
        };
        // If this save is cancelled or gets no reply, it may still have happened.
        self.home().revisions.push(Some(record.revision.clone()));
        for previous in revisions {
            if store.save(&name, &record, previous.as_deref()).await.map_err(failed)? {
                self.home().revisions = vec![Some(record.revision)];
                return Ok(());
            }
        }
        self.home().revisions.pop();
        // The stored text may not be a run at all. If so, that is the more useful error.
        Self::load_from(store, &name).await.and(Err(RunError::Changed(name)))
    }

    pub(crate) async fn load_from(
        store: Arc<dyn RunStore>,
        name: &str,
    ) -> Result<Option<Self>, RunError> {
        let json = store.load(name).await.map_err(|cause| RunError::from_store(name, cause))?;
        let Some(json) = json else { return Ok(None) };
        let mut run = parse(name, &json)?;
        run.move_to(store, name, Some(run.revision.clone()));
        run.home().may_be_in_use = run.is_acting();
        Ok(Some(run))
    }

    pub(crate) fn move_to(&mut self, store: Arc<dyn RunStore>, name: &str, holds: Option<String>) {
        let (name, revisions) = (name.into(), vec![holds]);
        self.homes.push(Home { store, name, revisions, may_be_in_use: false });
    }

    /// An action that another process has started is either running, or was cut off by a crash.
    /// This waits to see which: a live process goes on saving.
    async fn ensure_nobody_is_acting<Pause: Future>(
        &mut self,
        pause: impl Fn() -> Pause,
    ) -> Result<(), RunError> {
        let Some(home) = self.homes.last_mut().filter(|home| home.may_be_in_use) else {
            return Ok(());
        };
        for _ in 0..SILENCE.as_millis() / GLANCE.as_millis() {
            pause().await;
            let stored = Self::load_from(home.store.clone(), &home.name).await?;
            if !home.revisions.contains(&stored.map(|run| run.revision)) {
                return Err(RunError::Busy(home.name.clone()));
            }
        }
        home.may_be_in_use = false;
        Ok(())
    }

    /// Whether an action has been started, and has no result yet.
    pub(crate) fn is_acting(&self) -> bool {
        let mut started = self.calls().into_iter().filter(|called| called.stage == Stage::Started);
        started.any(|called| called.state() == Some(ActionState::Unknown))
    }

    fn home(&mut self) -> &mut Home {
        self.homes.last_mut().expect("only a run that has a home is saved")
    }
}

fn parse(name: &str, json: &str) -> Result<Run, RunError> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u64,
    }
    let name = name.to_owned();
    serde_json::from_str(json).map_err(|error| match serde_json::from_str(json) {
        Ok(Versioned { version }) if version > VERSION => RunError::Version { name, version },
        _ => RunError::NotARun { name, cause: error.to_string() },
    })
}
