//! One solution to lesson 4's exercise.

use agent_loop::{Agent, Model};
use agent_tools::{Notes, Tool, nearest, search_notes, tool};
use serde_json::{Value, json};

/// Asks the model and runs its calls, until it answers or has been asked `max_steps` times.
async fn run_loop(
    ask_model: impl Fn(&[Value]) -> Value,
    tool: &Tool,
    question: &str,
    max_steps: usize,
) -> Option<String> {
    let mut messages = vec![json!({"role": "user", "content": question})];
    for _ in 0..max_steps {
        let reply = ask_model(&messages);
        let calls = reply["tool_calls"].as_array().cloned().unwrap_or_default();
        if calls.is_empty() {
            return reply["content"].as_str().map(str::to_owned);
        }
        messages.push(reply);
        for call in calls {
            let content = run_call(tool, &call["function"]).await;
            messages.push(json!({"role": "tool", "tool_call_id": call["id"], "content": content}));
        }
    }
    None
}

async fn run_call(tool: &Tool, function: &Value) -> String {
    if function["name"] != tool.name() {
        return format!("Error: there is no such tool. The only one is {}.", tool.name());
    }
    let arguments = function["arguments"].as_str().unwrap_or_default();
    tool.call(arguments).await.unwrap_or_else(|error| format!("Error: {error}"))
}

const INSTRUCTIONS: &str = "You are a research analyst. Search the notes before you answer, \
    base every claim on them, and answer in three sentences at most. \
    If two notes disagree, say so and give both. \
    If the notes hold no answer, reply exactly: The notes do not say.";

/// Read the notes on two topics side by side, to see whether they agree.
#[tool]
fn compare_notes(
    #[state] notes: &Notes,
    /// The first topic.
    a: String,
    /// The second topic.
    b: String,
) -> String {
    let side = |topic: &str| match notes.find(topic) {
        Some(note) => format!("{topic}: {note}"),
        None => format!("{topic}: Nothing found. Try {}.", nearest(topic, notes.topics())),
    };
    format!("{}\n{}", side(&a), side(&b))
}

fn analyst(model: Model, notes: Notes) -> Agent {
    Agent::new(model, INSTRUCTIONS, [search_notes(notes.clone()), compare_notes(notes)])
}

mod checks;
