//! The orders file: a SQLite database that is marked as ours, and has a format version.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, ErrorCode, TransactionBehavior::Immediate};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AgSD");
/// What makes each format version from the one before it.
const FORMATS: [&str; 2] = [include_str!("schema.sql"), include_str!("format_2.sql")];
const VERSION: u32 = FORMATS.len() as u32;

/// Opens the file, or makes it with the sample orders. Any other file is left alone.
pub fn open(path: &Path) -> Result<Connection> {
    let connect = || {
        // To SQLite, a relative name such as `:memory:` is not a path.
        let path = std::path::absolute(path)?;
        ensure!(
            path.with_file_name("").is_dir(),
            "its folder is not there. Make it, or name another."
        );
        // SQLite would make a file that every user can read. If this fails, there is one already.
        let _ = agent_tools::owner_only().write(true).create_new(true).open(&path);
        let db = Connection::open(path)?;
        ensure!(
            is_ours(&db)?,
            "it is not an orders database, and was left as it is. Name another."
        );
        prepare(db)
    };
    connect().with_context(|| format!("cannot keep the orders in {}", path.display()))
}

/// The sample orders, in memory.
pub fn samples() -> Result<Connection> {
    prepare(Connection::open_in_memory()?)
}

/// It has our mark, or it is empty.
fn is_ours(db: &Connection) -> Result<bool> {
    let sql = "SELECT application_id = ? OR NOT EXISTS (SELECT * FROM sqlite_schema)
               FROM pragma_application_id";
    match db.query_row(sql, [APPLICATION_ID], |row| row.get(0)) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Ok(false),
        is_ours => Ok(is_ours?),
    }
}

fn prepare(mut db: Connection) -> Result<Connection> {
    let version =
        |db: &Connection| db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
    if version(&db)? < VERSION {
        let transaction = db.transaction_with_behavior(Immediate)?;
        // Another process may have made the tables while this one waited for the lock.
        for (format, number) in FORMATS.iter().zip(1..).skip(version(&transaction)? as usize) {
            transaction.execute_batch(format)?;
            transaction.pragma_update(None, "user_version", number)?;
        }
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.commit()?;
    }
    let found = version(&db)?;
    ensure!(
        found == VERSION,
        "it has format version {found}, and this release reads version {VERSION}. \
         It was left as it is. Update the program."
    );
    Ok(db)
}
