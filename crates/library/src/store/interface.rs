//! What a store has to do.

use std::fmt;

use agent_tools::Passage;

use crate::{Error, Hit, error::Result, event::Observer, load::Page, words};

/// Raise it when the tables or documents change. Earlier versions are searched as they are.
pub(super) const FORMAT_VERSION: i32 = 2;

pub(crate) type Visit<'a> = dyn FnMut(StoredPage) -> Result<()> + Send + 'a;
/// A page, and the text and vector of each of its passages.
pub(crate) type Embedded = (Page, Vec<(String, Vec<f32>)>);

#[async_trait::async_trait]
pub(crate) trait Store: Send + Sync {
    /// What made the vectors, or `None` if there have never been any.
    async fn stamp(&self) -> Result<Option<Stamp>>;

    /// Records `stamp` unless there is one already, and returns the one that stands.
    async fn stamp_once(&self, stamp: &Stamp) -> Result<Stamp>;

    /// Brings the store's format up to [`FORMAT_VERSION`], so that it can be written to.
    async fn migrate(&self) -> Result<()>;

    /// Visits every page that indexing wrote.
    async fn inventory(&self, visit: &mut Visit<'_>) -> Result<()>;

    /// A page that indexing wrote.
    async fn page(&self, id: &str) -> Result<Option<Embedded>>;

    /// Adds pages, then removes others by id. Doing it twice is the same as doing it once.
    async fn update(&self, add: &[NewPage], remove: &[String]) -> Result<()>;

    /// Builds whatever searching needs, and waits for it.
    async fn make_searchable(&self, _: &Observer) -> Result<()> {
        Ok(())
    }

    /// The passages nearest to `vector`, scored by cosine.
    async fn nearest(&self, vector: &[f32], limit: usize, observer: &Observer) -> Result<Vec<Hit>>;

    /// The passages that best match any of `words`, which hold no punctuation.
    async fn matching(&self, words: &[String], limit: usize) -> Result<Vec<Hit>>;

    async fn pages_titled(&self, title: &str) -> Result<Vec<Passage>>;

    async fn titles(&self) -> Result<Vec<String>>;
}

/// A page on its way in, with one vector for each passage.
pub(crate) struct NewPage {
    pub(crate) id: String,
    pub(crate) file: String,
    pub(crate) page: Page,
    pub(crate) passages: Vec<String>,
    pub(crate) vectors: Vec<Vec<f32>>,
}

impl NewPage {
    /// What the full-text index needs beside the title and one passage.
    pub(super) fn hidden_words(&self, passage: &str) -> String {
        [words::hidden_in(&self.page.title), words::hidden_in(passage)].concat().join(" ")
    }
}

pub(crate) struct StoredPage {
    pub(crate) id: String,
    pub(crate) file: String,
    /// False if a run was stopped while it added or removed the page's passages.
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
