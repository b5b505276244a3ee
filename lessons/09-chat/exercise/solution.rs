//! One solution to lesson 9's exercise.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use agent_loop::{Agent, Message, Model};
use agent_tools::tool;

const INSTRUCTIONS: &str = "Help the user, and remember what matters.";

/// A fact for each topic.
type Facts = Arc<Mutex<BTreeMap<String, String>>>;

fn last_turns(messages: &[Message], turns: usize) -> Vec<Message> {
    let starts = (1..messages.len()).filter(|&index| matches!(messages[index], Message::User(_)));
    let start = starts.rev().nth(turns - 1).unwrap_or(1);
    [&messages[..1], &messages[start..]].concat()
}

/// Save a fact about the user. It replaces any fact on the same topic.
#[tool]
fn remember(
    #[state] facts: &Facts,
    /// What the fact is about.
    topic: String,
    /// The fact.
    fact: String,
) -> String {
    facts.lock().unwrap().insert(topic, fact);
    "Saved.".into()
}

fn assistant(model: Model, turns: usize) -> Agent {
    let facts = Facts::default();
    Agent::new(model, INSTRUCTIONS, [remember(facts.clone())]).with_view(move |run| {
        let mut messages = last_turns(&run.messages, turns);
        if let Message::System(instructions) = &mut messages[0] {
            for (topic, fact) in facts.lock().unwrap().iter() {
                *instructions += &format!("\n{topic}: {fact}");
            }
        }
        messages
    })
}

mod checks;
