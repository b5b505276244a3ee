//! Prints a run's outcome.

use agent_loop::{Action, Limit, Run, Stop};
use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use crate::{Flags, say};

impl Flags {
    /// Prints the answer with `print`, or the whole run under `--json`.
    ///
    /// Fails if there is no answer, if an action of this turn went wrong, or if the run did not use
    /// up its `--replay` file.
    pub fn report(&self, run: &Run, print: impl FnOnce(&str)) -> Result<()> {
        self.report_with(run, Value::Null, print)
    }

    /// The same, with the fields of `extra` added to the JSON.
    pub fn report_with(&self, run: &Run, extra: Value, print: impl FnOnce(&str)) -> Result<()> {
        if run.answer().is_some() {
            self.finish()?;
        }
        if self.json {
            say!("{:#}", run_as_json(run, extra));
        }
        if let (Some(answer), false) = (run.answer(), self.json) {
            print(answer);
        }
        check_turn(run)
    }
}

/// Fails unless the latest turn has an answer, and each action that it ran took effect.
pub fn check_turn(run: &Run) -> Result<()> {
    check_actions(run.calls_this_turn().iter().filter_map(|called| called.action.as_ref()))?;
    answer(run).map(drop)
}

/// Fails if any of `actions` has failed or has an unknown outcome, whatever the model said.
pub fn check_actions<'a>(actions: impl IntoIterator<Item = &'a Action>) -> Result<()> {
    let wrong = actions.into_iter().filter(|action| action.state.went_wrong());
    let lines: Vec<String> = wrong.map(ToString::to_string).collect();
    ensure!(lines.is_empty(), "{}", lines.join("\n"));
    Ok(())
}

/// The run's answer, or why it has none and what to try.
pub fn answer(run: &Run) -> Result<&str> {
    let advice = match &run.stop {
        Stop::Answered(answer) => return Ok(answer),
        Stop::Spent(Limit::Steps) => "See why with --trace, or raise --max-steps.",
        Stop::Spent(Limit::ToolCalls) => "See why with --trace, or raise --max-tool-calls.",
        Stop::Spent(Limit::Tokens) => "See why with --trace, or raise --max-tokens.",
        Stop::Spent(Limit::Cost) => "See why with --trace, or raise --max-cost.",
        Stop::Spent(Limit::Time) => "See why with --trace, or raise --max-seconds.",
        Stop::CutOff => "Raise --max-reply-tokens.",
        Stop::ContextFull => {
            "Say less, or use a model with a larger window. For Ollama, start its server with \
            OLLAMA_CONTEXT_LENGTH=16384."
        }
        Stop::AwaitingApproval => "Approve or refuse it first.",
        _ => "Reword the question, or try another --model.",
    };
    bail!("no answer: {}. {advice}", run.stop.to_string().trim_end_matches('.'))
}

/// What `--json` prints of a run, with the fields of `extra`.
pub fn run_as_json(run: &Run, extra: Value) -> Value {
    let calls = run.tool_calls.iter().map(|called| {
        let arguments = &called.call.arguments;
        json!({
            "name": called.call.name,
            "arguments": serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments)),
            "result": called.text(),
            "is_error": called.result.is_err(),
        })
    });
    let mut outcome = json!({
        "answer": run.answer(),
        "stop": run.stop.code(),
        "tool_calls": calls.collect::<Value>(),
        "usage": run.spent.usage,
    });
    for (name, value) in extra.as_object().into_iter().flatten() {
        outcome[name] = value.clone();
    }
    outcome
}
