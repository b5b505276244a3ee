//! Exercise 11: name the cause of a failed run, first in code and then from a trace.
//!
//! `cause` is given a run that failed its case. The first of these that holds is the cause:
//!
//! 1. `Tool`: one of the case's `calls` was never made without an error.
//! 2. `Retrieval`: one of the case's `pages` is not the title of any passage that was `read`.
//! 3. `Instructions`: the case has `facts`, and one answer `mentions` them all. It may be the last
//!    answer, or the one that was sent back. The model knew, and broke another rule.
//! 4. `Model`: anything else. It had what it needed.
//!
//! Then read two real runs, with `cargo xtask run 11 -- CASE --agent search --trace`. The cases are
//! in `fixtures/cases.json`.
//!
//! 5. `found_in_trace` is given `"collscan"` or `"notifications"`. Write down what you saw in that
//!    trace: the cause, the title of the page that holds the answer, and whether the model read it.
//!
//! What you need:
//!
//! ```text
//! case.calls, case.pages, case.facts   Vec<String>
//! checked.run.tool_calls               each has .call.name, and .result, which is a Result
//! checked.findings                     Option<Findings>: its .answer is the last, even if it failed
//! checked.sent_back                    Option<(String, Vec<Problem>)>: the first answer
//! passage.title, passage.body          String
//! mentions(text, fact)                 bool: as whole words, so "100" does not mention "10"
//! ```
//!
//! Check your work with `cargo xtask check 11`. If you are stuck, `cargo xtask hint 11`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_citations::{Checked, mentions};
use agent_eval::Case;
use agent_tools::Passage;

#[derive(Debug, PartialEq)]
enum Cause {
    Tool,
    Retrieval,
    Instructions,
    Model,
}

fn cause(case: &Case, checked: &Checked, read: &[Passage]) -> Cause {
    todo!("follow the run from its first call to its answer")
}

fn found_in_trace(case: &str) -> (Cause, &'static str, bool) {
    todo!("read the trace of each case")
}

mod checks;
