//! Opens a SQLite store's file: checks that it is ours, makes it, or brings its tables up to date.

use std::{fs, io::ErrorKind, path::Path, time::Duration};

use rusqlite::{Connection, ErrorCode, TransactionBehavior::Immediate};

use super::interface::FORMAT_VERSION;
use crate::{Error, error::Result};

/// Marks a database as ours.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AgTl");

pub(super) fn is_missing_or_empty(path: &Path) -> bool {
    match fs::metadata(path) {
        Ok(metadata) => metadata.is_file() && metadata.len() == 0,
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}

pub(super) fn in_memory() -> Result<Connection> {
    with_tables(Connection::open_in_memory()?)
}

pub(super) fn open_or_create(path: &Path) -> Result<Connection> {
    let unusable = |cause: String| Error::StoreFile { path: path.into(), cause };
    // To SQLite, a relative name such as `file:a` or `:memory:` is not a path.
    let absolute = std::path::absolute(path).map_err(|error| unusable(error.to_string()))?;
    create_if_missing(&absolute).map_err(|error| unusable(error.to_string()))?;
    if !absolute.is_file() {
        return Err(Error::NotAStore(path.into()));
    }
    let mut connection = Connection::open(absolute).map_err(|error| unusable(error.to_string()))?;
    connection.busy_timeout(Duration::from_secs(60))?;
    if !is_ours_or_empty(&mut connection, path)? {
        return Err(Error::NotAStore(path.into()));
    }
    with_tables(connection)
}

/// SQLite would make a file that every user can read. Its journal gets the same permissions.
fn create_if_missing(path: &Path) -> std::io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    agent_tools::owner_only().create(true).append(true).open(path).map(drop)
}

/// Checks through SQLite, because opening and closing the file directly would drop this process's
/// locks on it.
fn is_ours_or_empty(connection: &mut Connection, path: &Path) -> Result<bool> {
    // The transaction keeps another process from filling an empty file between the two checks.
    let transaction = connection.transaction()?;
    match transaction.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0)) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Ok(false),
        id => Ok(id? == APPLICATION_ID || is_missing_or_empty(path)),
    }
}

fn with_tables(mut connection: Connection) -> Result<Connection> {
    if version(&connection)? == 0 {
        migrate(&mut connection)?;
    }
    match version(&connection)? {
        1..=FORMAT_VERSION => Ok(connection),
        other => Err(Error::FormatVersion(other)),
    }
}

pub(super) fn migrate(connection: &mut Connection) -> Result<()> {
    if version(connection)? == FORMAT_VERSION {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(Immediate)?;
    // Another process may have done it while this one waited for the lock.
    let from = version(&transaction)?;
    if from == 0 {
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.execute_batch(include_str!("schema.sql"))?;
    } else if from == 1 {
        transaction.execute_batch(include_str!("from_version_1.sql"))?;
    }
    if from <= 2 {
        transaction.execute_batch(include_str!("from_version_2.sql"))?;
    }
    if from <= 3 {
        transaction.execute_batch(include_str!("from_version_3.sql"))?;
    }
    Ok(transaction.commit()?)
}

pub(super) fn version(connection: &Connection) -> rusqlite::Result<i32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}
