//! A plausible wrong answer, which the checks must catch:
//! it compares the arguments as text, so a change of order hides a repeat.

use agent_loop::{Called, Run};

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
    let arguments = |called: &Called| called.call.arguments.clone();
    a.call.name == b.call.name && arguments(a) == arguments(b)
}

fn reciprocal_rank(ranking: &[&str], relevant: &[&str]) -> f64 {
    let first = ranking.iter().position(|page| relevant.contains(page));
    first.map_or(0.0, |index| 1.0 / (index + 1) as f64)
}

mod checks;
