//! [`Home`]: one run's place in a store, and what is known to be stored there.

use std::{fmt, sync::Arc, time::Duration};

use agent_tools::CallKey;
use parking_lot::Mutex;
use tokio::task::JoinSet;

use super::attachments::Attachment;
use crate::{Record, RunStore, StoreError};

/// While an action runs, its run is saved this often, to show that the process is alive.
const HEARTBEAT: Duration = Duration::from_secs(1);

pub(crate) struct Home {
    pub store: Arc<dyn RunStore>,
    pub name: String,
    /// Shared with the tasks that save in the background.
    pub(super) known: Arc<Mutex<Known>>,
}

#[derive(Clone, Default)]
pub(super) struct Known {
    /// The revisions that the store may hold now. There are several after an interrupted save.
    pub revisions: Vec<Option<String>>,
    /// The last record that was saved.
    pub last: Option<Record>,
    /// Whether the heartbeat should save `last` again.
    pub beats: bool,
    /// Whether it was loaded in the middle of an action, which another process may still be running.
    pub may_be_in_use: bool,
    pub attachments: Vec<CallKey>,
}

impl Home {
    /// `holds` is the revision that is stored now.
    pub fn new(store: Arc<dyn RunStore>, name: &str, holds: Option<String>) -> Self {
        let known = Known { revisions: vec![holds], ..Known::default() };
        Self { store, name: name.into(), known: Arc::new(known.into()) }
    }

    /// Whether nothing has been saved here yet.
    pub fn is_empty(&self) -> bool {
        self.known.lock().revisions == [None]
    }

    /// Saves the records, unless someone else has saved the run. Says whether it did.
    ///
    /// The revision is noted before the future is first polled, since a save that is cancelled or
    /// gets no reply may still have happened.
    pub(super) fn write(
        &self,
        record: Record,
        attachments: Vec<(CallKey, Record)>,
        is_acting: bool,
    ) -> impl Future<Output = Result<bool, StoreError>> + use<> {
        let (store, name, known) = (self.store.clone(), self.name.clone(), self.known.clone());
        let revision = Some(record.revision.clone());
        let candidates = {
            let mut known = known.lock();
            let candidates = known.revisions.clone();
            known.revisions.push(revision.clone());
            known.beats = false;
            candidates
        };
        async move {
            for (id, attachment) in attachments {
                store.save(&Attachment::name(&name, &id), &attachment, None).await?;
                known.lock().attachments.push(id);
            }
            for previous in candidates {
                if store.save(&name, &record, previous.as_deref()).await? {
                    let mut known = known.lock();
                    // A later save may have begun meanwhile, or even ended.
                    if let Some(older) = known.revisions.iter().position(|it| *it == revision) {
                        known.revisions.drain(..older);
                        known.beats = is_acting && known.revisions == [revision];
                        known.last = Some(record);
                    }
                    return Ok(true);
                }
            }
            known.lock().revisions.retain(|it| *it != revision);
            Ok(false)
        }
    }

    /// Beats until the returned task is dropped. It is a task apart, so that nothing that the loop
    /// waits for, such as a hook or a person, can make a live process look dead.
    pub fn heartbeat(&self) -> JoinSet<()> {
        let home =
            Self { store: self.store.clone(), name: self.name.clone(), known: self.known.clone() };
        let mut task = JoinSet::new();
        task.spawn(async move {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                home.beat().await;
            }
        });
        task
    }

    /// Saves the last record again, under a new revision. It can replace only that same record.
    async fn beat(&self) {
        let revision = CallKey::random().to_string();
        let last = {
            let mut known = self.known.lock();
            let Some(last) = known.last.clone().filter(|_| known.beats) else { return };
            known.revisions.push(Some(revision.clone()));
            last
        };
        let json = last.json.replacen(&last.revision, &revision, 1);
        let record = Record { json, revision, ..last };
        // A failure is ignored here. If it lasts, saving the action's result will report it.
        let is_saved = self.store.save(&self.name, &record, Some(&last.revision)).await;
        let mut known = self.known.lock();
        if is_saved.is_ok_and(|it| it)
            && known.beats
            && known.revisions.contains(&Some(last.revision))
        {
            (known.revisions, known.last) = (vec![Some(record.revision.clone())], Some(record));
        }
    }
}

/// A copy of a run is on its own: if both save, only the first succeeds.
impl Clone for Home {
    fn clone(&self) -> Self {
        let known = Arc::new(self.known.lock().clone().into());
        Self { store: self.store.clone(), name: self.name.clone(), known }
    }
}

impl fmt::Debug for Home {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
