//! Runs in a SQLite file, one row each.

use std::{path::Path, sync::Arc};

use agent_loop::{Record, RunStore, StoreError, async_trait};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior::Immediate};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AgRn");
const VERSION: i32 = 1;
const SCHEMA: &str = "
    CREATE TABLE runs (
        name TEXT PRIMARY KEY, revision TEXT NOT NULL, is_open INTEGER NOT NULL, json TEXT NOT NULL
    ) STRICT;
    CREATE INDEX open_runs ON runs (name) WHERE is_open";

/// A store in a SQLite file. Several processes can use one file at once.
pub struct Sqlite(Arc<Mutex<Connection>>);

#[async_trait]
impl RunStore for Sqlite {
    async fn load(&self, name: &str) -> Result<Option<String>, StoreError> {
        let (sql, name) = ("SELECT json FROM runs WHERE name = ?", name.to_owned());
        self.query(move |db| db.query_row(sql, [name], |row| row.get(0)).optional()).await
    }

    async fn save(
        &self,
        name: &str,
        record: &Record,
        previous: Option<&str>,
    ) -> Result<bool, StoreError> {
        // One statement compares and writes, so only one of two processes changes a row.
        let sql = "INSERT INTO runs VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name)
                   DO UPDATE SET revision = ?2, is_open = ?3, json = ?4 WHERE revision = ?5";
        let Record { revision, has_open_actions, json, .. } = record.clone();
        let row = (name.to_owned(), revision, has_open_actions, json, previous.map(str::to_owned));
        Ok(self.query(move |db| db.execute(sql, row)).await? == 1)
    }

    async fn with_open_actions(&self) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT name FROM runs WHERE is_open";
        self.query(|db| db.prepare(sql)?.query_map([], |row| row.get(0))?.collect()).await
    }
}

impl Sqlite {
    /// Opens the file, or makes one that only its owner can read. Any other database is refused.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        let db = connect(path).map_err(|cause| {
            format!("cannot keep runs in {} ({cause}). Name another file.", path.display())
        })?;
        Ok(Self(Arc::new(Mutex::new(db))))
    }

    /// SQLite blocks, so each query runs on a blocking thread.
    async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let db = Arc::clone(&self.0);
        let work = move || query(&db.lock());
        Ok(tokio::task::spawn_blocking(work).await??)
    }
}

fn connect(path: &Path) -> Result<Connection, StoreError> {
    // If this fails, the file is there already, or else SQLite will say what is wrong.
    let _ = agent_tools::owner_only().write(true).create_new(true).open(path);

    // To SQLite, a relative name such as `:memory:` is not a path.
    let mut db = Connection::open(std::path::absolute(path)?)?;
    let set_up = db.transaction_with_behavior(Immediate)?;
    let marks = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match set_up.query_row(marks, [], |row| <(i32, i32, i32)>::try_from(row))? {
        (APPLICATION_ID, VERSION, _) => {}
        (APPLICATION_ID, version, _) => {
            return Err(format!("it has format version {version}, from a later release").into());
        }
        (0, 0, 0) => {
            set_up.pragma_update(None, "application_id", APPLICATION_ID)?;
            set_up.pragma_update(None, "user_version", VERSION)?;
            set_up.execute_batch(SCHEMA)?;
        }
        _ => return Err("it is another program's database".into()),
    }
    set_up.commit()?;
    Ok(db)
}
