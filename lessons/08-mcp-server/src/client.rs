//! The demonstration: does what an editor does. It starts the server, lists its tools and calls them.

use std::{process::Command, time::Duration};

use agent_cli::{heading, say};
use agent_mcp::Client;
use agent_tools::Context;
use anyhow::Context as _;

const CALLS: [(&str, &str); 3] = [
    ("search_travel", r#"{"city": "Paris", "kind": "food"}"#),
    ("get_page_content_for_summarization", r#"{"user_query": "Connection Pools"}"#),
    ("search_travel", r#"{"city": "Paris", "kind": "museum"}"#),
];
/// A first run downloads the embedding model.
const START_LIMIT: Duration = Duration::from_secs(3600);

pub async fn demonstrate(mut server: Command) -> anyhow::Result<()> {
    // This server is our own program, so it may have all our environment variables.
    server.envs(std::env::vars_os());
    let client = Client::command(server).show_stderr().with_start_limit(START_LIMIT);
    let tools = client.tools().await.ok();
    let tools = tools.context("the server did not start. Its reason is above.")?;

    heading("tools/list");
    for tool in &tools {
        say!("{}", tool.name());
    }
    for (name, arguments) in CALLS {
        // With files of the learner's own, the server has only the tools for those.
        let Some(tool) = tools.iter().find(|tool| tool.name() == name) else { continue };
        say!();
        heading(&format!("tools/call {name} {arguments}"));
        // We wrote these calls, so we approve them. A model's calls would need an approver, as in
        // lesson 7.
        let approved = Context::default().with_approval(true);
        match tool.run_with(serde_json::from_str(arguments)?, approved).await {
            Ok(text) => say!("{text}"),
            Err(error) => say!("isError: {error}"),
        }
    }
    Ok(())
}
