//! The embedded store: one SQLite file, in which every change is one transaction.

use std::{
    fs,
    io::{ErrorKind, Read},
    path::Path,
    time::Duration,
};

use agent_tools::Passage;
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior::Immediate, params};
use tokio::sync::Mutex;

use super::interface::{Embedded, FORMAT_VERSION, NewPage, Stamp, Store, StoredPage, Visit};
use super::scan::Vectors;
use crate::{
    Error, Hit,
    error::Result,
    event::Observer,
    load::{Layout, Page},
    vector::floats,
};

/// Marks a database as ours. SQLite keeps it at byte 68 of the file.
const APPLICATION_ID: [u8; 4] = *b"AgTl";

pub(super) struct Sqlite {
    connection: Mutex<Connection>,
    vectors: Mutex<Vectors>,
}

impl Sqlite {
    /// Whether there is a store at `path`. Any other file is refused before SQLite can touch it.
    pub(super) fn exists(path: &Path) -> Result<bool> {
        let mut header = Vec::new();
        let read = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            Ok(metadata) if !metadata.is_file() => return Err(Error::NotAStore(path.into())),
            _ => fs::File::open(path).and_then(|file| file.take(72).read_to_end(&mut header)),
        };
        match read.map_err(|error| unusable(path, error))? {
            0 => Ok(false),
            72 if header.ends_with(&APPLICATION_ID) => Ok(true),
            _ => Err(Error::NotAStore(path.into())),
        }
    }

    pub(super) fn open_or_create(path: &Path) -> Result<Self> {
        // To SQLite, a relative name such as `file:a` or `:memory:` is not a path.
        let absolute = std::path::absolute(path).map_err(|error| unusable(path, error))?;
        if !Self::exists(path)?
            && let Some(folder) = absolute.parent()
        {
            fs::create_dir_all(folder).map_err(|error| unusable(path, error))?;
        }
        Self::new(Connection::open(absolute).map_err(|error| unusable(path, error))?)
    }

    pub(super) fn in_memory() -> Result<Self> {
        Self::new(Connection::open_in_memory()?)
    }

    fn new(mut connection: Connection) -> Result<Self> {
        connection.busy_timeout(Duration::from_secs(60))?;
        if version(&connection)? == 0 {
            let transaction = connection.transaction_with_behavior(Immediate)?;
            // Another process may have made the tables while this one waited for the lock.
            if version(&transaction)? == 0 {
                transaction.pragma_update(
                    None,
                    "application_id",
                    i32::from_be_bytes(APPLICATION_ID),
                )?;
                transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
                transaction.execute_batch(include_str!("schema.sql"))?;
            }
            transaction.commit()?;
        }
        match version(&connection)? {
            1..=FORMAT_VERSION => {
                Ok(Self { connection: Mutex::new(connection), vectors: Mutex::default() })
            }
            other => Err(Error::FormatVersion(other)),
        }
    }

    async fn select<T>(
        &self,
        sql: &str,
        values: impl rusqlite::Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let connection = self.connection.lock().await;
        let mut statement = connection.prepare_cached(sql)?;
        Ok(statement.query_map(values, read)?.collect::<Result<_, _>>()?)
    }
}

#[async_trait::async_trait]
impl Store for Sqlite {
    async fn stamp(&self) -> Result<Option<Stamp>> {
        Ok(read_stamp(&*self.connection.lock().await).optional()?)
    }

    async fn stamp_once(&self, stamp: &Stamp) -> Result<Stamp> {
        let connection = self.connection.lock().await;
        let values = params![stamp.model, stamp.dimensions as i64];
        connection.execute("INSERT OR IGNORE INTO stamp VALUES (1, ?, ?)", values)?;
        Ok(read_stamp(&connection)?)
    }

    async fn migrate(&self) -> Result<()> {
        let mut connection = self.connection.lock().await;
        if version(&connection)? == 1 {
            let transaction = connection.transaction_with_behavior(Immediate)?;
            // Another process may have done it while this one waited for the lock.
            if version(&transaction)? == 1 {
                transaction.execute_batch(include_str!("from_version_1.sql"))?;
            }
            transaction.commit()?;
        }
        Ok(())
    }

    async fn inventory(&self, visit: &mut Visit<'_>) -> Result<()> {
        let connection = self.connection.lock().await;
        let mut statement = connection.prepare("SELECT id, file FROM pages")?;
        let read =
            |row: &Row| Ok(StoredPage { id: row.get(0)?, file: row.get(1)?, is_whole: true });
        statement.query_map((), read)?.try_for_each(|page| visit(page?))
    }

