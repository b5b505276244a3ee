//! What a store has to do, and where one is.

mod mongo;
mod sqlite;

use std::{fmt, path::PathBuf};

use agent_tools::Passage;

use crate::{Error, Hit, error::Result, library::Observer, load::Page};
pub use mongo::{MongoAddress, vector_search_pipeline};
use {mongo::Mongo, sqlite::Sqlite};

/// Raise it when the tables or documents change, or the way that pages are split or embedded.
const FORMAT_VERSION: i32 = 1;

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

#[async_trait::async_trait]
pub(crate) trait Store: Send + Sync {
    /// What made the vectors, or `None` if there have never been any.
    async fn stamp(&self) -> Result<Option<Stamp>>;

    /// Records `stamp` unless there is one already, and returns the one that stands.
    async fn stamp_once(&self, stamp: &Stamp) -> Result<Stamp>;

    /// Every page that indexing wrote.
    async fn inventory(&self) -> Result<Vec<StoredPage>>;

    /// Adds pages, then removes others by id. Doing it twice is the same as doing it once.
    async fn update(&self, add: &[NewPage], remove: &[String]) -> Result<()>;

    /// Builds whatever searching needs, and waits for it.
    async fn make_searchable(&self, _: &Observer) -> Result<()> {
        Ok(())
    }

    /// The pieces nearest to `vector`, scored by cosine.
    async fn nearest(&self, vector: &[f32], limit: usize, observer: &Observer) -> Result<Vec<Hit>>;

    /// The pieces that best match any of `words`, which hold no punctuation.
    async fn matching(&self, words: &[String], limit: usize) -> Result<Vec<Hit>>;

    async fn pages_titled(&self, title: &str) -> Result<Vec<Passage>>;

    async fn titles(&self) -> Result<Vec<String>>;
}

/// A page on its way in, with one vector for each piece.
pub(crate) struct NewPage {
    pub(crate) id: String,
    pub(crate) file: String,
    pub(crate) page: Page,
    pub(crate) pieces: Vec<String>,
    pub(crate) vectors: Vec<Vec<f32>>,
}

pub(crate) struct StoredPage {
    pub(crate) id: String,
    pub(crate) file: String,
    /// False if a run was stopped while it added or removed the page's pieces.
    pub(crate) is_whole: bool,
}

/// What made a store's vectors. Two models' vectors can be compared, but the result means nothing.
pub(crate) struct Stamp {
    /// Unknown for collections that another program filled.
    pub(crate) model: Option<String>,
    pub(crate) dimensions: usize,
}

impl Stamp {
    pub(crate) fn check_model(&self, model: &str) -> Result<()> {
        match &self.model {
            Some(stored) if stored != model => Err(self.refuse(model)),
            _ => Ok(()),
        }
    }

    pub(crate) fn check(&self, ours: &Self) -> Result<()> {
        let is_other_model = self.model.is_some() && self.model != ours.model;
        if is_other_model || self.dimensions != ours.dimensions {
            return Err(self.refuse(ours));
        }
        Ok(())
    }

    fn refuse(&self, asked: impl ToString) -> Error {
        Error::OtherModel { stored: self.to_string(), asked: asked.to_string() }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = self.model.as_deref().unwrap_or("an unrecorded model");
        write!(f, "{model} ({} dimensions)", self.dimensions)
    }
}
