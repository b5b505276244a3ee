//! [`Location`]: where a store is.

use std::{fmt, path::PathBuf};

#[cfg(feature = "mongodb")]
use super::mongo::Mongo;
use super::{interface::Store, sqlite::Sqlite, sqlite_file};
use crate::{Error, error::Result};

/// Where a store is. Neither `Display` nor `Debug` shows a password.
#[derive(Debug, Clone)]
pub enum Location {
    /// SQLite in memory, which is gone when the [`Library`](crate::Library) is.
    Memory,
    /// A SQLite file.
    File(PathBuf),
    /// A MongoDB database.
    ///
    /// ```
    /// use agent_library::{Location, MongoAddress};
    ///
    /// let location = Location::Mongo(MongoAddress::parse("mongodb://ada:secret@localhost:27017")?);
    /// assert_eq!(location.to_string(), "MongoDB at localhost:27017, database ai_agents");
    /// # Ok::<(), agent_library::Error>(())
    /// ```
    #[cfg(feature = "mongodb")]
    Mongo(agent_stores::MongoAddress),
}

impl Location {
    pub(crate) async fn open(&self) -> Result<Box<dyn Store>> {
        match self {
            Self::File(path) if sqlite_file::is_missing_or_empty(path) => {
                Err(Error::NoPages(self.to_string()))
            }
            _ => self.create().await,
        }
    }

    pub(crate) async fn create(&self) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Memory => Box::new(Sqlite::new(sqlite_file::FORMAT.in_memory()?)),
            Self::File(path) => Box::new(Sqlite::new(sqlite_file::open_or_create(path)?)),
            // MongoDB creates nothing until the first write.
            #[cfg(feature = "mongodb")]
            Self::Mongo(address) => Box::new(Mongo::new(address.connect().await?)),
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str("SQLite in memory"),
            Self::File(path) => path.display().fmt(f),
            #[cfg(feature = "mongodb")]
            Self::Mongo(address) => address.fmt(f),
        }
    }
}
