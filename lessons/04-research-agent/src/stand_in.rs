//! `--by-hand`: runs that file on a real server, or on a local one that follows two rules.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
};

use agent_cli::{Flags, model_says, note, usage};
use anyhow::{Result, anyhow};
use serde_json::{Value, json};

const QUESTION: &str = "Is chain wax worth stocking?";
const MAX_REQUEST_BYTES: u64 = 1 << 20;

pub async fn run_by_hand(flags: &Flags, question: Option<String>) -> Result<()> {
    let (url, model) = match (flags.live, &flags.base_url, &flags.model, &question) {
        (true, Some(url), Some(model), _) => (url.clone(), model.as_str()),
        (false, None, None, None) => {
            note!("A few rules on a local server stand in for the model.");
            (start()?, "stand-in")
        }
        _ => return Err(usage("for a real model, give --live, --base-url and --model together.")),
    };
    let answer = crate::by_hand::ask(&url, model, question.as_deref().unwrap_or(QUESTION)).await;
    model_says(&answer.map_err(|error| anyhow!(error))?);
    Ok(())
}

/// Starts the server, and returns its base URL.
fn start() -> Result<String> {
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
    note!("The stand-in replies: {message}");
    let body = json!({"choices": [{"message": message}]});
    Ok(write!(connection, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}")?)
}
