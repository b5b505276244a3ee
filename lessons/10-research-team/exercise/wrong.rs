//! A plausible wrong answer, which the checks must catch:
//! it drops the context, so each researcher has a budget of its own.

use agent_tools::{Context, Tool};
use futures::future::join_all;
use serde_json::json;

const MAX_PARTS: usize = 6;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Plan {
    /// The stages in order, each a list of questions. A later stage is told the earlier answers.
    stages: Vec<Vec<String>>,
}

async fn carry_out(plan: Plan, researcher: Tool, _: Context) -> Result<String, String> {
    if !(1..=MAX_PARTS).contains(&plan.stages.concat().len()) {
        return Err(format!("a plan has 1 to {MAX_PARTS} parts in all. Plan again."));
    }
    let mut findings = String::new();
    for stage in plan.stages {
        let work = stage.iter().map(|part| {
            researcher
                .run_with(json!({"task": format!("{findings}Part: {part}")}), Default::default())
        });
        let answers = join_all(work).await;
        let has_failed = answers.iter().any(Result::is_err);
        for (part, answer) in stage.iter().zip(answers) {
            let answer = answer.unwrap_or_else(|error| format!("Error: {error}"));
            findings += &format!("Part: {part}\n{answer}\n\n");
        }
        if has_failed {
            break;
        }
    }
    Ok(findings)
}

mod checks;
