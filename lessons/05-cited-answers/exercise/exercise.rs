//! Exercise 5: write a small check of your own, as a hook. Each line of an answer is one claim.
//!
//! 1. `pages_for` returns the text of each passage that a tool returned in this run, and whose
//!    `[Title]` is in the line.
//! 2. A line with no such passage fails, and costs no request. Skip a blank line.
//! 3. For each other line, ask the model whether its passages support it, yes or no. Send it that
//!    question, the line and those passages, and nothing else of the conversation.
//! 4. The line passes only if the reply starts with "yes", in any letter case.
//! 5. If all lines pass, so does the answer. If not, send it back, with a reason that quotes the
//!    lines that failed and no others.
//! 6. Do that once. If the second answer fails too, end the turn.
//!
//! What you need:
//!
//! ```text
//! run.calls()                               each has .passages, with .title and .body
//! turn.run(), turn.sent_back()              the run, and how many answers were sent back
//! turn.ask(&[Message::User(text)]).await?   -> Reply, with .text
//! Flow::Pass, Flow::SendBack(reason), Flow::End(reason)
//! ```
//!
//! Check your work with `cargo xtask check 5`. If you are stuck, `cargo xtask hint 5`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_loop::{Error, Flow, Hook, Message, Run, Turn, async_trait};

fn pages_for(line: &str, run: &Run) -> Vec<String> {
    todo!("keep the passages that the line cites")
}

struct LineByLine;

#[async_trait]
impl Hook for LineByLine {
    async fn before_answer(&self, turn: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
        todo!("judge each line, and then decide")
    }
}

mod checks;
