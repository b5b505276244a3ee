//! [`Runs`]: opens conversations that save themselves to a store.

use std::sync::Arc;

use super::{attachments::Attachment, home::Home};
use crate::{Agent, Listed, Run, RunError, RunStore, Which};

/// The conversations in a [`RunStore`]. Clones share the store.
///
/// A run that comes from here is saved at every step, and just before and after each action. If two
/// processes continue the same run, the second gets [`RunError::Changed`] or [`RunError::Busy`]
/// before it acts.
///
/// ```
/// use agent_loop::{Agent, Folder, Model, Reply, Runs};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = testkit::tempfile::tempdir()?;
/// let agent = Agent::new(Model::from_fn(|_| Ok(Reply::text("Hello."))), "Help.", []);
/// let runs = Runs::new(Folder::new(folder.path()));
///
/// let mut run = runs.open(&agent, "ticket-17.json").await?;
/// agent.say(&mut run, "Hi.").await?;
/// assert_eq!(runs.open(&agent, "ticket-17.json").await?.answer(), Some("Hello."));
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Runs(Arc<dyn RunStore>);

impl Runs {
    /// The most runs in one page of a list.
    pub const PAGE: usize = 50;

    /// The runs in `store`.
    pub fn new(store: impl RunStore + 'static) -> Self {
        Self(Arc::new(store))
    }

    /// The run of this name as it was last saved, or else a new run for `agent`.
    pub async fn open(&self, agent: &Agent, name: &str) -> Result<Run, RunError> {
        if let Some(run) = self.load(name).await? {
            return Ok(run);
        }
        let mut run = agent.start();
        let mark = self.0.load(&Attachment::mark_of_deletion(name)).await;
        if mark.map_err(|cause| RunError::from_store(name, cause))?.is_some() {
            run.id_suffix = format!("-{}", &run.id()[..8]);
        }
        run.homes.push(Home::new(self.0.clone(), name, None));
        Ok(run)
    }

    /// As [`Runs::open`], for one user. A new run becomes theirs, and anyone else's is an error.
    pub async fn open_for(&self, owner: &str, agent: &Agent, name: &str) -> Result<Run, RunError> {
        let mut run = self.open(agent, name).await?;
        if run.homes.iter().all(Home::is_empty) {
            run.set_owner(owner);
        }
        if run.owner() == Some(owner) { Ok(run) } else { Err(RunError::NotOwner(name.into())) }
    }

    /// The run of this name, if there is one.
    pub async fn load(&self, name: &str) -> Result<Option<Run>, RunError> {
        Run::load_from(self.0.clone(), name).await
    }

    /// A [page](Runs::PAGE) of this owner's runs, in the order of their names. For the next page,
    /// give the last name of this one as `after`.
    pub async fn owned_by(
        &self,
        owner: &str,
        after: Option<&str>,
    ) -> Result<Vec<Listed>, RunError> {
        self.list(Which::OwnedBy(Some(owner)), after).await
    }

    /// The same for the runs that have [open actions](Run::open_actions), or that cannot be read.
    pub async fn open_actions(&self, after: Option<&str>) -> Result<Vec<Listed>, RunError> {
        self.list(Which::Open, after).await
    }

    /// A page of any list.
    pub async fn list(
        &self,
        which: Which<'_>,
        after: Option<&str>,
    ) -> Result<Vec<Listed>, RunError> {
        let page = self.0.list(which, after.unwrap_or_default(), Self::PAGE).await;
        let page = page.map_err(|cause| RunError::from_store("the store", cause))?;
        Ok(page.into_iter().map(Listed::read).collect())
    }

    /// Every page of a list.
    pub async fn list_all(&self, which: Which<'_>) -> Result<Vec<Listed>, RunError> {
        let mut all: Vec<Listed> = Vec::new();
        loop {
            let page = self.list(which, all.last().map(|last| &*last.name)).await?;
            let is_last = page.len() < Self::PAGE;
            all.extend(page);
            if is_last {
                return Ok(all);
            }
        }
    }

    /// Deletes a run for good, with its open actions. A process that still holds it can neither
    /// save it nor start an action of it.
    ///
    /// The name can be used again. The new run's actions then have ids such as `call_3-9f2a41c7`, so
    /// that a verdict on the old `call_3` cannot reach them. For that, a hash of the name is kept.
    pub async fn delete(&self, name: &str) -> Result<(), RunError> {
        let failed = |cause| RunError::from_store(name, cause);
        if self.0.load(name).await.map_err(failed)?.is_some() {
            Attachment::mark_as_deleted(&*self.0, name).await.map_err(failed)?;
        }
        self.0.delete(name).await.map_err(failed)?;
        Attachment::delete_all(&*self.0, name).await.map_err(failed)
    }
}
