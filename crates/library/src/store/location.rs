//! [`Location`]: where a store is.

use std::{fmt, path::PathBuf};

use super::{
    interface::Store,
    mongo::{Mongo, MongoAddress},
    sqlite::Sqlite,
};
use crate::{Error, error::Result};

/// Where a store is. Neither `Display` nor `Debug` shows a password.
///
/// ```
/// use agent_library::{Location, MongoAddress};
///
/// let address = MongoAddress::parse("mongodb://ada:secret@localhost:27017")?;
/// assert_eq!(Location::Mongo(address).to_string(), "MongoDB at localhost:27017, database ai_agents");
/// # Ok::<(), agent_library::Error>(())
/// ```
#[derive(Debug, Clone)]
pub enum Location {
    /// SQLite in memory, which is gone when the [`Library`](crate::Library) is.
    Memory,
    /// A SQLite file.
    File(PathBuf),
    /// A MongoDB database.
    Mongo(MongoAddress),
}

impl Location {
    pub(crate) async fn open(&self) -> Result<Box<dyn Store>> {
        match self {
            Self::File(path) if !Sqlite::exists(path)? => Err(Error::NoPages(self.to_string())),
            _ => self.create().await,
        }
    }

    pub(crate) async fn create(&self) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Memory => Box::new(Sqlite::in_memory()?),
            Self::File(path) => Box::new(Sqlite::open_or_create(path)?),
            // MongoDB creates nothing until the first write.
            Self::Mongo(address) => Box::new(Mongo::new(address.connect().await?)),
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str("SQLite in memory"),
            Self::File(path) => path.display().fmt(f),
            Self::Mongo(address) => address.fmt(f),
        }
    }
}
