//! Lesson 1's tool.

use crate::{Tavily, Topic, http::Error, tool};

/// Search the web. Use it for anything recent, or that may have changed since you were trained.
#[tool]
pub async fn web_search(
    #[state] tavily: &Tavily,
    /// What to look for, in a few words.
    query: String,
    /// How many results to return.
    #[default(5)]
    max_results: i64,
    /// The kind of source to search.
    #[default(Topic::General)]
    topic: Topic,
) -> Result<String, Error> {
    let hits = tavily.search(&query, max_results, topic).await?;
    if hits.is_empty() {
        return Ok("No web results. Try other words.".into());
    }
    let hits: Vec<String> = hits.iter().map(ToString::to_string).collect();
    Ok(hits.join("\n\n"))
}
