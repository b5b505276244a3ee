//! Exercise 5: close a gap. The lesson's checks let one real citation cover a whole answer.
//!
//! 1. `uncited` returns each line of an answer that has no `[Title]` in it, trimmed. A blank line
//!    claims nothing, and brackets that are blank, unclosed or the wrong way round cite nothing.
//! 2. An answer that is only `The documents do not say.` needs no citation.
//! 3. `ask_strictly` returns an answer that has no uncited line, with no further request.
//! 4. Otherwise it tells the model which lines those are, in the same conversation. It copies them
//!    and no others: the check only looks for their words, and cannot tell if the rest is helpful.
//! 5. It does so once. If the second answer fails too, or there is no answer, it returns `None`.
//! 6. If the model's service fails, it returns that error.
//!
//! What you need:
//!
//! ```text
//! agent.run(question).await?          -> Run
//! agent.follow_up(run, text).await?   -> Run, the same conversation carried on
//! run.answer()                        -> Option<&str>
//! ```
//!
//! Check your work with `cargo xtask check 5`. If you are stuck, `cargo xtask hint 5`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_loop::{Agent, Error};

fn uncited(answer: &str) -> Vec<&str> {
    todo!("keep the lines that cite nothing")
}

async fn ask_strictly(agent: &Agent, question: &str) -> Result<Option<String>, Error> {
    todo!("agent.run, then perhaps agent.follow_up")
}

mod checks;
