//! [`EmbeddingModel`]: turns text into vectors that are close when the meanings are.

mod download;
mod minilm;
mod split;
mod voyage;

use std::fmt;

use agent_http::{Http, Key};
use langchain_rust::embedding::{Embedder, EmbedderError};

use crate::{Error, error::Result, library::Observer, load::Page};
use minilm::MiniLm;
pub(crate) use split::with_title;
use voyage::Voyage;

/// How much text is embedded at once. At about 3,000 tokens, three batches fit Voyage's free
/// 3 requests and 10,000 tokens a minute.
pub(crate) const BATCH_BYTES: usize = 9_000;

/// A model that embeds text. It is also langchain-rust's [`Embedder`].
///
/// ```
/// use langchain_rust::embedding::Embedder;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let model = agent_library::EmbeddingModel::local();
/// assert_eq!(model.embed_query("cheap hotels").await?.len(), 384);
/// # Ok(()) }
/// ```
pub struct EmbeddingModel(Engine);

enum Engine {
    Local(MiniLm),
    Voyage(Voyage),
}

/// Voyage embeds a question differently from the text that answers it.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Purpose {
    Document,
    Query,
}

impl EmbeddingModel {
    /// The Voyage model to use when none is named.
    pub const DEFAULT_VOYAGE: &str = "voyage-4-lite";

    /// all-MiniLM-L6-v2, in this process. Its 90 MB are downloaded when it is first needed.
    pub fn local() -> Self {
        Self(Engine::Local(MiniLm::default()))
    }

    /// A Voyage model, with `VOYAGE_API_KEY` and, if it is set, `VOYAGE_BASE_URL`.
    pub fn voyage(http: Http, model: &str) -> Self {
        let base_url = agent_http::setting("VOYAGE_BASE_URL");
        Self::voyage_at(http, model, Key::from_env("VOYAGE_API_KEY"), base_url.as_deref())
    }

    /// A Voyage model, with this key. Without a `base_url`, the key decides the host.
    pub fn voyage_at(http: Http, model: &str, key: Option<Key>, base_url: Option<&str>) -> Self {
        Self(Engine::Voyage(Voyage::new(http, model, key, base_url)))
    }

    /// The name that a store records.
    pub fn name(&self) -> &str {
        match &self.0 {
            Engine::Local(_) => "all-MiniLM-L6-v2",
            Engine::Voyage(voyage) => &voyage.model,
        }
    }

    /// The cosine under which a passage is taken to be about something else.
    pub fn relevance_floor(&self) -> f32 {
        match self.0 {
            Engine::Local(_) => 0.25,
            // Not measured, so set low: a stray passage does less harm than a lost one.
            Engine::Voyage(_) => 0.2,
        }
    }

    /// The smallest real use of the model, to see that it works. Returns its dimensions.
    pub async fn ping(&self) -> Result<usize> {
        Ok(self.embed_one("ping", &|_| {}).await?.len())
    }

    /// Cuts a page's body into pieces that, with its title, fit the model's window.
    pub(crate) async fn split(&self, page: &Page, observer: &Observer) -> Result<Vec<String>> {
        Ok(match &self.0 {
            Engine::Local(minilm) => {
                let model = minilm.load(observer).await?;
                split::split(page, minilm::WINDOW_TOKENS, |text| model.size(text))
            }
            Engine::Voyage(_) => split::split(page, voyage::PIECE_BYTES, str::len),
        })
    }

    /// One vector of length 1 for each text, so that a dot product is a cosine.
    pub(crate) async fn embed(
        &self,
        texts: &[String],
        purpose: Purpose,
        observer: &Observer,
    ) -> Result<Vec<Vec<f32>>> {
        let vectors = match &self.0 {
            Engine::Local(minilm) => minilm.embed(texts, observer).await?,
            Engine::Voyage(voyage) => voyage.embed(texts, purpose).await?,
        };
        Ok(vectors.into_iter().map(unit_length).collect())
    }

    pub(crate) async fn embed_one(&self, query: &str, observer: &Observer) -> Result<Vec<f32>> {
        let mut vectors = self.embed(&[query.to_owned()], Purpose::Query, observer).await?;
        Ok(vectors.remove(0))
    }
}

pub(crate) fn unit_length(vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.into_iter().map(|number| number / length).collect()
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    // The compiler may not reorder one running sum of floats. Sixteen sums it can do side by side.
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}

#[async_trait::async_trait]
impl Embedder for EmbeddingModel {
    async fn embed_documents(&self, documents: &[String]) -> Result<Vec<Vec<f64>>, EmbedderError> {
        let vectors = self.embed(documents, Purpose::Document, &|_| {}).await?;
        Ok(vectors.into_iter().map(widen).collect())
    }

    async fn embed_query(&self, text: &str) -> Result<Vec<f64>, EmbedderError> {
        Ok(widen(self.embed_one(text, &|_| {}).await?))
    }
}

fn widen(vector: Vec<f32>) -> Vec<f64> {
    vector.into_iter().map(f64::from).collect()
}

/// `FastEmbedError` is the only variant that carries nothing but a message.
impl From<Error> for EmbedderError {
    fn from(error: Error) -> Self {
        Self::FastEmbedError(error.to_string())
    }
}

impl fmt::Debug for EmbeddingModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Engine::Local(_) => f.write_str(self.name()),
            Engine::Voyage(voyage) => write!(f, "{} from {}", voyage.model, voyage.endpoint),
        }
    }
}
