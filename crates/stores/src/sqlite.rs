//! Runs in a SQLite file, one row each.

use std::{path::Path, sync::Arc, time::Duration};

use agent_loop::{Record, RunStore, StoreError, Which, async_trait};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension};

use crate::{SqliteError, SqliteFormat};

const FORMAT: SqliteFormat = SqliteFormat {
    name: "a database of runs",
    id: *b"AgRn",
    version: 2,
    migrate: |db, from| if from == 0 { db.execute_batch(SCHEMA) } else { upgrade_from_1(db) },
    patience: Duration::from_secs(5),
};
/// The summary comes before the run, so that a list does not have to read past it.
const SCHEMA: &str = "
    CREATE TABLE runs (
        name TEXT PRIMARY KEY, revision TEXT NOT NULL, owner TEXT, is_open INTEGER NOT NULL,
        summary TEXT NOT NULL, json TEXT NOT NULL
    ) STRICT;
    CREATE INDEX open_runs ON runs (name) WHERE is_open;
    CREATE INDEX runs_by_owner ON runs (owner, name)";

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
        let (name, record, previous) =
            (name.to_owned(), record.clone(), previous.map(str::to_owned));
        self.query(move |db| write(db, &name, &record, previous.as_deref())).await
    }

    async fn delete(&self, name: &str) -> Result<(), StoreError> {
        let name = name.to_owned();
        self.query(move |db| db.execute("DELETE FROM runs WHERE name = ?", [name]).map(drop)).await
    }

    async fn list(
        &self,
        which: Which<'_>,
        after: &str,
        limit: usize,
    ) -> Result<Vec<(String, String)>, StoreError> {
        let (matches, owner) = match which {
            Which::OwnedBy(owner) => ("owner IS ?1", owner.map(str::to_owned)),
            Which::Open => ("is_open", None),
        };
        let sql = format!(
            "SELECT name, summary FROM runs WHERE {matches} AND name > ?2 ORDER BY name LIMIT ?3"
        );
        let values = (owner, after.to_owned(), limit as i64);
        self.query(move |db| db.prepare(&sql)?.query_map(values, |row| row.try_into())?.collect())
            .await
    }
}

/// One statement compares and writes, so only one of two processes changes a row.
fn write(
    db: &Connection,
    name: &str,
    record: &Record,
    previous: Option<&str>,
) -> rusqlite::Result<bool> {
    let sql = match previous {
        None => {
            "INSERT INTO runs SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE ?7 IS NULL ON CONFLICT DO NOTHING"
        }
        Some(_) => {
            "UPDATE runs SET revision = ?2, owner = ?3, is_open = ?4, summary = ?5, json = ?6
                    WHERE name = ?1 AND revision = ?7"
        }
    };
    let Record { revision, owner, has_open_actions, summary, json, .. } = record;
    Ok(db.execute(sql, (name, revision, owner, has_open_actions, summary, json, previous))? == 1)
}

impl Sqlite {
    /// Opens the file, or makes one that only its owner can read. Any other database is refused.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        let db = connect(path)
            .map_err(|cause| format!("cannot keep runs in {}: {cause}", path.display()))?;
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

fn connect(path: &Path) -> Result<Connection, SqliteError> {
    let mut db = FORMAT.open_without_upgrade(path)?;
    // What is deleted is overwritten, and does not stay behind in the file. An upgrade deletes too.
    db.pragma_update(None, "secure_delete", true)?;
    FORMAT.upgrade(&mut db)?;
    Ok(db)
}

/// Format 1 had no owners and no summaries.
fn upgrade_from_1(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch("DROP INDEX open_runs; ALTER TABLE runs RENAME TO runs_1")?;
    db.execute_batch(SCHEMA)?;
    for row in db.prepare("SELECT name, json FROM runs_1")?.query_map([], |row| row.try_into())? {
        let (name, json): (String, String) = row?;
        write(db, &name, &Record::read(&name, json), None)?;
    }
    db.execute_batch("DROP TABLE runs_1")
}
