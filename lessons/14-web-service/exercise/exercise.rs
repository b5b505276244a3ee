//! Exercise 14: write `receive`, which makes it safe for a client to send a message again.
//!
//! If a connection breaks before the response, the client cannot know whether its message was
//! saved. So it sends the message again, perhaps to another process. To tell that from a new
//! message, each one comes with its `position`: 1 for the customer's first, 2 for the next.
//!
//! 1. A message at the next position is a new turn. Return its answer.
//! 2. The latest message, sent again, gets the same answer. The model is not asked again.
//! 3. The same words at the next position are a new message.
//! 4. If the latest message is sent again and its turn was cut short, finish that turn. The
//!    conversation must hold the message once.
//! 5. Any other position, or other words at the latest position, is a `Conflict` and changes nothing.
//! 6. So is a new message, for as long as the one before it has no answer.
//!
//! What you need:
//!
//! ```text
//! count_messages(&run)                how many messages the customer has sent
//! run.question()                      the latest of them
//! run.answer()                        its answer, or None if it has none yet
//! agent.say(&mut run, text).await?    a new turn
//! agent.resume(&mut run).await?       goes on with the latest turn, if it has not ended
//! ```
//!
//! Check your work with `cargo xtask check 14`. If you are stuck, `cargo xtask hint 14`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_loop::{Agent, Runs};
use anyhow::{Context, Result};
use checks::{Response, count_messages};

/// Returns `Response::Answer(text)` or `Response::Conflict`.
async fn receive(agent: &Agent, runs: &Runs, position: usize, text: &str) -> Result<Response> {
    let mut run = runs.open(agent, "conversation").await?;
    todo!("start a turn, finish the latest one, or refuse")
}

mod checks;
