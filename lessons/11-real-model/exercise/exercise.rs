//! Exercise 11: name the cause of a failed run, and then change one thing.
//!
//! `cause` is given a run that failed its case. The first of these that holds is the cause:
//!
//! 1. `Tool`: one of the case's `calls` was never made without an error.
//! 2. `Retrieval`: one of the case's `pages` is not the title of any passage that was `read`.
//! 3. `Instructions`: the case has `facts`, and one answer `mentions` them all. It may be the last
//!    answer, or the one that was sent back. The model knew, and failed on what else we asked of it.
//! 4. `Model`: anything else. It had what it needed.
//!
//! Then mend the first of them:
//!
//! 5. `mend` is given an agent whose model takes the wrong tool, whatever it is told in words. Make
//!    it call `tool` first. It must still be able to answer, and its instructions stay as they are.
//!
//! What you need:
//!
//! ```text
//! case.calls, case.pages, case.facts   Vec<String>
//! checked.run.tool_calls               each has .call.name, and .result, which is a Result
//! checked.run.answer()                 Option<&str>
//! checked.sent_back                    Option<(String, Vec<Problem>)>: the first answer
//! passage.title, passage.body          String
//! mentions(text, fact)                 bool: as whole words, so "100" does not mention "10"
//! agent.with_tool_choice(choice)       ToolChoice::Auto, None, Required or Tool(String)
//! ```
//!
//! Check your work with `cargo xtask check 11`. If you are stuck, `cargo xtask hint 11`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_citations::{Checked, mentions};
use agent_eval::Case;
use agent_loop::{Agent, ToolChoice};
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

fn mend(agent: Agent, tool: &str) -> Agent {
    todo!("take the choice away")
}

mod checks;
