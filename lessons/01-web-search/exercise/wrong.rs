//! A plausible wrong answer, which the checks must catch:
//! its description asks the model to keep to 3 results, but its code does not.

use agent_tools::{Tavily, Tool, Topic, tool};
use anyhow::{Result, ensure};

/// Find the latest news on a subject.
#[tool]
async fn search_news(
    #[state] tavily: &Tavily,
    /// What the news should be about.
    query: String,
    /// How many stories to return, up to 3.
    #[default(2)]
    max_results: i64,
) -> Result<String> {
    ensure!(!query.trim().is_empty(), "the query is blank. Give a subject, such as cycling.");
    let hits = tavily.search(&query, max_results, Topic::News).await?;
    if hits.is_empty() {
        return Ok(format!("No news about {query}."));
    }
    let hits: Vec<String> = hits.iter().map(ToString::to_string).collect();
    Ok(hits.join("\n\n"))
}

fn news_tool(tavily: Tavily) -> Tool {
    search_news(tavily)
}

mod checks;
