//! [`Library`]: a store, with the model whose vectors it holds.

use std::fmt;

use crate::{
    EmbeddingModel, Error, Event, Location, Mode,
    error::Result,
    event::Observer,
    store::{Stamp, Store},
};

/// Pages that can be indexed and searched. The [crate's example](crate) does both.
pub struct Library {
    pub(crate) store: Box<dyn Store>,
    pub(crate) model: EmbeddingModel,
    pub(crate) observer: Box<Observer>,
    pub(crate) mode: Mode,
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
        let (observer, location) = (Box::new(|_: Event<'_>| {}), location.clone());
        Self { store, model, observer, mode: Mode::Hybrid, location }
    }

    /// Sets how the [search tool](agent_tools::Documents) searches. The default is hybrid.
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Calls `observer` with each [`Event`]. This crate prints nothing itself.
    pub fn with_observer(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Box::new(observer);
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
