//! A plausible wrong answer, which the checks must catch:
//! it takes the latest run of the tests, even if the code has been edited since.

use agent_loop::{Called, Error, Flow, Hook, Turn, async_trait};
use serde_json::Value;

struct Tested;

#[async_trait]
impl Hook for Tested {
    async fn before_answer(&self, turn: &mut Turn<'_>, _: &mut String) -> Result<Flow, Error> {
        let calls = &turn.run().tool_calls;
        if !calls.iter().any(is_edit) {
            return Ok(Flow::Pass);
        }
        let tests = calls.iter().rfind(|called| is_tests(called));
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
