//! Which pages the store has, and which of them a run has found in their files.
//!
//! It is a temporary database, which spills to disk, so that millions of pages take no more memory
//! than a few.

use rusqlite::{Connection, OptionalExtension, Params};

use crate::{error::Result, load::ID_PREFIX, store::StoredPage};

pub(super) struct Ledger(Connection);

#[derive(PartialEq)]
pub(super) enum Status {
    Missing,
    Stored,
    FoundBefore,
}

impl Ledger {
    pub(super) fn new() -> Result<Self> {
        let connection = Connection::open("")?;
        connection.execute_batch(
            "PRAGMA journal_mode = OFF;
             BEGIN;
             CREATE TABLE pages (id TEXT PRIMARY KEY, file TEXT, whole, found) WITHOUT ROWID;
             CREATE INDEX by_file ON pages (file) WHERE NOT found;",
        )?;
        Ok(Self(connection))
    }

    pub(super) fn note_stored(&mut self, page: StoredPage) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO pages VALUES (?, ?, ?, FALSE)";
        self.0.prepare_cached(sql)?.execute((page.id, page.file, page.is_whole))?;
        Ok(())
    }

    /// Returns the status that the page had until now.
    pub(super) fn note_found(&mut self, id: &str) -> Result<Status> {
        let status = self.status(id)?;
        let sql = "INSERT OR REPLACE INTO pages VALUES (?, NULL, TRUE, TRUE)";
        self.0.prepare_cached(sql)?.execute([id])?;
        Ok(status)
    }

    pub(super) fn status(&self, id: &str) -> Result<Status> {
        let mut select = self.0.prepare_cached("SELECT whole, found FROM pages WHERE id = ?")?;
        Ok(match select.query_row([id], |row| Ok((row.get(0)?, row.get(1)?))).optional()? {
            Some((_, true)) => Status::FoundBefore,
            Some((true, _)) => Status::Stored,
            _ => Status::Missing,
        })
    }

    /// The files of the stored pages that have not been found.
    pub(super) fn files(&self) -> Result<Vec<String>> {
        self.texts("SELECT DISTINCT file FROM pages WHERE NOT found", ())
    }

    pub(super) fn has(&self, file: &str) -> Result<bool> {
        let sql = "SELECT id FROM pages WHERE file = ? AND NOT found LIMIT 1";
        Ok(!self.texts(sql, [file])?.is_empty())
    }

    /// The ids of the file's stored pages that have not been found in it.
    pub(super) fn take_unfound(&mut self, file: &str) -> Result<Vec<String>> {
        self.texts("DELETE FROM pages WHERE file = ? AND NOT found RETURNING id", [file])
    }

    /// The id and the file of each page that an earlier release stored.
    pub(super) fn take_outdated(&mut self) -> Result<Vec<(String, String)>> {
        let sql = "DELETE FROM pages WHERE id NOT LIKE ? || '%' RETURNING id, file";
        let mut delete = self.0.prepare(sql)?;
        let pages = delete.query_map([ID_PREFIX], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(pages.collect::<Result<_, _>>()?)
    }

    fn texts(&self, sql: &str, values: impl Params) -> Result<Vec<String>> {
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}
