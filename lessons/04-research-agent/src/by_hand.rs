//! A whole agent on reqwest and serde_json alone.

use serde_json::{Value, json};

type Error = Box<dyn std::error::Error + Send + Sync>;

/// The tool: an ordinary function.
fn search_notes(arguments: &Value) -> &'static str {
    match arguments["topic"].as_str() {
        Some("gravel bikes") => "Gravel bikes are now the fastest-growing category in Europe.",
        Some("chain wax") => "Chain wax lasts longer than oil, but takes more time to apply.",
        _ => "Error: the topics are \"gravel bikes\" and \"chain wax\".",
    }
}

pub async fn ask(base_url: &str, model: &str, question: &str) -> Result<String, Error> {
    // What the model is told about the tool.
    let tools = json!([{"type": "function", "function": {
        "name": "search_notes",
        "description": "Read the market note on one topic: gravel bikes, or chain wax.",
        "parameters": {"type": "object", "properties": {"topic": {"type": "string"}}},
    }}]);
    let mut messages = vec![
        json!({"role": "system", "content": "Search the notes, and answer from them."}),
        json!({"role": "user", "content": question}),
    ];
    let (client, url) = (reqwest::Client::new(), format!("{base_url}/chat/completions"));
    let key = std::env::var("MODEL_API_KEY").unwrap_or("none".into());

    for _step in 0..8 {
        // Send the whole conversation, and add the model's reply to it.
        let body = json!({"model": model, "messages": messages, "tools": tools});
        let response = client.post(&url).bearer_auth(&key).json(&body).send().await?;
        let response: Value = response.error_for_status()?.json().await?;
        let reply = &response["choices"][0]["message"];
        messages.push(reply.clone());

        // A reply that asks for no tool is the answer.
        let calls = reply["tool_calls"].as_array().cloned().unwrap_or_default();
        if calls.is_empty() {
            return Ok(reply["content"].as_str().ok_or("the reply has no text")?.into());
        }

        // Otherwise run each call, and add its result.
        for call in calls {
            let arguments = call["function"]["arguments"].as_str().unwrap_or_default();
            let result = search_notes(&arguments.parse().unwrap_or_default());
            messages.push(json!({"role": "tool", "tool_call_id": call["id"], "content": result}));
        }
    }
    Err("the model has not answered after 8 steps".into())
}
