//! A local server that stands in for a model under `--by-hand`. It follows two rules.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
};

use anyhow::Result;
use serde_json::{Value, json};

pub const QUESTION: &str = "Is chain wax worth stocking?";
const MAX_REQUEST_BYTES: u64 = 1 << 20;

/// Starts the server, and returns its base URL.
pub fn start() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    std::thread::spawn(move || listener.incoming().flatten().for_each(|it| drop(serve(&it))));
    Ok(url)
}

/// It searches for chain wax, and then answers with what it has read.
fn reply(request: &Value) -> Value {
    match request["messages"].as_array().and_then(|messages| messages.last()) {
        Some(last) if last["role"] == "tool" => {
            json!({"role": "assistant", "content": last["content"]})
        }
        _ => {
            let function =
                json!({"name": "search_notes", "arguments": r#"{"topic": "chain wax"}"#});
            let call = json!({"id": "call_1", "type": "function", "function": function});
            json!({"role": "assistant", "tool_calls": [call]})
        }
    }
}

fn serve(mut connection: &TcpStream) -> Result<()> {
    let mut reader = BufReader::new(connection.take(MAX_REQUEST_BYTES));
    // The headers end at a blank line, and the body where its JSON does.
    reader.by_ref().lines().map_while(Result::ok).find(String::is_empty);
    let request = serde_json::Deserializer::from_reader(reader).into_iter().next().transpose()?;
    let message = reply(&request.unwrap_or_default());
    agent_cli::note!("The stand-in replies: {message}");
    let body = json!({"choices": [{"message": message}]});
    Ok(write!(connection, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}")?)
}
