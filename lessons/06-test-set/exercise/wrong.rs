//! A plausible wrong answer, which the checks must catch:
//! it takes any higher score for an improvement.

use agent_eval::{Case, Grade, Graders, Report};
use agent_loop::{Agent, Called, Error, Run};
use serde_json::Value;

fn my_cases() -> &'static str {
    r#"{"version": 1, "cases": [
        {"id": "tubeless", "question": "How much did sales of tubeless tyres grow?",
         "calls": ["search_notes"], "facts": ["40"]}
    ]}"#
}

fn no_wasted_calls(_: &Case, run: &Run) -> Grade {
    for (index, called) in run.tool_calls.iter().enumerate() {
        let had_answered = |earlier: &Called| earlier.result.is_ok() && is_same(earlier, called);
        if run.tool_calls[..index].iter().any(had_answered) {
            return Err(format!("{} was asked the same thing twice", called.call.name));
        }
    }
    Ok(())
}

fn is_same(a: &Called, b: &Called) -> bool {
    let arguments = |called: &Called| serde_json::from_str::<Value>(&called.call.arguments).ok();
    a.call.name == b.call.name && arguments(a) == arguments(b)
}

async fn measure(agent: &Agent, cases: &[Case]) -> Result<Report, Error> {
    let graders = Graders::standard().with("waste", no_wasted_calls);
    let mut report = Report::default();
    for case in cases {
        for _ in 0..3 {
            let run = agent.run(&case.question).await?;
            report.add(case, graders.grade(case, &run));
        }
    }
    Ok(report)
}

async fn helped(before: &Agent, after: &Agent, cases: &[Case]) -> Result<bool, Error> {
    let (before, after) = (measure(before, cases).await?, measure(after, cases).await?);
    Ok(after.passed() > before.passed())
}

mod checks;
