//! Exercise 6: one more grader, and one more measure of retrieval.
//!
//! 1. `no_wasted_calls` fails a run that makes the same call twice, and its reason names the tool.
//! 2. Another tool, or other arguments, make another call.
//! 3. Arguments are the same if their JSON values are, whatever the spacing or the order.
//! 4. Trying again after a call that failed is no waste.
//! 5. `reciprocal_rank` is 1 if the first page is relevant, 1/2 if the first relevant page is the
//!    second, and so on. With no relevant page in the ranking it is 0.
//!
//! Check your work with `cargo xtask check 6`. If you are stuck, `cargo xtask hint 6`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_loop::{Called, Run};
use serde_json::Value;

fn no_wasted_calls(run: &Run) -> Result<(), String> {
    todo!("compare each of run.tool_calls with those before it")
}

fn reciprocal_rank(ranking: &[&str], relevant: &[&str]) -> f64 {
    todo!("find the first relevant page")
}

mod checks;
