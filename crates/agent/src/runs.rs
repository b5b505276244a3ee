//! [`Runs`]: opens conversations that save themselves to a store.

use std::sync::Arc;

use crate::{Agent, Run, RunError, RunStore};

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
    /// The runs in `store`.
    pub fn new(store: impl RunStore + 'static) -> Self {
        Self(Arc::new(store))
    }

    /// The run of this name as it was last saved, or else a new run for `agent`.
    pub async fn open(&self, agent: &Agent, name: &str) -> Result<Run, RunError> {
        Ok(self.load(name).await?.unwrap_or_else(|| {
            let mut run = agent.start();
            run.move_to(self.0.clone(), name, None);
            run
        }))
    }

    /// The run of this name, if there is one.
    pub async fn load(&self, name: &str) -> Result<Option<Run>, RunError> {
        Run::load_from(self.0.clone(), name).await
    }

    /// Each run that has [open actions](Run::open_actions), in the order of their names.
    pub async fn with_open_actions(&self) -> Result<Vec<(String, Run)>, RunError> {
        let names = self.0.with_open_actions().await;
        let mut names = names.map_err(|cause| RunError::from_store("the store", cause))?;
        names.sort();
        let mut runs = Vec::new();
        for name in names {
            let run = self.load(&name).await?.filter(|run| !run.open_actions().is_empty());
            runs.extend(run.map(|run| (name, run)));
        }
        Ok(runs)
    }
}
