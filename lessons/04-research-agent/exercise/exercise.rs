//! Exercise 4: an analyst who compares notes, and admits what they do not say.
//!
//! The checks use `notes.csv` in this folder, where two notes disagree.
//!
//! 1. `compare_notes(a, b)` returns two lines, each as `topic: note`.
//! 2. A topic with no note gets `topic: Nothing found.`, followed by the nearest topics.
//!    The other line is still there.
//! 3. The agent has `compare_notes` as well as `search_notes`.
//! 4. The instructions tell the model to say so when notes disagree. Use that word.
//! 5. They give the model these exact words for when there is no answer: The notes do not say.
//!
//! Check your work with `cargo xtask check 4`. If you are stuck, `cargo xtask hint 4`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_loop::{Agent, Model};
use agent_tools::{Notes, nearest, search_notes, tool};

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
