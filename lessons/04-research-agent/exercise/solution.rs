//! One solution to lesson 4's exercise.

use agent_loop::{Agent, Model};
use agent_tools::{Notes, nearest, search_notes, tool};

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
