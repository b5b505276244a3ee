//! Runs in a MongoDB collection, one document each.

use std::time::Duration;

use agent_loop::{Record, RunError, RunStore, StoreError, Which, async_trait};
use futures::TryStreamExt;
use mongodb::{
    Collection, Database, IndexModel,
    bson::{Document, doc},
    error::{Error, ErrorKind, WriteFailure},
    options::{CollectionOptions, ReadPreference, WriteConcern},
};

use crate::{MongoAddress, MongoError};

const COLLECTION: &str = "agent_runs";
const VERSION: i32 = 2;
/// A document takes 16 MiB at most, and its other fields need room too.
const MAX_MEBIBYTES: usize = 15;
const DUPLICATE_KEY: i32 = 11000;
const TIME_LIMIT: Duration = Duration::from_secs(15);

/// A store in the collection `agent_runs`.
pub struct Mongo(Collection<Document>);

#[async_trait]
impl RunStore for Mongo {
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError> {
        let Some(found) = in_time(self.0.find_one(doc! {"_id": name})).await? else {
            return Ok(None);
        };
        match found.get_i32("version")? {
            ..=VERSION => Ok(Some(found.get_str("json")?.into())),
            other => Err(RunError::Version { name: name.into(), version: other as u64 }.into()),
        }
    }

    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError> {
        let Record { json, revision, owner, has_open_actions, summary, .. } = record;
        if json.len() + summary.len() > MAX_MEBIBYTES << 20 {
            return Err(RunError::TooLarge { name: name.into(), mebibytes: MAX_MEBIBYTES }.into());
        }
        let new = doc! {
            "_id": name, "version": VERSION, "revision": revision, "owner": owner,
            "is_open": has_open_actions, "summary": summary, "json": json,
        };
        in_time(async {
            match previous {
                Some(previous) => {
                    let unchanged = doc! {"_id": name, "revision": previous};
                    Ok(self.0.replace_one(unchanged, new).await?.matched_count == 1)
                }
                None => match self.0.insert_one(new).await {
                    Err(error) if is_duplicate(&error) => Ok(false),
                    inserted => inserted.map(|_| true),
                },
            }
        })
        .await
    }

    async fn delete(&self, name: &str) -> Result<(), StoreError> {
        in_time(self.0.delete_one(doc! {"_id": name})).await.map(drop)
    }

    async fn list(
        &self,
        which: Which<'_>,
        after: &str,
        limit: usize,
    ) -> Result<Vec<(String, String)>, StoreError> {
        let filter = match which {
            Which::OwnedBy(owner) => doc! {"owner": owner, "_id": {"$gt": after}},
            Which::Open => doc! {"is_open": true, "_id": {"$gt": after}},
        };
        let page = self.0.find(filter).projection(doc! {"summary": 1}).sort(doc! {"_id": 1});
        let page: Vec<Document> =
            in_time(async { page.limit(limit as i64).await?.try_collect().await }).await?;
        let summary = |run: &Document| run.get_str("summary").unwrap_or_default().into();
        page.iter().map(|run| Ok((run.get_str("_id")?.into(), summary(run)))).collect()
    }
}

impl Mongo {
    /// Connects to the database that `uri` names, or else to `ai_agents`. No error shows `uri`.
    pub async fn connect(uri: &str) -> Result<Self, StoreError> {
        Self::new(&MongoAddress::parse(uri)?.connect().await?).await
    }

    /// Uses a connection that your program has already.
    pub async fn new(database: &Database) -> Result<Self, StoreError> {
        // The record that an action has started must survive a failover, and reads must never be
        // stale.
        let options = CollectionOptions::builder()
            .write_concern(WriteConcern::majority())
            .selection_criteria(Some(ReadPreference::Primary.into()));
        let runs = database.collection_with_options(COLLECTION, options.build());
        let store = Self(runs);
        store.prepare().await.map_err(|cause| format!("cannot keep runs in MongoDB: {cause}"))?;
        Ok(store)
    }

    /// Makes the indexes, and gives each document of format 1 its summary.
    async fn prepare(&self) -> Result<(), StoreError> {
        let keys =
            [doc! {"is_open": 1, "_id": 1}, doc! {"owner": 1, "_id": 1}, doc! {"version": 1}];
        in_time(self.0.create_indexes(keys.map(|keys| IndexModel::builder().keys(keys).build())))
            .await?;
        let mut old = in_time(self.0.find(doc! {"version": 1})).await?;
        while let Some(run) = in_time(old.try_next()).await? {
            let (name, json) = (run.get_str("_id")?, run.get_str("json").unwrap_or_default());
            self.save(name, &Record::read(name, json.into()), run.get_str("revision").ok()).await?;
        }
        Ok(())
    }
}

/// With a member of its replica set down, a write would wait for a majority for ever.
async fn in_time<T>(
    operation: impl IntoFuture<Output = Result<T, Error>>,
) -> Result<T, StoreError> {
    let late = "the server did not confirm it in time, so a write may or may not have been made";
    let outcome = tokio::time::timeout(TIME_LIMIT, operation).await.map_err(|_| late)?;
    Ok(outcome.map_err(MongoError::from)?)
}

fn is_duplicate(error: &Error) -> bool {
    matches!(&*error.kind, ErrorKind::Write(WriteFailure::WriteError(it)) if it.code == DUPLICATE_KEY)
}
