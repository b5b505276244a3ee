//! [`Library`]: a store, with the model whose vectors it holds.

use std::{collections::BTreeSet, fmt, sync::Arc};

use agent_tools::{Filter, Tag};

use crate::{
    EmbeddingModel, Error, Event, Location, Mode,
    error::Result,
    event::Observer,
    store::{Stamp, Store},
};

/// Pages that can be indexed and searched. The [crate's example](crate) does both.
///
/// A clone is cheap, and shares the store and the model.
#[derive(Clone)]
pub struct Library {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) model: Arc<EmbeddingModel>,
    pub(crate) observer: Arc<Observer>,
    pub(crate) mode: Mode,
    filter: Filter,
    /// What indexing gives to pages. With `None`, a file keeps the tags that it has.
    pub(crate) tags: Option<BTreeSet<String>>,
    location: Location,
}

impl Library {
    /// Opens a store to search it. Nothing is created, so a store with no pages is an error.
    ///
    /// ```
    /// # use agent_library::{EmbeddingModel, Error, Library, Location};
    /// # #[tokio::main] async fn main() {
    /// let mistyped = Location::File("no-such.sqlite".into());
    /// let opened = Library::open(&mistyped, EmbeddingModel::local()).await;
    /// assert!(matches!(opened, Err(Error::NoPages(_))));
    /// # }
    /// ```
    pub async fn open(location: &Location, model: EmbeddingModel) -> Result<Self> {
        let store = location.open().await?;
        let stamp = store.stamp().await?;
        let stamp = stamp.ok_or_else(|| Error::NoPages(location.to_string()))?;
        stamp.check_model(model.name())?;
        Ok(Self::new(store, model, location))
    }

    /// Opens a store to index into it, and makes it if it is not there.
    pub async fn create(location: &Location, model: EmbeddingModel) -> Result<Self> {
        let store = location.create().await?;
        if let Some(stamp) = store.stamp().await? {
            stamp.check_model(model.name())?;
        }
        Ok(Self::new(store, model, location))
    }

    fn new(store: Box<dyn Store>, model: EmbeddingModel, location: &Location) -> Self {
        Self {
            store: store.into(),
            model: Arc::new(model),
            observer: Arc::new(|_: Event<'_>| {}),
            mode: Mode::Hybrid,
            filter: Filter::default(),
            tags: None,
            location: location.clone(),
        }
    }

    /// Sets how the [search tool](agent_tools::Documents) searches. The default is hybrid.
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Gives these tags to all that is indexed, in place of any that it has.
    pub fn with_tags(self, tags: impl IntoIterator<Item = Tag>) -> Self {
        Self { tags: Some(tags.into_iter().map(|tag| tag.as_str().into()).collect()), ..self }
    }

    /// Finds only the pages that `filter` lets through. A second filter narrows the first.
    /// It has no effect on indexing or forgetting.
    ///
    /// ```
    /// # use agent_library::{EmbeddingModel, Library, Location, Mode};
    /// use agent_tools::{Filter, Tag};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), agent_library::Error> {
    /// # let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    /// let sales = library.clone().with_tags([Tag::new("team", "sales")]);
    /// sales.index_json("prices", r#"{"title": "Prices", "body": "Wax costs 9."}"#).await?;
    ///
    /// let support = library.with_filter(&Filter::new([Tag::new("team", "support")]));
    /// assert_eq!(support.search("wax", Mode::Hybrid, 5).await?, []);
    /// # Ok(()) }
    /// ```
    pub fn with_filter(self, filter: &Filter) -> Self {
        Self { filter: self.filter.and(filter), ..self }
    }

    /// Makes the store refuse any search whose filter lacks a tag with each of these keys, such as
    /// `customer`. So a program that forgets its filter gets an error, and not everyone's pages.
    ///
    /// The keys are kept in the store, in place of any that it had, and hold for every program.
    pub async fn require_tags(&self, keys: &[&str]) -> Result<()> {
        if let Some(key) = keys.iter().find(|key| key.trim().is_empty() || key.contains('=')) {
            return Err(Error::BadTagKey(key.to_string()));
        }
        self.store.migrate().await?;
        self.store.set_required_tags(keys).await
    }

    /// The filter, if the store allows a search with it. Whatever shows pages gets it here.
    pub(crate) async fn checked_filter(&self) -> Result<&Filter> {
        let is_in =
            |key: &str| self.filter.tags().iter().any(|tag| tag.starts_with(&format!("{key}=")));
        match self.store.required_tags().await?.into_iter().find(|key| !is_in(key)) {
            Some(key) => Err(Error::TagRequired(key)),
            None => Ok(&self.filter),
        }
    }

    /// Calls `observer` with each [`Event`]. This crate prints nothing itself.
    pub fn with_observer(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Arc::new(observer);
        self
    }

    /// Where the pages are.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The model that embeds pages and queries.
    pub fn model(&self) -> &EmbeddingModel {
        &self.model
    }

    /// Refuses `vector` unless it can be compared with the stored ones.
    pub(crate) async fn check_fits(&self, vector: &[f32]) -> Result<Stamp> {
        let ours = Stamp { model: Some(self.model.name().to_owned()), dimensions: vector.len() };
        if let Some(stored) = self.store.stamp().await? {
            stored.check(&ours)?;
        }
        Ok(ours)
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Library({}, {})", self.location, self.model.name())
    }
}
