//! The orders file: a SQLite database that is marked as ours, and has a format version.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, TransactionBehavior::Immediate};

/// SQLite keeps this at byte 68 of the file.
const APPLICATION_ID: [u8; 4] = *b"AgSD";
const VERSION: u32 = 1;

/// Opens the file, or makes it with the sample orders. Any other file is left alone.
pub fn open(path: &Path) -> Result<Connection> {
    // To SQLite, a relative name such as `:memory:` is not a path.
    let connect = || prepare(Connection::open(std::path::absolute(path)?)?);
    let opened = check_is_ours(path).and_then(|()| connect());
    opened.with_context(|| format!("cannot use {} for --orders", path.display()))
}

/// The sample orders, in memory.
pub fn samples() -> Result<Connection> {
    prepare(Connection::open_in_memory()?)
}

/// This comes before SQLite sees the file, since even opening a database can change it.
fn check_is_ours(path: &Path) -> Result<()> {
    let mut header = Vec::new();
    if path.exists() {
        ensure!(path.is_file(), "it is not a file. Name another.");
        File::open(path)?.take(72).read_to_end(&mut header)?;
    } else {
        let folder = std::path::absolute(path)?.with_file_name("");
        ensure!(folder.is_dir(), "its folder is not there. Make it, or name another.");
    }
    ensure!(
        header.is_empty() || header.get(68..) == Some(&APPLICATION_ID),
        "it is not an orders database, and was left as it is. Name another."
    );
    Ok(())
}

fn prepare(mut db: Connection) -> Result<Connection> {
    let version = |db: &Connection| db.pragma_query_value(None, "user_version", |row| row.get(0));
    if version(&db)? == 0 {
        let transaction = db.transaction_with_behavior(Immediate)?;
        // Another process may have made the tables while this one waited for the lock.
        if version(&transaction)? == 0 {
            transaction.pragma_update(
                None,
                "application_id",
                i32::from_be_bytes(APPLICATION_ID),
            )?;
            transaction.pragma_update(None, "user_version", VERSION)?;
            transaction.execute_batch(include_str!("schema.sql"))?;
        }
        transaction.commit()?;
    }
    let found: u32 = version(&db)?;
    ensure!(
        found == VERSION,
        "it has format version {found}, and this release reads version {VERSION}. \
         It was left as it is. Update the program."
    );
    Ok(db)
}
