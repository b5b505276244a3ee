//! The orders file: a SQLite database that is marked as ours, and has a format version.

use std::{path::Path, time::Duration};

use agent_stores::SqliteFormat;
use anyhow::{Context, Result};
use rusqlite::Connection;

/// What makes each format version from the one before it.
const STEPS: [&str; 2] = [include_str!("schema.sql"), include_str!("format_2.sql")];
const FORMAT: SqliteFormat = SqliteFormat {
    name: "an orders database",
    id: *b"AgSD",
    version: STEPS.len() as u32,
    migrate: |db, from| STEPS[from as usize..].iter().try_for_each(|sql| db.execute_batch(sql)),
    patience: Duration::from_secs(5),
};

/// Opens the file, or makes it with the sample orders. Any other file is left alone.
pub fn open(path: &Path) -> Result<Connection> {
    FORMAT.open(path).with_context(|| format!("cannot keep the orders in {}", path.display()))
}

/// The sample orders, in memory.
pub fn samples() -> Result<Connection> {
    Ok(FORMAT.in_memory()?)
}
