//! The server over HTTP, as others' clients meet it: Python's `mcp`, and MCP's conformance suite.

use agent_mcp::{Listener, Server};
use agent_tools::{Image, Output, Tool, ToolError, http::Key};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::GIF;

/// The suite's other scenarios are for what this server does not offer, such as resources.
const SCENARIOS: [&str; 9] = [
    "server-initialize",
    "ping",
    "tools-list",
    "tools-call-simple-text",
    "tools-call-image",
    "tools-call-error",
    "json-schema-2020-12",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
];

/// Serves the tools that the suite asks for by name, and returns the URL.
async fn serve(key: Option<Key>) -> String {
    let tool = |name: &str, schema: &Value, result: Result<Output, ToolError>| {
        Tool::from_schema_with_data(name, "A test.", schema.clone(), move |_, _| {
            std::future::ready(result.clone())
        })
    };
    let plain = json!({"type": "object", "properties": {}});
    let nested = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {"address": {"type": "object", "properties": {"city": {"type": "string"}}}},
        "properties": {"address": {"$ref": "#/$defs/address"}},
        "additionalProperties": false,
    });
    let mut photo = Output::from("A dot.");
    photo.images.push(Image::from_base64(GIF).unwrap());
    photo.data = Some(json!({"width": 1}));
    let server = Server::new([
        tool("test_simple_text", &plain, Ok("Hello.".into())),
        tool("test_image_content", &plain, Ok(photo)),
        tool("test_error_handling", &plain, Err(ToolError::Failed("Oops.".into()))),
        tool("json_schema_2020_12_tool", &nested, Ok("Hello.".into())),
    ]);

    let listener = Listener::bind(([127, 0, 0, 1], 0), key).await.unwrap();
    let url = listener.url();
    tokio::spawn(server.serve_http(listener));
    url
}

fn program(variable: &str) -> Command {
    Command::new(std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")))
}

async fn stdout_of(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

#[tokio::test]
#[ignore = "needs MCP_PYTHON"]
async fn pythons_client_gets_each_kind_of_result_with_either_greeting() {
    let url = serve(Some(Key::new("SHOP_TOKEN", "not-a-real-token"))).await;
    let text = |text| json!({"type": "text", "text": text});
    let image = json!({"type": "image", "data": GIF, "mimeType": "image/gif"});
    let expected = [
        json!({"content": [text("Hello.")], "isError": false}),
        json!({"content": [text("A dot."), image], "structuredContent": {"width": 1}, "isError": false}),
        json!({"content": [text("Oops.")], "isError": true}),
        json!({"content": [text("Hello.")], "isError": false}),
    ];
    for (mode, version) in [("legacy", "2025-11-25"), ("auto", "2026-07-28")] {
        let mut python = program("MCP_PYTHON");
        python.args(["tests/clients/call_all.py", &url, mode]);
        let printed = stdout_of(python.env("SHOP_TOKEN", "not-a-real-token")).await;

        let mut lines = printed.lines();
        assert_eq!(lines.next(), Some(version));
        let results: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(results, expected);
    }
}

#[tokio::test]
#[ignore = "needs MCP_CONFORMANCE"]
async fn the_conformance_suite_passes_what_the_server_offers() {
    let url = serve(None).await;
    for scenario in SCENARIOS {
        let mut suite = program("MCP_CONFORMANCE");
        let report = stdout_of(suite.args(["server", "--url", &url, "--scenario", scenario])).await;
        assert!(report.contains(" 0 failed") && !report.contains("Passed: 0/"), "{report}");
    }
}
