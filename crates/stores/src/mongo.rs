//! Runs in a MongoDB collection, one document each.

use std::time::Duration;

use agent_loop::{Record, RunError, RunStore, StoreError, async_trait};
use futures::TryStreamExt;
use mongodb::{
    Client, Collection, Database, IndexModel,
    bson::{Document, doc},
    error::{Error, ErrorKind, WriteFailure},
    options::{ClientOptions, CollectionOptions, ReadPreference, WriteConcern},
};

const COLLECTION: &str = "agent_runs";
const VERSION: i32 = 1;
/// A document takes 16 MiB at most, and its other fields need room too.
const MAX_MEBIBYTES: usize = 15;
const DUPLICATE_KEY: i32 = 11000;
/// The driver would keep trying for 30 s.
const PATIENCE: Duration = Duration::from_secs(6);
const BAD_ADDRESS: &str = "the MongoDB address cannot be read. Write it as \
    mongodb://USER:PASSWORD@HOST/DATABASE, and percent-encode any symbols in the password.";

/// A store in the collection `agent_runs`.
pub struct Mongo(Collection<Document>);

#[async_trait]
impl RunStore for Mongo {
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError> {
        let Some(found) = self.0.find_one(doc! {"_id": name}).await.map_err(brief)? else {
            return Ok(None);
        };
        match found.get_i32("version")? {
            VERSION => Ok(Some(found.get_str("json")?.into())),
            other => Err(RunError::Version { name: name.into(), version: other as u64 }.into()),
        }
    }

    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError> {
        let Record { json, revision, has_open_actions, .. } = record;
        if json.len() > MAX_MEBIBYTES << 20 {
            return Err(RunError::TooLarge { name: name.into(), mebibytes: MAX_MEBIBYTES }.into());
        }
        let new = doc! {"version": VERSION, "revision": revision, "is_open": has_open_actions, "json": json};
        // If the revision differs, nothing matches. The insert that follows then fails on `_id`.
        let unchanged = doc! {"_id": name, "revision": previous};
        match self.0.replace_one(unchanged, new).upsert(true).await {
            Ok(_) => Ok(true),
            Err(error) if is_duplicate(&error) => Ok(false),
            Err(error) => Err(brief(error)),
        }
    }

    async fn with_open_actions(&self) -> Result<Vec<String>, StoreError> {
        let open = self.0.find(doc! {"is_open": true}).projection(doc! {"_id": 1});
        let open: Vec<Document> = open.await.map_err(brief)?.try_collect().await.map_err(brief)?;
        open.iter().map(|run| Ok(run.get_str("_id")?.into())).collect()
    }
}

impl Mongo {
    /// Connects to the database that `uri` names, or else to `ai_agents`. No error shows `uri`.
    pub async fn connect(uri: &str) -> Result<Self, StoreError> {
        // Before an unescaped `/` or `?`, the start of a password would be taken for a host's port.
        let after_scheme = uri.split_once("://").map_or(uri, |(_, rest)| rest);
        if after_scheme.split_once(['/', '?']).is_some_and(|(_, rest)| rest.contains('@')) {
            return Err(BAD_ADDRESS.into());
        }
        let mut options = ClientOptions::parse(uri).await.map_err(|_| BAD_ADDRESS)?;
        options.server_selection_timeout.get_or_insert(PATIENCE);
        // An address names `admin` to sign in there, not to keep data in it.
        let name = options.default_database.clone().filter(|name| name != "admin");
        let client = Client::with_options(options).map_err(brief)?;
        Self::new(&client.database(name.as_deref().unwrap_or("ai_agents"))).await
    }

    /// Uses a connection that your program has already.
    pub async fn new(database: &Database) -> Result<Self, StoreError> {
        // The record that an action has started must survive a failover, and reads must never be
        // stale.
        let options = CollectionOptions::builder()
            .write_concern(WriteConcern::majority())
            .selection_criteria(Some(ReadPreference::Primary.into()));
        let runs = database.collection_with_options(COLLECTION, options.build());
        let index = IndexModel::builder().keys(doc! {"is_open": 1}).build();
        runs.create_index(index).await.map_err(|error| {
            format!("cannot keep runs in MongoDB ({}). Check its address.", brief(error))
        })?;
        Ok(Self(runs))
    }
}

fn is_duplicate(error: &Error) -> bool {
    matches!(&*error.kind, ErrorKind::Write(WriteFailure::WriteError(it)) if it.code == DUPLICATE_KEY)
}

/// The cause, without the driver's account of every server and its raw replies.
fn brief(error: Error) -> StoreError {
    match *error.kind {
        ErrorKind::ServerSelection { .. } => "the server cannot be reached".into(),
        kind => agent_tools::cut(&kind.to_string(), 200).into(),
    }
}
