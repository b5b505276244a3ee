//! Exercise 9: write a view of your own, and a memory that outlasts it.
//!
//! A turn is a `User` message and all that follows it, up to the next one. `turns` is at least 1.
//!
//! 1. `last_turns` returns the system prompt, which is the first message, and then the last `turns`
//!    turns, whole and unchanged. If there are fewer, it returns everything.
//! 2. The agent from `assistant` sends its model only those turns. Its run keeps every message.
//! 3. It has a tool `remember`, with the arguments `topic` and `fact`, that needs no approval. From
//!    the next step on, the model is sent the topic and the fact as well as `INSTRUCTIONS`. Add them
//!    to the system prompt, or put them in a second `Message::System` straight after it.
//! 4. A new fact replaces the old one on its topic, and leaves the others.
//! 5. The memory outlasts a conversation: a new run of the same agent is sent it too. But two calls
//!    of `assistant` share nothing, since each may serve another person.
//!
//! What you need:
//!
//! ```text
//! Message::System(text)   Message::User(text)   Message::Assistant(text, calls)   Message::Tool(id, result)
//! Agent::new(model, INSTRUCTIONS, [tool]).with_view(move |run| …)   the closure returns a Vec<Message>
//! run.messages                                                      Vec<Message>
//! remember(facts)                                                   -> Tool, which keeps `facts`
//! ```
//!
//! Check your work with `cargo xtask check 9`. If you are stuck, `cargo xtask hint 9`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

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
    todo!("find the message at which the oldest turn to keep starts")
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
    todo!("keep the fact, and tell the model so")
}

fn assistant(model: Model, turns: usize) -> Agent {
    todo!("an agent whose tool and view share their facts")
}

mod checks;
