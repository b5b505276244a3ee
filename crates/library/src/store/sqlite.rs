//! The embedded store: one SQLite file, in which every change is one transaction.

use agent_stores::SqliteFormat;
use agent_tools::{Filter, Passage};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior::Immediate, params};
use serde_json::json;
use tokio::sync::Mutex;

use super::{
    interface::{Changes, Embedded, Label, NewPage, Stamp, Store, StoredPage, Visit},
    scan::Vectors,
    sqlite_file::FORMAT,
};
use crate::{
    Hit,
    error::Result,
    event::Observer,
    load::{Layout, Page},
    vector::floats,
};

pub(super) struct Sqlite {
    connection: Mutex<Connection>,
    vectors: Mutex<Vectors>,
}

impl Sqlite {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection: Mutex::new(connection), vectors: Mutex::default() }
    }

    /// SQL that gives the ids of the pages that `filter` lets through, or `None` if all of them.
    /// It takes [`tags`] as `?1`.
    async fn pages_within(&self, filter: &Filter) -> Result<Option<&'static str>> {
        Ok(if filter.tags().is_empty() {
            None
        } else if SqliteFormat::version_of(&*self.connection.lock().await)? < 3 {
            Some("SELECT ?1 WHERE FALSE") // There are no tags yet.
        } else {
            Some(
                "SELECT page FROM tags WHERE tag IN (SELECT value FROM json_each(?1)) \
                 GROUP BY page HAVING count(*) = json_array_length(?1)",
            )
        })
    }

    /// A condition on `pages`, which takes [`tags`] as `?1`.
    async fn is_within(&self, filter: &Filter) -> Result<String> {
        let pages = self.pages_within(filter).await?;
        Ok(pages.map_or("?1 NOTNULL".into(), |pages| format!("id IN ({pages})")))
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
        Ok(FORMAT.upgrade(&mut *self.connection.lock().await)?)
    }

    async fn required_tags(&self) -> Result<Vec<String>> {
        let connection = self.connection.lock().await;
        if SqliteFormat::version_of(&connection)? < 4 {
            return Ok(Vec::new());
        }
        select(&connection, "SELECT key FROM required_tags", (), |row| row.get(0))
    }

    async fn set_required_tags(&self, keys: &[&str]) -> Result<()> {
        let mut connection = self.connection.lock().await;
        let transaction = connection.transaction_with_behavior(Immediate)?;
        transaction.execute("DELETE FROM required_tags", ())?;
        for key in keys {
            transaction.execute("INSERT OR IGNORE INTO required_tags VALUES (?)", [key])?;
        }
        Ok(transaction.commit()?)
    }

    async fn inventory(&self, visit: &mut Visit<'_>) -> Result<()> {
        let connection = self.connection.lock().await;
        let mut statement = connection.prepare(
            "SELECT id, file, source, (SELECT json_group_array(tag) FROM tags WHERE page = id) \
             FROM pages",
        )?;
        let read = |row: &Row| {
            let (id, file, source, tags): (_, _, _, String) = row.try_into()?;
            let label = Label { source, tags: serde_json::from_str(&tags).unwrap_or_default() };
            Ok(StoredPage { id, file, label, is_whole: true })
        };
        statement.query_map((), read)?.try_for_each(|page| visit(page?))
    }

    async fn page(&self, id: &str) -> Result<Option<Embedded>> {
        let sql =
            "SELECT body, embedding FROM pieces JOIN texts ON texts.rowid = id WHERE page = ?";
        let read = |row: &Row| Ok((row.get(0)?, floats(row.get_ref(1)?.as_blob()?).collect()));
        let connection = self.connection.lock().await;
        let passages = select(&connection, sql, [id], read)?;
        let read = |row: &Row| {
            let (title, source, body) = row.try_into()?;
            Ok(Page { title, source, body, layout: Layout::Markdown })
        };
        let sql = "SELECT title, source, body FROM pages WHERE id = ?";
        Ok(select(&connection, sql, [id], read)?.pop().map(|page| (page, passages)))
    }

    async fn update(&self, Changes { add, relabel, remove }: &Changes) -> Result<()> {
        let mut connection = self.connection.lock().await;
        let transaction = connection.transaction_with_behavior(Immediate)?;
        let run =
            |sql, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
        let tag =
            "INSERT INTO tags SELECT value, pages.id FROM pages, json_each(?) WHERE pages.id = ?";
        for new @ NewPage { id, file, page, tags, passages, vectors } in add {
            let values = params![id, file, page.title, page.source, page.body];
            if run("INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?, ?)", values)? == 0 {
                continue; // Another run has just added it.
            }
            run(tag, params![json!(tags).to_string(), id])?;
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
        for (id, Label { source, tags }) in relabel {
            run("UPDATE pages SET source = ?2 WHERE id = ?1", &[id, source])?;
            run(
                "UPDATE texts SET source = ?2 \
                 WHERE rowid IN (SELECT id FROM pieces WHERE page = ?1) AND source != ?2",
                &[id, source],
            )?;
            run("DELETE FROM tags WHERE page = ?", &[id])?;
            run(tag, params![json!(tags).to_string(), id])?;
        }
        for id in remove {
            run("DELETE FROM texts WHERE rowid IN (SELECT id FROM pieces WHERE page = ?)", &[id])?;
            run("DELETE FROM pieces WHERE page = ?", &[id])?;
            run("DELETE FROM tags WHERE page = ?", &[id])?;
            run("DELETE FROM pages WHERE id = ?", &[id])?;
        }
        if !remove.is_empty() {
            run("INSERT INTO unerased DEFAULT VALUES", &[])?;
        }
        Ok(transaction.commit()?)
    }

    /// A deleted row stays in the file's free space, and its words in the full-text index, until
    /// both are written anew. If this is killed, the next run does it.
    async fn finish(&self, _: &Observer) -> Result<()> {
        let connection = self.connection.lock().await;
        let last: Option<i64> =
            connection.query_row("SELECT max(id) FROM unerased", (), |row| row.get(0))?;
        if last.is_some() {
            connection.execute_batch("INSERT INTO texts (texts) VALUES ('optimize'); VACUUM;")?;
            connection.execute("DELETE FROM unerased WHERE id <= ?", [last])?;
        }
        Ok(())
    }

    async fn nearest(
        &self,
        vector: &[f32],
        limit: usize,
        filter: &Filter,
        _: &Observer,
    ) -> Result<Vec<Hit>> {
        let pages = self.pages_within(filter).await?;
        let mut vectors = self.vectors.lock().await;
        let mut connection = self.connection.lock().await;
        // Within a transaction, no other run can remove a passage between its score and its text.
        let transaction = connection.transaction()?;
        let among = pages.map(|pages| {
            let sql = format!("SELECT id FROM pieces WHERE page IN ({pages})");
            transaction.prepare_cached(&sql)?.query_map([tags(filter)], |row| row.get(0))?.collect()
        });
        let mut text = transaction
            .prepare_cached("SELECT title, source, ?, body FROM texts WHERE rowid = ?")?;
        let best = vectors.nearest(&transaction, vector, limit, among.transpose()?)?.into_iter();
        best.map(|(score, id)| Ok(text.query_row((score, id), read_hit)?)).collect()
    }

    async fn matching(&self, words: &[String], limit: usize, filter: &Filter) -> Result<Vec<Hit>> {
        // In quotes, a word such as OR or NEAR is only a word.
        let quoted: Vec<_> = words.iter().map(|word| format!("\"{word}\"")).collect();
        // The `+` keeps SQLite from running the search once for each of those passages.
        let within = self.pages_within(filter).await?.map_or(String::new(), |pages| {
            format!("AND +rowid IN (SELECT id FROM pieces WHERE page IN ({pages}))")
        });
        let sql = format!(
            "SELECT title, source, -rank, body FROM texts WHERE texts MATCH ?2 {within} \
             ORDER BY rank LIMIT ?3"
        );
        let values = (tags(filter), quoted.join(" OR "), limit as i64);
        select(&*self.connection.lock().await, &sql, values, read_hit)
    }

    async fn pages_titled(&self, title: &str, filter: &Filter) -> Result<Vec<Passage>> {
        let read =
            |row: &Row| Ok(Passage { title: row.get(0)?, source: row.get(1)?, body: row.get(2)? });
        let within = self.is_within(filter).await?;
        let sql = format!("SELECT title, source, body FROM pages WHERE title = ?2 AND {within}");
        select(&*self.connection.lock().await, &sql, (tags(filter), title), read)
    }

    async fn titles(&self, filter: &Filter) -> Result<Vec<String>> {
        let sql =
            format!("SELECT DISTINCT title FROM pages WHERE {}", self.is_within(filter).await?);
        select(&*self.connection.lock().await, &sql, [tags(filter)], |row| row.get(0))
    }
}

/// Every row that `sql` gives.
pub(crate) fn select<T>(
    connection: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: fn(&Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(connection.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
}

/// The filter's tags as a JSON array.
fn tags(filter: &Filter) -> String {
    json!(filter.tags()).to_string()
}

fn read_stamp(connection: &Connection) -> rusqlite::Result<Stamp> {
    connection.query_row("SELECT model, dimensions FROM stamp", (), |row| {
        Ok(Stamp { model: row.get(0)?, dimensions: row.get::<_, u32>(1)? as usize })
    })
}

fn read_hit(row: &Row) -> rusqlite::Result<Hit> {
    Ok(Hit { title: row.get(0)?, source: row.get(1)?, score: row.get(2)?, body: row.get(3)? })
}
