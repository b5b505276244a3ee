//! Where runs are kept. [`RunStore`] is all that a database has to do.

mod attachments;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod home;
pub(crate) mod record;
pub(crate) mod runs;
mod saving;

use record::Record;

/// Any error of a store's own.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Keeps [records](Record), each under a name. [`Runs`](crate::Runs) is how a program uses one.
///
/// The `agent-stores` crate has stores for SQLite and MongoDB, and tests for one of your own.
#[async_trait::async_trait]
pub trait RunStore: Send + Sync {
    /// The [JSON](Record::json) that was last saved under `name`, if any.
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError>;

    /// Saves `record`, but only if the stored record's revision is still `previous`. If `previous`
    /// is `None`, there must be no record, and otherwise there must be one. Says whether it saved.
    ///
    /// The comparison and the write must be one atomic operation. That is what keeps two processes
    /// from both running an action.
    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError>;

    /// Deletes the record under `name`, if there is one.
    async fn delete(&self, name: &str) -> Result<(), StoreError>;

    /// The name and [summary](Record::summary) of the first `limit` records that match, and whose
    /// names come after `after`, in the order of their names.
    async fn list(
        &self,
        which: Which<'_>,
        after: &str,
        limit: usize,
    ) -> Result<Vec<(String, String)>, StoreError>;
}

/// The records that a store is asked to list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Which<'a> {
    /// Those with this [owner](Record::owner), or with none.
    OwnedBy(Option<&'a str>),
    /// Those that [have open actions](Record::has_open_actions).
    Open,
}
