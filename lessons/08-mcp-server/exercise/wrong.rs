//! A plausible wrong answer, which the checks must catch:
//! it knows an action by its name, so the next action that someone adds is offered.

use agent_tools::Tool;
use serde_json::{Value, json};

async fn answer(tools: &[Tool], message: &Value) -> Option<Value> {
    let (id, params) = (message.get("id")?, &message["params"]);
    let mut offered = tools.iter().filter(|tool| tool.name() != "book");
    Some(match message["method"].as_str() {
        Some("initialize") => success(id, greeting()),
        Some("tools/list") => success(id, json!({"tools": Vec::from_iter(offered.map(describe))})),
        Some("tools/call") => match offered.find(|tool| params["name"] == tool.name()) {
            Some(tool) => success(id, call(tool, &params["arguments"]).await),
            None => protocol_error(id, -32602, "there is no such tool"),
        },
        _ => protocol_error(id, -32601, "there is no such method"),
    })
}

fn describe(tool: &Tool) -> Value {
    json!({"name": tool.name(), "description": tool.description(), "inputSchema": tool.parameters()})
}

async fn call(tool: &Tool, arguments: &Value) -> Value {
    let (text, is_error) = match tool.call(&arguments.to_string()).await {
        Ok(text) => (text, false),
        Err(error) => (error.to_string(), true),
    };
    json!({"content": [{"type": "text", "text": text}], "isError": is_error})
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
