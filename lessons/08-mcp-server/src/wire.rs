//! `--trace`: a client with no MCP library, which shows every line that passes.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use agent_cli::{heading, say};
use anyhow::Context;
use serde_json::{Value, json};

fn messages() -> [Value; 6] {
    let request = |id: u32, method: &str, params: Value| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    let call = |id, name: &str, arguments: Value| {
        request(id, "tools/call", json!({"name": name, "arguments": arguments}))
    };
    let us = json!({"name": "lesson-8", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": us});
    [
        request(1, "initialize", hello),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        request(2, "tools/list", json!({})),
        call(3, "search_travel", json!({"city": "Paris", "kind": "food"})),
        call(4, "search_travel", json!({"city": "Paris", "kind": "museum"})),
        call(5, "search_notes", json!({"topic": "chain wax"})),
    ]
}

pub fn show(mut server: Command) -> anyhow::Result<()> {
    heading("mcp-server serve --only search_travel");
    server.args(["--only", "search_travel"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn()?;
    let mut requests = server.stdin.take().context("stdin is piped")?;
    let mut replies = BufReader::new(server.stdout.take().context("stdout is piped")?).lines();

    for message in messages() {
        say!("--> {message}");
        writeln!(requests, "{message}")?;
        // A message with no id is a notification, and gets no reply.
        if message.get("id").is_some() {
            say!("<-- {}", replies.next().context("the server stopped. Its reason is above.")??);
        }
        say!();
    }
    // There is no goodbye: the server exits when its stdin closes.
    drop(requests);
    server.wait()?;
    Ok(())
}
