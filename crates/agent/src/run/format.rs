//! Brings the JSON of a run that an earlier release saved up to today's format.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Message, Spent, ToolCall, Verdict};

pub(crate) const VERSION: u64 = 3;

pub(super) fn upgrade(json: Value) -> Result<Value, String> {
    match json["version"].as_u64() {
        Some(VERSION) => Ok(json),
        Some(2) => from_2(json).ok_or("its messages or calls are damaged".into()),
        Some(1) => upgrade(Run1::deserialize(json).map_err(|error| error.to_string())?.upgrade()),
        Some(other) => Err(format!("this release cannot read a run of format version {other}")),
        None => Err("it has no format version".into()),
    }
}

/// Format 2 kept a call's state in three fields, and the program's notes as the user's messages.
fn from_2(mut run: Value) -> Option<Value> {
    for called in run["tool_calls"].as_array_mut()? {
        let (stage, action) = (called.get("stage")?.as_str()?, &called["action"]);
        let (note, earlier) = (&action["note"], called["earlier"].as_str());
        let attempt = earlier
            .map_or("first", |it| if it == "unknown" { "in_doubt" } else { "after_failure" });
        let phase = action["state"].as_str().map(|state| match (state, stage) {
            ("unknown", "started") => json!({"started": attempt}),
            ("approved" | "done", _) => json!({state: attempt}),
            ("waiting" | "unknown", _) => json!({state: note}),
            _ => json!({state: note.as_str().unwrap_or_default()}),
        });
        called["state"] = match phase {
            Some(phase) => json!({"action": [action, phase]}),
            None => json!(if stage == "closed" { "closed" } else { "asked" }),
        };
    }
    let question = run["turn"]["first_message"].as_u64()?;
    for (message, at) in run["messages"].as_array_mut()?.iter_mut().zip(0..) {
        let is_correction = |text: &&str| {
            at > question
                || text.starts_with("Error: your tool call was not run:")
                || text.starts_with("Error: that was not taken as the answer.")
        };
        if let Some(text) = message["user"].as_str().filter(is_correction) {
            *message = json!({"note": ["correction", text]});
        } else if message["assistant"][0] == "(Stopped before answering.)" {
            *message = json!({"note": ["news", message["assistant"][0]]});
        }
    }
    run["version"] = VERSION.into();
    Some(run)
}

#[derive(Deserialize, Default)]
struct Run1 {
    id: String,
    stop: Value,
    messages: Vec<Message>,
    tool_calls: Vec<Called1>,
    spent: Spent,
    turn_start: TurnStart1,
}

#[derive(Deserialize, Default)]
struct TurnStart1 {
    message: usize,
    /// What earlier turns had spent.
    spent: Spent,
}

#[derive(Deserialize)]
struct Called1 {
    call: ToolCall,
    result: Value,
    elapsed: Value,
    /// The calls of a sub-agent, whose messages were not kept.
    #[serde(default)]
    inner: Vec<Called1>,
    open: Option<Open1>,
}

#[derive(Deserialize)]
struct Open1 {
    /// The arguments and the preview that an approver was shown.
    shown: Option<(String, Option<String>)>,
    verdict: Option<Verdict>,
}

impl Run1 {
    fn upgrade(self) -> Value {
        let (mut calls, mut sub_runs) = (Vec::new(), json!({}));
        for called in self.tool_calls {
            // Actions have stored keys of this form, so each call keeps the one that it had.
            let key = format!("{}/{}", self.id, called.call.id);
            calls.push(called.upgrade(&key));
            if !called.inner.is_empty() {
                let (id, stop) = (key.clone(), json!("unfinished"));
                let run = Self { id, stop, tool_calls: called.inner, ..Self::default() };
                sub_runs[key] = json!([[called.call.name, run.upgrade()]]);
            }
        }
        let this_turn = self.messages.iter().skip(self.turn_start.message);
        let results = this_turn.filter(|message| matches!(message, Message::Tool(..))).count();
        let instructions = match self.messages.first() {
            Some(Message::System(text)) => text,
            _ => "",
        };
        json!({
            "version": 2,
            "id": self.id,
            "revision": "",
            "stop": self.stop,
            "messages": self.messages,
            "tool_calls": calls,
            "spent": self.spent,
            "instructions": instructions,
            "turn": {
                "first_message": self.turn_start.message,
                "first_call": calls.len().saturating_sub(results),
                "spent": difference(self.spent, self.turn_start.spent),
            },
            "sub_runs": sub_runs,
        })
    }
}

impl Called1 {
    /// Format 1 did not say which calls were actions, except by how they waited or ended.
    fn upgrade(&self, key: &str) -> Value {
        let (mut result, open) = (self.result.clone(), self.open.as_ref());
        let shown = open.and_then(|open| open.shown.as_ref());
        let state = match open.and_then(|open| open.verdict.as_ref()) {
            Some(Verdict::Approve) => Some("approved"),
            Some(Verdict::Refuse(reason)) => {
                result = json!({"Err": {"not_approved": reason}});
                Some("refused")
            }
            _ if shown.is_some() => Some("waiting"),
            _ if result["Err"]["not_approved"].is_string() => Some("refused"),
            _ => (result["Err"] == "outcome_unknown").then_some("unknown"),
        };
        let arguments = shown.map_or(&self.call.arguments, |(arguments, _)| arguments);
        let action = state.map(|state| {
            json!({
                "id": self.call.id,
                "tool": self.call.name,
                "arguments": arguments.parse::<Value>().unwrap_or_default(),
                "preview": shown.map(|(_, preview)| preview),
                "state": state,
                "note": result["Err"]["not_approved"],
            })
        });
        json!({
            "call": self.call,
            "result": result,
            "elapsed": self.elapsed,
            "action": action,
            "key": key,
            "stage": if open.is_some() { "open" } else { "closed" },
        })
    }
}

fn difference(now: Spent, then: Spent) -> Spent {
    Spent {
        steps: now.steps.saturating_sub(then.steps),
        tool_calls: now.tool_calls.saturating_sub(then.tool_calls),
        usage: now.usage.since(then.usage),
        time: now.time.saturating_sub(then.time),
    }
}
