//! Exercise 8: write an MCP server by hand. `answer` gets one message, and returns its reply.
//!
//! 1. `tools/list` gets each tool's `name`, `description` and `inputSchema`, in order.
//! 2. `tools/call` gets the tool's text. A client may leave `arguments` out, if there are none.
//! 3. If the tool fails, the result is its error's text, with `"isError": true`.
//! 4. An unknown tool gets the protocol error -32602, and an unknown method gets -32601.
//! 5. A notification, which is a message with no `id`, gets no reply.
//! 6. There is no one here to approve an action. It is not listed, and a call to it gets -32602.
//! 7. With all that, a real MCP client can use your server.
//!
//! `cargo xtask run 8 -- --trace` shows whole messages. Their shapes are:
//!
//! ```text
//! a request:            {"jsonrpc": "2.0", "id": NUMBER or TEXT, "method": …, "params": …}
//! tools/list's result:  {"tools": [{"name": …, "description": …, "inputSchema": …}]}
//! tools/call's params:  {"name": …, "arguments": {…}}
//! tools/call's result:  {"content": [{"type": "text", "text": …}], "isError": false}
//! ```
//!
//! A `Tool` has `name()`, `description()`, `parameters()`, `is_action()` and `call(json_text).await`.
//!
//! Check your work with `cargo xtask check 8`. If you are stuck, `cargo xtask hint 8`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_tools::Tool;
use serde_json::{Value, json};

async fn answer(tools: &[Tool], message: &Value) -> Option<Value> {
    let id = &message["id"];
    Some(match message["method"].as_str() {
        Some("initialize") => success(id, greeting()),
        _ => todo!("answer tools/list and tools/call"),
    })
}

fn greeting() -> Value {
    let us = json!({"name": "by-hand", "version": "1"});
    json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": us})
}

fn success(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn protocol_error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

mod checks;
