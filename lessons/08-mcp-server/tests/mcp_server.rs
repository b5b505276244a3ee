//! The binary, as an MCP client meets it.

use rmcp::{ServiceExt, model::CallToolRequestParams, transport::TokioChildProcess};
use serde_json::json;
use testkit::{Reply, Server};

#[tokio::test]
async fn it_serves_the_learners_files_and_searches_the_web_only_when_live() {
    let tavily =
        Server::start([Reply::json(&json!({"results": [{"url": "https://example.com/a"}]}))]);
    let lesson = testkit::lesson(env!("CARGO_BIN_EXE_mcp-server"))
        .env("TAVILY_BASE_URL", tavily.url())
        .file("notes.csv", "topic,note\nbells,Bells sell.");
    let request = |name, arguments: &str| {
        CallToolRequestParams::new(name).with_arguments(serde_json::from_str(arguments).unwrap())
    };

    for (flags, tools) in [(&[][..], 4), (&["--live"], 5)] {
        let command = lesson.command(&[&["serve", "--notes", "notes.csv"], flags].concat());
        let server = TokioChildProcess::new(tokio::process::Command::from(command)).unwrap();
        let client = ().serve(server).await.unwrap();
        assert_eq!(client.list_all_tools().await.unwrap().len(), tools);

        let note =
            client.call_tool(request("search_notes", r#"{"topic": "bells"}"#)).await.unwrap();
        assert_eq!(note.content[0].as_text().unwrap().text, "Bells sell.");
        let search = client.call_tool(request("web_search", r#"{"query": "q"}"#)).await;
        assert_eq!((search.is_ok(), tavily.requests().len()), (tools == 5, tools - 4));
    }
}

#[test]
fn a_bad_file_is_reported_on_stderr_and_stdout_stays_clean() {
    let outcome =
        testkit::lesson(env!("CARGO_BIN_EXE_mcp-server")).run(&["serve", "--catalog", "none.csv"]);
    outcome.failure(1, &["none.csv"]);
    assert_eq!(outcome.stdout, "");
}
