//! What a store has to do.

use std::{collections::BTreeSet, fmt};

use agent_tools::{Filter, Passage};

use crate::{Error, Hit, error::Result, event::Observer, load::Page, words};

/// Raise it when the tables or documents change. Earlier versions are searched as they are.
pub(super) const FORMAT_VERSION: i32 = 4;

pub(crate) type Visit<'a> = dyn FnMut(StoredPage) -> Result<()> + Send + 'a;
/// A page, and the text and vector of each of its passages.
pub(crate) type Embedded = (Page, Vec<(String, Vec<f32>)>);

#[async_trait::async_trait]
pub(crate) trait Store: Send + Sync {
    /// Which model made the vectors, or `None` if there have never been any.
    async fn stamp(&self) -> Result<Option<Stamp>>;

    /// Records `stamp` unless there is one already, and returns the one that is stored.
    async fn stamp_once(&self, stamp: &Stamp) -> Result<Stamp>;

    /// Brings the store's format up to [`FORMAT_VERSION`], so that it can be written to.
    async fn migrate(&self) -> Result<()>;

    /// The keys of the tags that the filter of every search must have.
    async fn required_tags(&self) -> Result<Vec<String>>;

    async fn set_required_tags(&self, keys: &[&str]) -> Result<()>;

    /// Visits every page that indexing wrote.
    async fn inventory(&self, visit: &mut Visit<'_>) -> Result<()>;

    /// A page that indexing wrote.
    async fn page(&self, id: &str) -> Result<Option<Embedded>>;

    /// Applies `changes`. Doing so twice has the same effect as doing it once.
    async fn update(&self, changes: &Changes) -> Result<()>;

    /// Ends a run of changes: builds what searching needs, and erases what was removed.
    async fn finish(&self, observer: &Observer) -> Result<()>;

    /// The passages nearest to `vector`, scored by cosine.
    async fn nearest(
        &self,
        vector: &[f32],
        limit: usize,
        filter: &Filter,
        observer: &Observer,
    ) -> Result<Vec<Hit>>;

    /// The passages that best match any of `words`, which hold no punctuation.
    async fn matching(&self, words: &[String], limit: usize, filter: &Filter) -> Result<Vec<Hit>>;

    async fn pages_titled(&self, title: &str, filter: &Filter) -> Result<Vec<Passage>>;

    async fn titles(&self, filter: &Filter) -> Result<Vec<String>>;
}

/// Changes to a store, which are applied in the order of these fields.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) add: Vec<NewPage>,
    /// Each page's id, with its new label.
    pub(crate) relabel: Vec<(String, Label)>,
    pub(crate) remove: Vec<String>,
}

/// What can change about a page without making it a new one.
#[derive(Clone, PartialEq)]
pub(crate) struct Label {
    pub(crate) source: String,
    pub(crate) tags: BTreeSet<String>,
}

/// A page on its way in, with one vector for each passage.
pub(crate) struct NewPage {
    pub(crate) id: String,
    pub(crate) file: String,
    pub(crate) page: Page,
    pub(crate) tags: BTreeSet<String>,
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
    pub(crate) label: Label,
    /// False if a run was stopped while it added or removed the page's passages.
    pub(crate) is_whole: bool,
}

/// Which model made a store's vectors. Comparing vectors from two models gives meaningless scores.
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
