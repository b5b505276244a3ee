//! `bench-index PATH`: times indexing without the embedding model, whose time would hide the rest.

use agent_library::{EmbeddingModel, Library, Location};
use langchain_rust::embedding::{Embedder, EmbedderError};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: bench-index PATH")?;
    let folder = tempfile::tempdir()?;
    let location = Location::File(folder.path().join("index.sqlite"));
    let model = EmbeddingModel::from_langchain("constant", Constant);
    let report = Library::create(&location, model).await?.index(&[path]).await?;
    if let Some(failure) = report.failed.first() {
        return Err(failure.as_str().into());
    }
    println!("pages\t{}", report.embedded);
    Ok(())
}

struct Constant;

#[async_trait::async_trait]
impl Embedder for Constant {
    async fn embed_documents(&self, texts: &[String]) -> Result<Vec<Vec<f64>>, EmbedderError> {
        Ok(vec![vec![1.0]; texts.len()])
    }

    async fn embed_query(&self, _: &str) -> Result<Vec<f64>, EmbedderError> {
        Ok(vec![1.0])
    }
}
