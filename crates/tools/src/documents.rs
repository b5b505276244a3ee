//! What the two document tools need from a store.
//!
//! `agent-library` implements it, so that this crate needs no database driver or model runtime.

use std::{error::Error, fmt};

/// Pages that can be searched by meaning and fetched by title.
#[async_trait::async_trait]
pub trait Documents: Send + Sync {
    /// Up to `limit` passages, nearest first, without those too distant to be about `query`.
    async fn relevant_passages(
        &self,
        query: &str,
        limit: usize,
    ) -> Result<Vec<Passage>, Box<dyn Error + Send + Sync>>;

    /// Every whole page that has exactly this title. Titles need not be unique.
    async fn pages_titled(&self, title: &str)
    -> Result<Vec<Passage>, Box<dyn Error + Send + Sync>>;

    /// The titles of all the pages.
    async fn titles(&self) -> Result<Vec<String>, Box<dyn Error + Send + Sync>>;
}

/// Part or all of a page, with what is needed to cite it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Passage {
    /// The page's title.
    pub title: String,
    /// The page's `url`, else its `id`, else its path.
    pub source: String,
    /// The text.
    pub body: String,
}

/// A line that names the page, then the text.
impl fmt::Display for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}\n{}", self.title, self.source, self.body)
    }
}
