//! What the two document tools get from a [`Library`].

use std::{env, path::Path, sync::Arc};

use agent_tools::{Documents, Filter, Passage};

use crate::{
    Error, Event, Hit, Library, Mode,
    error::Result,
    load::place,
    search::{CANDIDATES, fuse},
    words,
};

type AnyError = Box<dyn std::error::Error + Send + Sync>;

#[async_trait::async_trait]
impl Documents for Library {
    async fn relevant_passages(&self, query: &str, limit: usize) -> Result<Vec<Passage>, AnyError> {
        let hits = match self.mode {
            Mode::Vector => self.relevant_by_meaning(query, limit).await?,
            Mode::Keyword => self.search(query, Mode::Keyword, limit).await?,
            Mode::Hybrid => self.relevant_by_both(query, limit).await?,
        };
        Ok(hits.into_iter().map(Passage::from).map(without_home).collect())
    }

    async fn pages_titled(&self, title: &str) -> Result<Vec<Passage>, AnyError> {
        let mut pages = self.store.pages_titled(title, self.checked_filter().await?).await?;
        pages.sort_by(|a, b| place(&a.source).cmp(&place(&b.source)));
        Ok(pages.into_iter().map(without_home).collect())
    }

    async fn titles(&self) -> Result<Vec<String>, AnyError> {
        Ok(self.store.titles(self.checked_filter().await?).await?)
    }

    fn within(&self, filter: &Filter) -> Result<Arc<dyn Documents>, AnyError> {
        Ok(Arc::new(self.clone().with_filter(filter)))
    }
}

/// In a store of version 1 or 2 a source is an absolute path, which would tell the model's service
/// the user's name.
fn without_home(mut passage: Passage) -> Passage {
    if let Some(home) = env::home_dir()
        && let Ok(rest) = Path::new(&passage.source).strip_prefix(home)
    {
        passage.source = format!("~/{}", rest.display());
    }
    passage
}

impl Library {
    async fn relevant_by_meaning(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        // Vector search returns the nearest passages however far away they are.
        let mut hits = self.search(query, Mode::Vector, limit).await?;
        hits.retain(|hit| hit.score >= self.model.relevance_floor());
        Ok(hits)
    }

    /// The hybrid ranking, if any passage is near in meaning. A passage that has most of the
    /// query's words counts regardless, since a name or a part number means nothing to the
    /// embedding model.
    async fn relevant_by_both(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        let by_words = match self.search(query, Mode::Keyword, limit.max(CANDIDATES)).await {
            Err(Error::NoTextIndex) => {
                (self.observer)(Event::Notice(
                    "chunked_docs has no text index, so this search is by vector alone.",
                ));
                return self.relevant_by_meaning(query, limit).await;
            }
            hits => hits?,
        };
        let has_most = words::has_most_of(query);
        let is_close = |hit: &&Hit| has_most(&format!("{} {}", hit.title, hit.body));
        let close: Vec<_> = by_words.iter().filter(is_close).take(limit).cloned().collect();

        let by_meaning = self.search(query, Mode::Vector, limit.max(CANDIDATES)).await?;
        if by_meaning.iter().all(|hit| hit.score < self.model.relevance_floor()) {
            return Ok(close);
        }
        // Fusion favours passages that are in both rankings, and can crowd out an exact match.
        let mut hits = fuse([by_meaning, by_words], limit);
        if let Some(closest) = close.into_iter().next()
            && hits.iter().all(|hit| hit.body != closest.body)
        {
            hits.truncate(limit - 1);
            hits.push(closest);
        }
        Ok(hits)
    }
}
