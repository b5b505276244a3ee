//! Any langchain-rust [`Embedder`], as one of our models.

use langchain_rust::embedding::Embedder;

use super::purpose::Purpose;
use crate::{Error, error::Result, vector::are_usable};

/// The model's window is unknown. This much English fits the smallest in common use, 256 tokens.
pub(super) const PASSAGE_BYTES: usize = 1_000;

pub(super) struct Foreign {
    pub(super) name: String,
    pub(super) embedder: Box<dyn Embedder>,
}

impl Foreign {
    pub(super) async fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vec<Vec<f32>>> {
        let embedded = match (purpose, texts) {
            (Purpose::Query, [query]) => self.embedder.embed_query(query).await.map(|v| vec![v]),
            _ => self.embedder.embed_documents(texts).await,
        };
        let narrow = |vector: Vec<f64>| vector.into_iter().map(|number| number as f32).collect();
        let embedded = embedded.map_err(|error| Error::Model(error.to_string()))?;
        let vectors: Vec<Vec<f32>> = embedded.into_iter().map(narrow).collect();
        if vectors.len() != texts.len() || !are_usable(&vectors) {
            let name = &self.name;
            return Err(Error::Model(format!(
                "{name} did not give one usable vector for each text"
            )));
        }
        Ok(vectors)
    }
}
