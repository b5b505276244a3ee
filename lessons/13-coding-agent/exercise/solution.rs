//! One solution to lesson 13's exercise.

use agent_loop::{Called, Error, Flow, Hook, Turn, async_trait};
use serde_json::Value;

struct Tested;

#[async_trait]
impl Hook for Tested {
    async fn before_answer(&self, turn: &mut Turn<'_>, _: &mut String) -> Result<Flow, Error> {
        let calls = &turn.run().tool_calls;
        let Some(last_edit) = calls.iter().rposition(is_edit) else { return Ok(Flow::Pass) };
        let tests = calls[last_edit..].iter().rfind(|called| is_tests(called));
        let data = tests.and_then(|called| called.data.as_ref());
        Ok(match (data.is_some_and(|data| data["exit_code"] == 0), turn.sent_back()) {
            (true, _) => Flow::Pass,
            (false, 0 | 1) => Flow::SendBack("Make `cargo test` pass before you answer.".into()),
            (false, _) => Flow::End("the edits have not passed the tests".into()),
        })
    }
}

fn is_edit(called: &Called) -> bool {
    matches!(&*called.call.name, "edit_file" | "write_file") && called.result.is_ok()
}

fn is_tests(called: &Called) -> bool {
    let arguments: Value = serde_json::from_str(&called.call.arguments).unwrap_or_default();
    called.call.name == "run_command" && arguments["command"] == "cargo test"
}

mod checks;
