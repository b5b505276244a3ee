//! The client, against a stand-in for a server at a URL.

use std::time::Duration;

use agent_mcp::Client;
use agent_tools::{Context, ToolError};
use serde_json::{Value, json};
use testkit::{Reply, Server, expect_contains, expect_lacks};

const KEY: &str = "not-a-real-key";

fn approved() -> Context {
    Context::default().with_approval(true)
}

/// A server with one tool, which answers a call with `called`, given a way to make a result.
fn server(called: fn(&dyn Fn(Value) -> Reply) -> Reply) -> Server {
    Server::answering(move |request| {
        let result = |result: Value| {
            Reply::json(&json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result}))
                .header("content-type", "application/json")
        };
        match request.body["method"].as_str().unwrap() {
            "initialize" => result(json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "stand-in", "version": "1"},
            })),
            "tools/list" => result(json!({"tools": [{"name": "pay", "inputSchema": {}}]})),
            "tools/call" => called(&result),
            _ => Reply::status(202, ""),
        }
    })
}

async fn pay(server: &Server) -> Result<String, ToolError> {
    let tools = Client::url(server.url()).with_key(KEY).tools().await.unwrap();
    tools[0].run_with(json!({}), approved()).await
}

#[tokio::test]
async fn the_key_is_sent_and_never_comes_back() {
    let server = server(|result| result(json!({"content": [{"type": "text", "text": KEY}]})));
    assert_eq!(pay(&server).await.unwrap(), "[hidden]");
    assert_eq!(server.requests()[0].headers["authorization"], format!("Bearer {KEY}"));
}

#[tokio::test]
async fn an_action_is_sent_once_and_has_an_unknown_outcome_unless_it_was_turned_away() {
    for server in [server(|_| Reply::HangUp), server(|_| Reply::status(502, ""))] {
        assert_eq!(pay(&server).await, Err(ToolError::OutcomeUnknown));
        let calls = server.requests().into_iter().filter(|it| it.body["method"] == "tools/call");
        assert_eq!(calls.count(), 1);
    }
    let busy = server(|_| Reply::status(429, ""));
    expect_contains("the error", "429", &pay(&busy).await.unwrap_err().to_string());
}

#[tokio::test]
async fn a_failed_start_names_the_host_and_no_secret() {
    let elsewhere = Server::start([Reply::HangUp]);
    for (reply, cause) in [
        (Reply::HangUp, "connection closed"),
        (Reply::Silence, "no tools within 2s"),
        (Reply::status(401, "").header("www-authenticate", "Bearer"), "it wants a key"),
        (Reply::status(403, format!("{KEY} is wrong")), "403"),
        (Reply::status(404, "Cannot POST /path-secret/mcp?key=query-secret"), "404"),
        (Reply::status(307, "").header("location", elsewhere.url()), "307"),
    ] {
        let server = Server::start([reply]);
        let url =
            server.url().replace("//", "//me:word-secret@") + "/path-secret/mcp?key=query-secret";
        let client = Client::url(url).with_key(KEY).with_start_limit(Duration::from_secs(2));
        let error = client.tools().await.unwrap_err();
        let error = format!("{error} {error:?}");
        expect_contains("the error", server.url(), &error);
        expect_contains("the error", cause, &error);
        expect_lacks("the error", "-secret", &error);
        expect_lacks("the error", KEY, &error);
    }
    assert!(elsewhere.requests().is_empty());

    let error = Client::url("me:word-secret@host").tools().await.unwrap_err().to_string();
    expect_contains("the error", "http://", &error);
    expect_lacks("the error", "-secret", &error);
}
