//! The demonstration: does what an editor does. It starts the server, lists its tools and calls them.

use anyhow::Context;
use lesson::{heading, say};
use rmcp::{ServiceExt, model::CallToolRequestParams, transport::TokioChildProcess};
use tokio::process::Command;

const CALLS: [(&str, &str); 3] = [
    ("search_travel", r#"{"city": "Paris", "kind": "food"}"#),
    ("get_page_content_for_summarization", r#"{"user_query": "Connection Pools"}"#),
    ("search_travel", r#"{"city": "Paris", "kind": "museum"}"#),
];

pub async fn demonstrate() -> anyhow::Result<()> {
    let mut server = Command::new(std::env::current_exe()?);
    // Any flags, such as --catalog, are the server's.
    server.arg("serve").args(std::env::args_os().skip(1));
    let client = ().serve(TokioChildProcess::new(server)?).await;
    let client = client.ok().context("the server did not start. Its reason is above.")?;

    heading("tools/list");
    for tool in client.list_all_tools().await? {
        say!("{}", tool.name);
    }
    for (name, arguments) in CALLS {
        say!();
        heading(&format!("tools/call {name} {arguments}"));
        let request =
            CallToolRequestParams::new(name).with_arguments(serde_json::from_str(arguments)?);
        let result = client.call_tool(request).await?;
        let mark = if result.is_error == Some(true) { "isError: " } else { "" };
        for part in result.content.iter().filter_map(|part| part.as_text()) {
            say!("{mark}{}", part.text);
        }
    }
    client.cancel().await?;
    Ok(())
}
