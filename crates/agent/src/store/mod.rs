//! [`RunStore`]: all that a database has to do to keep runs.

mod files;

pub use files::Folder;
pub(crate) use files::OneFile;

/// Any error of a store's own.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Keeps runs as text, each under a name. [`Runs`](crate::Runs) is how a program uses one.
///
/// The `agent-stores` crate has stores for SQLite and MongoDB, and tests for one of your own.
#[async_trait::async_trait]
pub trait RunStore: Send + Sync {
    /// The [JSON](Record::json) that was last saved under `name`, if any.
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError>;

    /// Saves `record`, but only if the stored record's revision is still `previous`, or there is
    /// no record. Says whether it did.
    ///
    /// The comparison and the write must be one atomic operation. That is what keeps two processes
    /// from both running an action.
    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError>;

    /// The names of the runs that [have open actions](Record::has_open_actions). A store that
    /// cannot tell may name other runs too.
    async fn with_open_actions(&self) -> Result<Vec<String>, StoreError>;
}

/// A run, as a store is given it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Record {
    /// The whole run.
    pub json: String,
    /// A random id for this save.
    pub revision: String,
    /// Whether any action is approved but not run, waits for approval, has failed or is unknown.
    pub has_open_actions: bool,
}
