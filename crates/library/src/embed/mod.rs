//! [`EmbeddingModel`]: turns text into vectors that are close when the meanings are.

mod blocks;
mod download;
#[cfg(feature = "langchain")]
mod foreign;
mod minilm;
mod purpose;
mod split;
mod voyage;

use std::fmt;

use agent_http::{Http, Key};

use crate::{error::Result, event::Observer, load::Page, vector::unit_length};
use minilm::MiniLm;
pub(crate) use purpose::Purpose;
pub(crate) use split::with_title;
pub(crate) use voyage::BATCH_BYTES;
use voyage::Voyage;

/// docs/retrieval.md has the measurement.
const LOCAL_FLOOR: f32 = 0.17;
/// For models that were not measured. A stray passage does less harm than a lost one.
const UNMEASURED_FLOOR: f32 = 0.2;

/// A model that embeds text. With the `langchain` feature, it is also langchain-rust's `Embedder`.
pub struct EmbeddingModel {
    engine: Engine,
    relevance_floor: f32,
}

enum Engine {
    Local(MiniLm),
    Voyage(Box<Voyage>),
    #[cfg(feature = "langchain")]
    Foreign(foreign::Foreign),
}

impl EmbeddingModel {
    /// The Voyage model to use when none is named.
    pub const DEFAULT_VOYAGE: &str = "voyage-4-lite";

    /// all-MiniLM-L6-v2, in this process. Its 90 MB are downloaded when it is first needed.
    pub fn local() -> Self {
        Self { engine: Engine::Local(MiniLm::default()), relevance_floor: LOCAL_FLOOR }
    }

    /// A Voyage model, with `VOYAGE_API_KEY` and, if it is set, `VOYAGE_BASE_URL`.
    pub fn voyage(http: Http, model: &str) -> Self {
        let base_url = agent_http::setting("VOYAGE_BASE_URL");
        Self::voyage_at(http, model, Key::from_env("VOYAGE_API_KEY"), base_url.as_deref())
    }

    /// A Voyage model, with this key. Without a `base_url`, the key decides the host.
    pub fn voyage_at(http: Http, model: &str, key: Option<Key>, base_url: Option<&str>) -> Self {
        let engine = Engine::Voyage(Voyage::new(http, model, key, base_url).into());
        Self { engine, relevance_floor: UNMEASURED_FLOOR }
    }

    /// Any langchain-rust `Embedder`. A store records `name`, and refuses a model with another
    /// name.
    ///
    /// ```
    /// use agent_library::{EmbeddingModel, Library, Location};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), agent_library::Error> {
    /// # let embedder = EmbeddingModel::local();
    /// let model = EmbeddingModel::from_langchain("my-model", embedder);
    /// let library = Library::create(&Location::Memory, model).await?;
    /// library.index_json("bikes", r#"{"title": "Chains", "body": "Wax outlasts oil."}"#).await?;
    /// # Ok(()) }
    /// ```
    #[cfg(feature = "langchain")]
    pub fn from_langchain(
        name: &str,
        embedder: impl langchain_rust::embedding::Embedder + 'static,
    ) -> Self {
        let foreign = foreign::Foreign { name: name.to_owned(), embedder: Box::new(embedder) };
        Self { engine: Engine::Foreign(foreign), relevance_floor: UNMEASURED_FLOOR }
    }

    /// Sets the [relevance floor](Self::relevance_floor). Each model has its own scale.
    pub fn with_relevance_floor(self, relevance_floor: f32) -> Self {
        Self { relevance_floor, ..self }
    }

    /// The name that a store records.
    pub fn name(&self) -> &str {
        match &self.engine {
            Engine::Local(_) => "all-MiniLM-L6-v2",
            Engine::Voyage(voyage) => &voyage.model,
            #[cfg(feature = "langchain")]
            Engine::Foreign(foreign) => &foreign.name,
        }
    }

    /// The cosine similarity below which a passage counts as not relevant.
    pub fn relevance_floor(&self) -> f32 {
        self.relevance_floor
    }

    /// The smallest real use of the model, to see that it works. Returns its dimensions.
    pub async fn ping(&self) -> Result<usize> {
        Ok(self.query_vector("ping").await?.len())
    }

    /// A vector of length 1 for each text. The local model reads only a text's first 256 tokens.
    pub async fn document_vectors(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        self.embed(texts, Purpose::Document, &|_| {}).await
    }

    /// The vector to search with. Some models embed a question differently from a document.
    pub async fn query_vector(&self, query: &str) -> Result<Vec<f32>> {
        self.embed_one(query, &|_| {}).await
    }

    /// Cuts a page's body into passages that, with its title, fit the model's window.
    pub(crate) async fn split(&self, page: &Page, observer: &Observer) -> Result<Vec<String>> {
        Ok(match &self.engine {
            Engine::Local(minilm) => {
                let model = minilm.load(observer).await?;
                split::split(page, minilm::WINDOW_TOKENS, |text| model.size(text))
            }
            Engine::Voyage(_) => split::split(page, voyage::PASSAGE_BYTES, str::len),
            #[cfg(feature = "langchain")]
            Engine::Foreign(_) => split::split(page, foreign::PASSAGE_BYTES, str::len),
        })
    }

    /// One vector of length 1 for each text, so that a dot product is a cosine.
    pub(crate) async fn embed(
        &self,
        texts: &[String],
        purpose: Purpose,
        observer: &Observer,
    ) -> Result<Vec<Vec<f32>>> {
        let vectors = match &self.engine {
            Engine::Local(minilm) => minilm.embed(texts, observer).await?,
            Engine::Voyage(voyage) => voyage.embed(texts, purpose).await?,
            #[cfg(feature = "langchain")]
            Engine::Foreign(foreign) => foreign.embed(texts, purpose).await?,
        };
        Ok(vectors.into_iter().map(unit_length).collect())
    }

    pub(crate) async fn embed_one(&self, query: &str, observer: &Observer) -> Result<Vec<f32>> {
        let mut vectors = self.embed(&[query.to_owned()], Purpose::Query, observer).await?;
        Ok(vectors.remove(0))
    }
}

impl fmt::Debug for EmbeddingModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.engine {
            Engine::Voyage(voyage) => write!(f, "{} from {}", voyage.model, voyage.endpoint),
            _ => f.write_str(self.name()),
        }
    }
}
