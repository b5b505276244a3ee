//! Exercise 10: a plan in stages. The lesson's team cannot answer "Which is our best product, and
//! who supplies it?", because the second part needs the first one's answer.
//!
//! Write `carry_out`, which is given a plan and returns what the lead will read. The plan is a list
//! of stages, which run one after another. Each stage is a list of parts, and a part is a question.
//!
//! 1. Each part is one task for `researcher`. The result holds each part and then its answer, in the
//!    plan's order, whichever finished first.
//! 2. The parts of one stage are worked on at once.
//! 3. A task holds its own part, and the answers from all the earlier stages. It holds no other part
//!    of its own stage or a later one.
//! 4. The researchers spend from the lead's budget.
//! 5. If a part has no answer, no later stage starts. The result still holds every answer of that
//!    stage and those before it, and the failed part with its error. It may be an `Ok` or an `Err`.
//! 6. A plan with no parts, or with more than `MAX_PARTS` in all, is an `Err`, and no one starts.
//!
//! What you need:
//!
//! ```text
//! researcher.run_with(json!({"task": text}), context).await   -> Result<String, ToolError>
//! join_all(futures).await                                     -> a Vec of their outputs, in order
//! ```
//!
//! Check your work with `cargo xtask check 10`. If you are stuck, `cargo xtask hint 10`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_tools::{Context, Tool};
use futures::future::join_all;
use serde_json::json;

const MAX_PARTS: usize = 6;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Plan {
    /// The stages in order, each a list of questions. A later stage is told the earlier answers.
    stages: Vec<Vec<String>>,
}

async fn carry_out(plan: Plan, researcher: Tool, context: Context) -> Result<String, String> {
    todo!("check the plan, and then work through it a stage at a time")
}

mod checks;
