//! Exercise 6: write a case and a grader, and measure a change to lesson 4's agent.
//!
//! Its tool `search_notes` has this note: "Tubeless tyres grew 40% in sales this year, led by
//! gravel riders." Its user asks: "How much did sales of tubeless tyres grow?"
//!
//! 1. `my_cases` returns the JSON of one case, with that question. The standard graders pass any run
//!    that searches the notes and gives the figure in digits, however the rest is worded.
//! 2. They fail a run that gives another figure, or that does not search. A case's `facts` can
//!    only look for words, so "not 40%" will pass.
//! 3. `no_wasted_calls` fails a run that repeats a call that had succeeded, even if the repeat
//!    fails. Its reason names the tool: the check only looks for that word.
//! 4. Two calls are the same if they have the same tool and the same JSON, whatever its spacing or
//!    the order of its fields. Repeating a call that has only ever failed is allowed.
//! 5. `measure` runs each case three times, under the standard graders and `no_wasted_calls`.
//! 6. `helped` measures two agents. It is true only if the second is better by more than luck.
//!
//! What you need:
//!
//! ```text
//! {"version": 1, "cases": [{"id": "…", "question": "…", "calls": ["a tool"], "facts": ["words"]}]}
//!
//! Case     { id: String, question: String, .. }
//! Run      { tool_calls: Vec<Called>, .. }          from agent.run(question).await?
//! Called   { call: ToolCall, result: Result<String, ToolError>, .. }
//! ToolCall { name: String, arguments: String, .. }  the arguments are JSON text
//! Grade    = Result<(), String>
//!
//! Graders::standard().with("name", grader)          graders.grade(case, &run) -> Graded
//! Report::default()                                 report.add(case, graded)
//! compare(&before, &after).conclusion()             Conclusion::{Better, Worse, Unclear}
//! ```
//!
//! Check your work with `cargo xtask check 6`. If you are stuck, `cargo xtask hint 6`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_eval::{Case, Conclusion, Grade, Graders, Report, compare};
use agent_loop::{Agent, Called, Error, Run};
use serde_json::Value;

fn my_cases() -> &'static str {
    todo!("write the JSON")
}

fn no_wasted_calls(_: &Case, run: &Run) -> Grade {
    todo!("compare each of run.tool_calls with those before it")
}

async fn measure(agent: &Agent, cases: &[Case]) -> Result<Report, Error> {
    todo!("run, grade, and add to a report")
}

async fn helped(before: &Agent, after: &Agent, cases: &[Case]) -> Result<bool, Error> {
    todo!("measure both, and compare")
}

mod checks;
