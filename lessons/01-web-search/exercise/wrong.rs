//! A plausible wrong answer, which the checks must catch:
//! it looks for "no news" before dropping the hits with no url, so it can return nothing at all.

use agent_tools::{Hit, Tavily, Topic, http::Error, tool};

/// Find the latest news headlines on a subject.
#[tool]
async fn search_news(
    #[state] tavily: &Tavily,
    /// What the news should be about.
    query: String,
    /// How many headlines to return.
    #[default(3)]
    max_results: i64,
) -> Result<String, Error> {
    let hits = tavily.search(&query, max_results, Topic::News).await?;
    let headline = |hit: &Hit| format!("{} ({})", hit.title, hit.url);
    let headlines: Vec<String> =
        hits.iter().filter(|hit| !hit.url.is_empty()).map(headline).collect();
    if hits.is_empty() {
        return Ok(format!("No news about {query}."));
    }
    Ok(headlines.join("\n"))
}

mod checks;
