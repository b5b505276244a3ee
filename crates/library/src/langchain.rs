//! An [`EmbeddingModel`] is a langchain-rust [`Embedder`].

use langchain_rust::embedding::{Embedder, EmbedderError};

use crate::{EmbeddingModel, Error};

/// ```
/// use langchain_rust::embedding::Embedder;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let model = agent_library::EmbeddingModel::local();
/// assert_eq!(model.embed_query("cheap hotels").await?.len(), 384);
/// # Ok(()) }
/// ```
#[async_trait::async_trait]
impl Embedder for EmbeddingModel {
    async fn embed_documents(&self, documents: &[String]) -> Result<Vec<Vec<f64>>, EmbedderError> {
        let vectors = self.document_vectors(documents).await?;
        Ok(vectors.into_iter().map(widen).collect())
    }

    async fn embed_query(&self, text: &str) -> Result<Vec<f64>, EmbedderError> {
        Ok(widen(self.query_vector(text).await?))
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
