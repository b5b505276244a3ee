//! Exercise 13: write `Tested`, a hook that accepts no answer until the edits have been tested.
//!
//! `turn.run().tool_calls` has every call so far, oldest first. Of each you need:
//!
//! ```text
//! called.call.name        "edit_file" and "write_file" are edits, and "run_command" is a command
//! called.call.arguments   JSON text, such as {"command": "cargo test"}
//! called.result           an Err if the call was refused or could not be made
//! called.data             for a command that ran, Some({"exit_code": 0}), with null if it was killed
//! ```
//!
//! 1. If no edit was made, the answer passes. An edit that was refused was not made.
//! 2. After an edit, the answer is sent back until `cargo test` has exited with 0. The reason names
//!    that command.
//! 3. Only that exact command counts. `cargo test || true` exits with 0 too.
//! 4. Only the latest run of the tests counts, and only if no edit came after it.
//! 5. After two answers have been sent back, a third untested one ends the turn, with `Flow::End`.
//!
//! Check your work with `cargo xtask check 13`. If you are stuck, `cargo xtask hint 13`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_loop::{Called, Error, Flow, Hook, Turn, async_trait};
use serde_json::Value;

struct Tested;

#[async_trait]
impl Hook for Tested {
    async fn before_answer(&self, turn: &mut Turn<'_>, _: &mut String) -> Result<Flow, Error> {
        todo!("return Flow::Pass, Flow::SendBack(reason) or Flow::End(reason)")
    }
}

mod checks;
