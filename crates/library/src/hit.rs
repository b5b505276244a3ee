//! [`Hit`]: what a search returns.

use agent_tools::Passage;

/// A passage of a page that a search found.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Hit {
    /// The page's title.
    pub title: String,
    /// The page's `url`, else its `id`, else its path from the folder that was indexed.
    pub source: String,
    /// Higher is better. Each [`Mode`](crate::Mode) has its own scale.
    pub score: f32,
    /// The passage's text.
    pub body: String,
}

pub(crate) fn keep_best(hits: &mut Vec<Hit>, limit: usize) {
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits.truncate(limit);
}

impl From<Hit> for Passage {
    fn from(Hit { title, source, body, .. }: Hit) -> Self {
        Self { title, source, body }
    }
}
