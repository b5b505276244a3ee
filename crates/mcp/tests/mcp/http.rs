//! The client, against a stand-in for a server at a URL.

use std::time::Duration;

use agent_mcp::Client;
use agent_tools::{ToolError, http::Key};
use serde_json::{Value, json};
use testkit::{Reply, Server, expect_contains, expect_lacks};

use crate::approved;

const KEY: &str = "not-a-real-key";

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
    let tools =
        Client::url(server.url()).with_key(Key::new("SHOP_KEY", KEY)).tools().await.unwrap();
    tools[0].clone().with_time_limit(Duration::from_secs(20)).run_with(json!({}), approved()).await
}

#[tokio::test]
async fn the_key_is_sent_and_never_comes_back() {
    let server = server(|result| {
        result(json!({"content": [{"type": "text", "text": KEY}], "structuredContent": {"a": KEY}}))
    });
    assert_eq!(pay(&server).await.unwrap(), "[SHOP_KEY]\n{\"a\":\"[SHOP_KEY]\"}");
    assert_eq!(server.requests()[0].headers["authorization"], format!("Bearer {KEY}"));
}

#[tokio::test]
async fn an_action_is_sent_once_and_has_an_unknown_outcome_unless_it_was_turned_away() {
    for server in [server(|_| Reply::HangUp), server(|_| Reply::status(502, ""))] {
        assert!(matches!(pay(&server).await, Err(ToolError::Unconfirmed(_))));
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
        let seconds = if matches!(reply, Reply::Silence) { 2 } else { 60 };
        let server = Server::start([reply]);
        let url =
            server.url().replace("//", "//me:word-secret@") + "/path-secret/mcp?key=query-secret";
        let client = Client::url(url)
            .with_key(Key::new("SHOP_KEY", KEY))
            .with_start_limit(Duration::from_secs(seconds));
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

#[tokio::test]
async fn a_broken_reply_reaches_the_model_with_its_cause() {
    const ERROR: &str = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Oops"}}"#;
    fn json(status: u16, body: &str) -> Reply {
        Reply::status(status, body).header("content-type", "application/json")
    }
    fn event(data: &str) -> Reply {
        Reply::Stream(vec![format!("data: {data}\n\n")], Duration::ZERO)
    }
    for (server, cause) in [
        (server(|_| json(200, "{Oops")), "Oops"),
        (server(|_| json(200, ERROR)), "Oops"),
        (server(|_| json(400, ERROR)), "Oops"),
        (server(|_| event(ERROR)), "Oops"),
        (server(|_| event("{Oops")), "the tool's server failed"),
    ] {
        expect_contains("the error", cause, &pay(&server).await.unwrap_err().to_string());
    }
}

#[tokio::test]
async fn a_server_with_no_initialize_is_greeted_in_the_new_way() {
    let error = json!({"code": -32022, "message": "Unsupported protocol version"});
    let with_id = |id| json!({"jsonrpc": "2.0", "id": id, "error": error});
    for refusal in [with_id(json!(0)), with_id(Value::Null), json!("No")] {
        let server = Server::answering(move |request| {
            let result = match request.body["method"].as_str().unwrap() {
                "initialize" => {
                    return Reply::status(400, &refusal).header("content-type", "application/json");
                }
                "server/discover" => json!({
                    "resultType": "complete",
                    "supportedVersions": ["2026-07-28"],
                    "capabilities": {"tools": {}},
                    "ttlMs": 0,
                    "cacheScope": "private",
                }),
                "tools/list" => json!({"tools": [{"name": "pay", "inputSchema": {}}]}),
                _ => {
                    let version = &request.headers["mcp-protocol-version"];
                    json!({"content": [{"type": "text", "text": version}]})
                }
            };
            Reply::json(&json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result}))
                .header("content-type", "application/json")
        });
        assert_eq!(pay(&server).await.unwrap(), "2026-07-28");
    }
}
