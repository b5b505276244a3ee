//! [`SqliteFormat`]: opens a SQLite file only if it is this program's, and of a version it can read.

use std::{fs, io, path::Path, time::Duration};

use rusqlite::{Connection, ErrorCode, TransactionBehavior::Immediate};

/// One kind of SQLite file. A file of any other kind, or of a later version, is never changed.
pub struct SqliteFormat {
    /// What errors call such a file, as in "an orders database".
    pub name: &'static str,
    /// The mark that such a file has as its `application_id`.
    pub id: [u8; 4],
    /// The latest version, which a file keeps as its `user_version`.
    pub version: u32,
    /// Makes the latest tables from those of an earlier version. An empty file has version 0.
    pub migrate: fn(&Connection, u32) -> rusqlite::Result<()>,
    /// How long a query waits while another process is writing.
    pub patience: Duration,
}

/// Why a SQLite file cannot be used. Put the file's path before it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is explained by its message")]
pub enum SqliteError {
    #[error("it is not {0}, and was left as it is. Name another file.")]
    OtherKind(&'static str),
    #[error(
        "it has format version {0}, from a later release, and was left as it is. \
         Update the program."
    )]
    LaterVersion(u32),
    #[error("its folder is not there. Make it, or name another.")]
    NoFolder,
    #[error("another process is writing to it. Try again later.")]
    Busy,
    #[error("{0}. Check the path, its permissions and the free space, or name another file.")]
    Failed(String),
}

impl SqliteFormat {
    /// Opens the file and upgrades it, or makes one that only its owner can read.
    pub fn open(&self, path: &Path) -> Result<Connection, SqliteError> {
        let mut db = self.open_without_upgrade(path)?;
        self.upgrade(&mut db)?;
        Ok(db)
    }

    /// The same, but a file of an earlier version stays as it is.
    pub fn open_without_upgrade(&self, path: &Path) -> Result<Connection, SqliteError> {
        // To SQLite, a relative name such as `file:a` or `:memory:` is not a path.
        let path = std::path::absolute(path)?;
        if !path.exists() {
            // SQLite would make a file that every user can read.
            agent_tools::owner_only().create(true).append(true).open(&path)?;
        }
        if !path.is_file() {
            return Err(SqliteError::OtherKind(self.name));
        }
        let mut db = Connection::open(&path)?;
        db.busy_timeout(self.patience)?;
        if !self.is_ours_or_empty(&mut db, &path)? {
            return Err(SqliteError::OtherKind(self.name));
        }
        match Self::version_of(&db)? {
            0 => self.upgrade(&mut db)?,
            later if later > self.version => return Err(SqliteError::LaterVersion(later)),
            _ => {}
        }
        Ok(db)
    }

    /// A new database in memory.
    pub fn in_memory(&self) -> rusqlite::Result<Connection> {
        let mut db = Connection::open_in_memory()?;
        self.upgrade(&mut db)?;
        Ok(db)
    }

    /// Brings an earlier version up to the latest, in one transaction.
    pub fn upgrade(&self, db: &mut Connection) -> rusqlite::Result<()> {
        if Self::version_of(db)? >= self.version {
            return Ok(());
        }
        let transaction = db.transaction_with_behavior(Immediate)?;
        // Another process may have done it while this one waited for the lock.
        let from = Self::version_of(&transaction)?;
        if from < self.version {
            (self.migrate)(&transaction, from)?;
            transaction.pragma_update(None, "application_id", i32::from_be_bytes(self.id))?;
            transaction.pragma_update(None, "user_version", self.version)?;
        }
        transaction.commit()
    }

    /// The version that an open database has.
    pub fn version_of(db: &Connection) -> rusqlite::Result<u32> {
        db.pragma_query_value(None, "user_version", |row| row.get(0))
    }

    /// Reads the mark through SQLite, because opening and closing the file directly would drop this
    /// process's locks on it. The size is checked too: SQLite takes a file of one byte for empty.
    fn is_ours_or_empty(&self, db: &mut Connection, path: &Path) -> Result<bool, SqliteError> {
        // The transaction keeps another process from filling an empty file between the two checks.
        let transaction = db.transaction()?;
        match transaction.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0)) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Ok(false),
            id => Ok(id?.to_be_bytes() == self.id || fs::metadata(path)?.len() == 0),
        }
    }
}

impl From<io::Error> for SqliteError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NoFolder,
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<rusqlite::Error> for SqliteError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            _ => Self::Failed(error.to_string()),
        }
    }
}