    async fn page(&self, id: &str) -> Result<Option<Embedded>> {
        let sql =
            "SELECT body, embedding FROM pieces JOIN texts ON texts.rowid = id WHERE page = ?";
        let read = |row: &Row| Ok((row.get(0)?, floats(row.get_ref(1)?.as_blob()?).collect()));
        let passages = self.select(sql, [id], read).await?;
        let read = |row: &Row| {
            let (title, source, body) = row.try_into()?;
            Ok(Page { title, source, body, layout: Layout::Markdown })
        };
        let sql = "SELECT title, source, body FROM pages WHERE id = ?";
        Ok(self.select(sql, [id], read).await?.pop().map(|page| (page, passages)))
    }

    async fn update(&self, add: &[NewPage], remove: &[String]) -> Result<()> {
        let mut connection = self.connection.lock().await;
        let transaction = connection.transaction_with_behavior(Immediate)?;
        let run =
            |sql, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
        for new @ NewPage { id, file, page, passages, vectors } in add {
            let values = params![id, file, page.title, page.source, page.body];
            if run("INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?, ?)", values)? == 0 {
                continue; // Another run has just added it.
            }
            for (passage, vector) in passages.iter().zip(vectors) {
                let bytes: Vec<u8> =
                    vector.iter().flat_map(|number| number.to_le_bytes()).collect();
                run("INSERT INTO pieces (page, embedding) VALUES (?, ?)", params![id, bytes])?;
                let (row, words) = (transaction.last_insert_rowid(), new.hidden_words(passage));
                run(
                    "INSERT INTO texts (rowid, title, body, source, words) VALUES (?, ?, ?, ?, ?)",
                    params![row, page.title, passage, page.source, words],
                )?;
            }
        }
        for id in remove {
            run("DELETE FROM texts WHERE rowid IN (SELECT id FROM pieces WHERE page = ?)", &[id])?;
            run("DELETE FROM pieces WHERE page = ?", &[id])?;
            run("DELETE FROM pages WHERE id = ?", &[id])?;
        }
        Ok(transaction.commit()?)
    }

    async fn nearest(&self, vector: &[f32], limit: usize, _: &Observer) -> Result<Vec<Hit>> {
        let mut vectors = self.vectors.lock().await;
        let mut connection = self.connection.lock().await;
        // Within a transaction, no other run can remove a passage between its score and its text.
        let transaction = connection.transaction()?;
        vectors.refresh(&transaction)?;
        let mut text = transaction
            .prepare_cached("SELECT title, source, ?, body FROM texts WHERE rowid = ?")?;
        let best = vectors.nearest(vector, limit).into_iter();
        best.map(|(score, id)| Ok(text.query_row((score, id), read_hit)?)).collect()
    }

    async fn matching(&self, words: &[String], limit: usize) -> Result<Vec<Hit>> {
        // In quotes, a word such as OR or NEAR is only a word.
        let quoted: Vec<_> = words.iter().map(|word| format!("\"{word}\"")).collect();
        let sql = "SELECT title, source, -rank, body FROM texts WHERE texts MATCH ? ORDER BY \
            rank LIMIT ?";
        self.select(sql, (quoted.join(" OR "), limit as i64), read_hit).await
    }

    async fn pages_titled(&self, title: &str) -> Result<Vec<Passage>> {
        let read =
            |row: &Row| Ok(Passage { title: row.get(0)?, source: row.get(1)?, body: row.get(2)? });
        self.select("SELECT title, source, body FROM pages WHERE title = ?", [title], read).await
    }

    async fn titles(&self) -> Result<Vec<String>> {
        self.select("SELECT DISTINCT title FROM pages", (), |row| row.get(0)).await
    }
}

fn version(connection: &Connection) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn read_stamp(connection: &Connection) -> rusqlite::Result<Stamp> {
    connection.query_row("SELECT model, dimensions FROM stamp", (), |row| {
        Ok(Stamp { model: row.get(0)?, dimensions: row.get::<_, u32>(1)? as usize })
    })
}

fn read_hit(row: &Row) -> rusqlite::Result<Hit> {
    Ok(Hit { title: row.get(0)?, source: row.get(1)?, score: row.get(2)?, body: row.get(3)? })
}

fn unusable(path: &Path, cause: impl ToString) -> Error {
    Error::StoreFile { path: path.into(), cause: cause.to_string() }
}
