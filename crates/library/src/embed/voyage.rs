//! Voyage's embeddings API.

use std::time::Duration;

use agent_http::{Endpoint, Http, Key};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::purpose::Purpose;
use crate::{
    Error,
    error::Result,
    vector::{are_usable, floats},
};

/// Voyage reads far more, but five passages have to fit in a chat model's prompt.
pub(super) const PASSAGE_BYTES: usize = 1_500;
/// How much text is embedded at once. At about 3,000 tokens, three batches fit Voyage's free
/// 3 requests and 10,000 tokens a minute.
pub(crate) const BATCH_BYTES: usize = 9_000;
const BATCH_TEXTS: usize = 128;

pub(super) struct Voyage {
    pub(super) model: String,
    pub(super) endpoint: Endpoint,
    http: Http,
    /// Voyage itself would refuse every request, so no text is sent to it.
    lacks_key: bool,
}

impl Voyage {
    pub(super) fn new(http: Http, model: &str, key: Option<Key>, base_url: Option<&str>) -> Self {
        let lacks_key = http.is_live() && key.is_none() && base_url.is_none();
        let base_url = base_url.unwrap_or(match &key {
            Some(key) if key.starts_with("al-") => "https://ai.mongodb.com/v1", // Made in Atlas.
            _ => "https://api.voyageai.com/v1",
        });
        let url = format!("{}/embeddings", base_url.trim_end_matches('/'));
        let endpoint = Endpoint::new("Voyage", url)
            .with_key(key)
            .with_model_kind("embedding")
            .with_key_advice("Set VOYAGE_API_KEY in .env, or use the local embedding model.")
            // The free limits are per minute, so the retries must together last over a minute.
            .with_rate_limit_wait(Duration::from_secs(21));
        Self { model: model.to_owned(), endpoint, http, lacks_key }
    }

    pub(super) async fn embed(
        &self,
        mut texts: &[String],
        purpose: Purpose,
    ) -> Result<Vec<Vec<f32>>> {
        if self.lacks_key {
            return Err(Error::NoVoyageKey);
        }
        let mut vectors = Vec::new();
        while !texts.is_empty() {
            let batch;
            (batch, texts) = texts.split_at(batch_length(texts));
            let request = json!({
                "input": batch,
                "model": self.model,
                "input_type": purpose,
                "encoding_format": "base64",
            });
            let reply = self.http.post(&self.endpoint, &request).await?;
            let unexpected =
                || agent_http::Error::unexpected(&self.endpoint, "one vector for each text");
            vectors.extend(read_vectors(reply, batch.len()).ok_or_else(unexpected)?);
        }
        Ok(vectors)
    }
}

/// How many of `texts` go in the next request.
fn batch_length(texts: &[String]) -> usize {
    let mut bytes = 0;
    let fitting = texts.iter().take(BATCH_TEXTS).take_while(|text| {
        bytes += text.len();
        bytes <= BATCH_BYTES
    });
    fitting.count().max(1)
}

#[derive(Deserialize)]
struct Item {
    index: usize,
    embedding: Embedding,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Embedding {
    Base64(String),
    Numbers(Vec<f32>),
}

/// The vectors in the order of the texts, if the reply has a usable one for each of `count`.
fn read_vectors(mut reply: Value, count: usize) -> Option<Vec<Vec<f32>>> {
    let mut items: Vec<Item> = serde_json::from_value(reply["data"].take()).ok()?;
    items.sort_by_key(|item| item.index);
    if !items.iter().map(|item| item.index).eq(0..count) {
        return None;
    }
    let decode = |item: Item| match item.embedding {
        Embedding::Base64(text) => Some(floats(&BASE64_STANDARD.decode(text).ok()?).collect()),
        Embedding::Numbers(numbers) => Some(numbers),
    };
    let vectors: Vec<Vec<f32>> = items.into_iter().map(decode).collect::<Option<_>>()?;
    are_usable(&vectors).then_some(vectors)
}
