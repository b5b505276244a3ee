//! Which pages the store has, and which of them a run has found in their files.
//!
//! It is a temporary database, which spills to disk, so that millions of pages take no more memory
//! than a few pages do.

use rusqlite::{Connection, Params, Row};
use serde_json::json;

use crate::{
    error::Result,
    load::ID_PREFIX,
    store::{Label, StoredPage, select},
};

pub(super) struct Ledger(Connection);

#[derive(PartialEq)]
pub(super) enum Status {
    Missing,
    Stored(Label),
    FoundBefore,
}

impl Ledger {
    pub(super) fn new() -> Result<Self> {
        let connection = Connection::open("")?;
        connection.execute_batch(
            "PRAGMA journal_mode = OFF;
             BEGIN;
             CREATE TABLE pages (id TEXT PRIMARY KEY, source, tags, file TEXT, whole, found)
                 WITHOUT ROWID;
             CREATE TABLE added (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;
             CREATE INDEX by_file ON pages (file) WHERE NOT found;",
        )?;
        Ok(Self(connection))
    }

    pub(super) fn note_stored(&mut self, page: StoredPage) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, FALSE)";
        let StoredPage { id, file, label: Label { source, tags }, is_whole } = page;
        self.execute(sql, (id, source, json!(tags).to_string(), file, is_whole))
    }

    /// Returns the status that the page had until now.
    pub(super) fn note_found(&mut self, id: &str) -> Result<Status> {
        let status = self.status(id)?;
        self.execute(
            "INSERT OR REPLACE INTO pages VALUES (?, NULL, NULL, NULL, TRUE, TRUE)",
            [id],
        )?;
        Ok(status)
    }

    pub(super) fn status(&self, id: &str) -> Result<Status> {
        let sql = "SELECT found, source, tags, whole FROM pages WHERE id = ?";
        let read = |row: &Row| {
            Ok(match (row.get(0)?, row.get(3)?) {
                (true, _) => Status::FoundBefore,
                (_, true) => Status::Stored(label(row)?),
                _ => Status::Missing,
            })
        };
        Ok(select(&self.0, sql, [id], read)?.pop().unwrap_or(Status::Missing))
    }

    pub(super) fn note_added(&mut self, fingerprint: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO added VALUES (?)", [fingerprint])
    }

    pub(super) fn was_added(&self, fingerprint: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM added WHERE fingerprint = ?";
        Ok(self.0.prepare_cached(sql)?.exists([fingerprint])?)
    }

    /// The files of the stored pages that have not been found.
    pub(super) fn files(&self) -> Result<Vec<String>> {
        select(&self.0, "SELECT DISTINCT file FROM pages WHERE NOT found", (), |row| row.get(0))
    }

    /// The id and label of up to `limit` of the file's stored pages that have not been found in it.
    pub(super) fn unfound(&self, file: &str, limit: u32) -> Result<Vec<(String, Label)>> {
        let sql = "SELECT id, source, tags FROM pages WHERE file = ? AND NOT found LIMIT ?";
        select(&self.0, sql, (file, limit), |row| Ok((row.get(0)?, label(row)?)))
    }

    /// The ids of the file's stored pages that have not been found in it.
    pub(super) fn take_unfound(&mut self, file: &str) -> Result<Vec<String>> {
        let sql = "DELETE FROM pages WHERE file = ? AND NOT found RETURNING id";
        select(&self.0, sql, [file], |row| row.get(0))
    }

    /// The id of a stored page that an earlier reader made, whose text has the id `text_id`.
    pub(super) fn take_edition(&mut self, text_id: &str) -> Result<Option<String>> {
        let sql = "DELETE FROM pages WHERE id = (SELECT id FROM pages \
                   WHERE id BETWEEN ?1 AND ?1 || '~' AND NOT found) RETURNING id";
        Ok(select(&self.0, sql, [text_id], |row| row.get(0))?.pop())
    }

    /// The id and the file of each page of a version 1 store.
    pub(super) fn take_outdated(&mut self) -> Result<Vec<(String, String)>> {
        let sql = "DELETE FROM pages WHERE id NOT LIKE ? || '%' RETURNING id, file";
        select(&self.0, sql, [ID_PREFIX], |row| row.try_into())
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }
}

/// From the second and third columns.
fn label(row: &Row) -> rusqlite::Result<Label> {
    let tags = serde_json::from_str(row.get_ref(2)?.as_str()?).unwrap_or_default();
    Ok(Label { source: row.get(1)?, tags })
}
