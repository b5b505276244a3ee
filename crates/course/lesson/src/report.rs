//! Prints a run's outcome.

use agent_http::Http;
use agent_loop::{Limit, Run, Stop};
use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::{ModelFlags, say};

impl ModelFlags {
    /// Prints the answer with `print`, or the whole run under `--json`.
    ///
    /// Fails if there is no answer, or if the run did not use up its script.
    pub fn report(&self, http: &Http, run: &Run, print: impl FnOnce(&str)) -> Result<()> {
        self.report_with(http, run, Value::Null, print)
    }

    /// The same, with the fields of `extra` added to the JSON.
    pub fn report_with(
        &self,
        http: &Http,
        run: &Run,
        extra: Value,
        print: impl FnOnce(&str),
    ) -> Result<()> {
        if run.answer().is_some() {
            http.finish()?;
        }
        if self.json {
            say!("{:#}", to_json(run, extra));
        }
        let answer = answer(run)?;
        if !self.json {
            print(answer);
        }
        Ok(())
    }
}

/// The run's answer, or why it has none and what to try.
pub fn answer(run: &Run) -> Result<&str> {
    let advice = match &run.stop {
        Stop::Answered(answer) => return Ok(answer),
        Stop::Spent(Limit::Steps) => "See why with --trace, or raise --max-steps.",
        Stop::Spent(Limit::ToolCalls) => "See why with --trace, or raise --max-tool-calls.",
        Stop::Spent(Limit::Tokens) => "See why with --trace, or raise --max-tokens.",
        Stop::Spent(Limit::Time) => "See why with --trace, or raise --max-seconds.",
        Stop::CutOff => "Raise --max-reply-tokens.",
        Stop::AwaitingApproval => "Approve or refuse it first.",
        _ => "Put the question another way, or try another --model.",
    };
    bail!("no answer: {}. {advice}", run.stop)
}

fn to_json(run: &Run, extra: Value) -> Value {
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
