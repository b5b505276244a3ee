//! Lesson 1: a tool is a function, plus the name, description and schema that a model reads.

use agent_tools::{Tavily, http::Http, printable, web_search};
use serde_json::json;

/// There is no model yet, so we write the arguments that one would write.
pub fn arguments(query: &str, max_results: i64, topic: &str) -> String {
    json!({"query": query, "max_results": max_results, "topic": topic}).to_string()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let tool = web_search(Tavily::from_env(&Http::live()));
    println!("{:#}", tool.definition());

    let result = tool.call(&arguments("things to do in Paris", 5, "general")).await?;
    println!("{}", printable(&result));
    Ok(())
}
