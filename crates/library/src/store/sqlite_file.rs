//! The format of a SQLite store's file.

use std::{fs, io::ErrorKind, path::Path, time::Duration};

use agent_stores::SqliteFormat;
use rusqlite::Connection;

use super::interface::FORMAT_VERSION;
use crate::{Error, error::Result};

/// What makes each version from the one before it.
const STEPS: [&str; FORMAT_VERSION as usize] = [
    include_str!("schema.sql"),
    include_str!("from_version_1.sql"),
    include_str!("from_version_2.sql"),
    include_str!("from_version_3.sql"),
];

pub(super) const FORMAT: SqliteFormat = SqliteFormat {
    name: "a store that `index` made",
    id: *b"AgTl",
    version: FORMAT_VERSION as u32,
    migrate: |db, from| STEPS[from as usize..].iter().try_for_each(|sql| db.execute_batch(sql)),
    patience: Duration::from_secs(60),
};

pub(super) fn is_missing_or_empty(path: &Path) -> bool {
    match fs::metadata(path) {
        Ok(metadata) => metadata.is_file() && metadata.len() == 0,
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}

/// An earlier version is searched as it is, so only a change to the store upgrades it.
pub(super) fn open_or_create(path: &Path) -> Result<Connection> {
    let open = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        FORMAT.open_without_upgrade(path)
    };
    open().map_err(|cause| Error::StoreFile { path: path.into(), cause })
}
