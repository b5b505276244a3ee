//! Someone else's `Embedder` as the library's model.

use agent_library::{EmbeddingModel, Library, Location, Mode};
use agent_tools::Documents;
use langchain_rust::embedding::{Embedder, EmbedderError};

use crate::{PAGES, expect_error, sources};

type Vectors = Result<Vec<Vec<f64>>, EmbedderError>;

/// Embeds documents with a function, and every query as `[3, 0]`.
struct Scripted(fn(&[String]) -> Vectors);

#[async_trait::async_trait]
impl Embedder for Scripted {
    async fn embed_documents(&self, texts: &[String]) -> Result<Vec<Vec<f64>>, EmbedderError> {
        self.0(texts)
    }

    async fn embed_query(&self, _: &str) -> Result<Vec<f64>, EmbedderError> {
        Ok(vec![3.0, 0.0])
    }
}

async fn library(embedder: Scripted) -> Library {
    let model = EmbeddingModel::from_langchain("scripted", embedder).with_relevance_floor(0.7);
    Library::create(&Location::Memory, model).await.unwrap().with_mode(Mode::Vector)
}

#[tokio::test]
async fn its_vectors_are_searched_by_cosine() {
    let library = library(Scripted(|texts| {
        let vector = |text: &String| if text.contains("Wax") { [4.0, 3.0] } else { [30.0, 40.0] };
        Ok(texts.iter().map(|text| vector(text).into()).collect())
    }))
    .await;
    library.index_json("bikes", PAGES).await.unwrap();
    assert_eq!(sources(&library, "any", Mode::Vector).await, ["chains", "tyres", "brakes"]);
    assert_eq!(library.search("any", Mode::Vector, 1).await.unwrap()[0].score, 0.8);
    assert_eq!(library.relevant_passages("any", 5).await.unwrap().len(), 1);
}

#[tokio::test]
async fn its_failures_are_errors_and_store_nothing() {
    for (embedder, cause) in [
        (Scripted(|_| Err(EmbedderError::FastEmbedError("no memory".into()))), "no memory"),
        (Scripted(|_| Ok(Vec::new())), "one usable vector"),
        (Scripted(|texts| Ok(vec![vec![f64::NAN]; texts.len()])), "one usable vector"),
        (Scripted(|texts| Ok((1..=texts.len()).map(|n| vec![1.0; n]).collect())), "one usable"),
    ] {
        let library = library(embedder).await;
        expect_error(library.index_json("bikes", PAGES).await, &[cause]);
        assert!(library.titles().await.unwrap().is_empty());
    }
}
