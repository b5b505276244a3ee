//! One solution to lesson 6's exercise.

use agent_loop::{Called, Run};
use serde_json::Value;

fn no_wasted_calls(run: &Run) -> Result<(), String> {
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

fn reciprocal_rank(ranking: &[&str], relevant: &[&str]) -> f64 {
    let first = ranking.iter().position(|page| relevant.contains(page));
    first.map_or(0.0, |index| 1.0 / (index + 1) as f64)
}

mod checks;
