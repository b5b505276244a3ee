//! Exercise 4: write the agent loop, and then give an agent a second tool.
//!
//! **Part 1: `run_loop`, over plain JSON.** `ask_model(&messages)` returns the model's next
//! message. You add the results, and may put a system message of your own first:
//!
//! ```text
//! an answer  {"role": "assistant", "content": "Push gravel bikes."}
//! calls      {"role": "assistant", "content": null, "tool_calls": [{"id": "a1", "type": "function",
//!                "function": {"name": "search_notes", "arguments": "{\"topic\": \"helmets\"}"}}]}
//! a result   {"role": "tool", "tool_call_id": "a1", "content": "Helmet sales are level."}
//!
//! tool.name() -> &str
//! tool.call(arguments: &str).await -> Result<String, ToolError>    // the error is `Display`
//! ```
//!
//! 1. A reply with no calls is the answer: return its `content`. Its `tool_calls` may be missing
//!    or empty.
//! 2. A reply with calls is not the answer, even if it has text. Add it to the messages as it is,
//!    then the result of its call, and ask again.
//! 3. Several calls in one reply get one result each, in order.
//! 4. A mistake goes back to the model, as a result that starts with `Error:`. For an unknown tool
//!    it names the tool that exists. For a failed call it holds the tool's error.
//! 5. If the model has been asked `max_steps` times and has not answered, return `None`.
//!
//! **Part 2: an analyst on the course's own loop**, who compares notes and admits what they do not
//! say. `notes.csv` in this folder has two that disagree. The checks use other notes too.
//!
//! 6. `compare_notes(a, b)` returns two lines, each as `topic: note`.
//! 7. A topic with no note gets `topic: Nothing found.`, and on the same line the most similar
//!    topics, as `nearest` lists them. The other topic still gets its line.
//! 8. The agent has `compare_notes` as well as `search_notes`.
//! 9. `INSTRUCTIONS` tells the model to say so when notes disagree, and what to reply when they
//!    hold no answer. The check can only look for words: "disagree", and "The notes do not say".
//!
//! ```text
//! notes.find(topic: &str) -> Option<String>
//! notes.topics() -> impl Iterator<Item = &str>
//! nearest(wanted: &str, choices: impl IntoIterator<Item = &str>) -> String
//! ```
//!
//! Check your work with `cargo xtask check 4`. If you are stuck, `cargo xtask hint 4`.

// The starter leaves some things unused until you fill it in.
#![allow(unused, clippy::useless_vec)]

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
    todo!("call ask_model(&messages), and look at its reply")
}

const INSTRUCTIONS: &str = "You are a research analyst. Search the notes before you answer, \
    base every claim on them, and answer in three sentences at most.";

/// Read the notes on two topics side by side, to see whether they agree.
#[tool]
fn compare_notes(
    #[state] notes: &Notes,
    /// The first topic.
    a: String,
    /// The second topic.
    b: String,
) -> String {
    todo!("look up both topics with notes.find")
}

fn analyst(model: Model, notes: Notes) -> Agent {
    Agent::new(model, INSTRUCTIONS, [search_notes(notes)])
}

mod checks;
