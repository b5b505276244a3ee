//! Search by meaning, by words, or by both.

use std::collections::HashSet;

use crate::{Error, Hit, Library, Mode, error::Result, hit::keep_best, load::place, words};

const MAX_QUERY_BYTES: usize = 10_000;
/// How many passages each search hands on, to be fused or grouped by page.
pub(crate) const CANDIDATES: usize = 100;

impl Library {
    /// The most hits that one search returns.
    pub const MAX_LIMIT: usize = 500;

    /// The best `limit` passages, best first, however poor they are.
    pub async fn search(&self, query: &str, mode: Mode, limit: usize) -> Result<Vec<Hit>> {
        if query.trim().is_empty() || query.len() > MAX_QUERY_BYTES {
            return Err(Error::BadQuery(MAX_QUERY_BYTES));
        }
        let limit = limit.min(Self::MAX_LIMIT);
        match mode {
            _ if limit == 0 => Ok(Vec::new()),
            Mode::Vector => self.by_meaning(query, limit).await,
            Mode::Keyword => self.by_words(query, limit).await,
            Mode::Hybrid => {
                let by_meaning = self.by_meaning(query, limit.max(CANDIDATES)).await?;
                let by_words = self.by_words(query, limit.max(CANDIDATES)).await?;
                Ok(fuse([by_meaning, by_words], limit))
            }
        }
    }

    /// The best `limit` pages, each ranked and shown by its best passage. It looks at ten passages
    /// for each page asked for, and at least 100.
    ///
    /// ```
    /// # use agent_library::{EmbeddingModel, Library, Location, Mode};
    /// # #[tokio::main] async fn main() -> Result<(), agent_library::Error> {
    /// # let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    /// let long = serde_json::json!({"title": "Wax", "body": "Wax the chain. ".repeat(100)});
    /// library.index_json("bikes", &long.to_string()).await?;
    /// assert!(library.search("wax", Mode::Keyword, 5).await?.len() > 1);
    /// assert_eq!(library.search_pages("wax", Mode::Keyword, 5).await?.len(), 1);
    /// # Ok(()) }
    /// ```
    pub async fn search_pages(&self, query: &str, mode: Mode, limit: usize) -> Result<Vec<Hit>> {
        let mut hits = self.search(query, mode, limit.saturating_mul(10).max(CANDIDATES)).await?;
        let mut pages = HashSet::new();
        hits.retain(|hit| pages.insert((place(&hit.source).0.to_owned(), hit.title.clone())));
        hits.truncate(limit);
        Ok(hits)
    }

    /// The `limit` passages nearest to a `vector` that [`Library::model`] has made.
    pub async fn nearest(&self, vector: &[f32], limit: usize) -> Result<Vec<Hit>> {
        self.check_fits(vector).await?;
        let limit = limit.min(Self::MAX_LIMIT);
        self.store.nearest(vector, limit, self.checked_filter().await?, &*self.observer).await
    }

    async fn by_meaning(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        let vector = self.model.embed_one(query, &*self.observer).await?;
        self.nearest(&vector, limit).await
    }

    async fn by_words(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        let words = words::of_query(query);
        if words.is_empty() {
            return Ok(Vec::new());
        }
        self.store.matching(&words, limit, self.checked_filter().await?).await
    }
}

/// Reciprocal-rank fusion. The two kinds of score cannot be compared, but ranks can: a passage earns
/// `1 / (60 + rank)` from each ranking that it is in.
pub(crate) fn fuse(rankings: [Vec<Hit>; 2], limit: usize) -> Vec<Hit> {
    let mut fused: Vec<Hit> = Vec::new();
    for ranking in rankings {
        let from_earlier = fused.len();
        for (hit, rank) in ranking.into_iter().zip(1..) {
            let score = 1.0 / (60 + rank) as f32;
            let is_same = |other: &&mut Hit| {
                (&other.source, &other.title, &other.body) == (&hit.source, &hit.title, &hit.body)
            };
            match fused[..from_earlier].iter_mut().find(is_same) {
                Some(same) => same.score += score,
                None => fused.push(Hit { score, ..hit }),
            }
        }
    }
    keep_best(&mut fused, limit);
    fused
}
