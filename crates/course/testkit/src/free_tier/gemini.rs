//! Gemini's free tier, through its chat endpoint.

use std::time::Duration;

use serde_json::{Value, json};

use super::{
    Rules, Tally,
    allowance::MINUTE,
    written::{Script, messages, prompt_tokens},
};
use crate::{Reply, Request};

const TOKENS_A_MINUTE: u64 = 250_000;

/// When each request was let in, and the tokens of its prompt.
#[derive(Default)]
pub(super) struct Gemini(Vec<(Duration, u64)>);

impl Rules for Gemini {
    fn answer(
        &mut self,
        request: &Request,
        script: &mut Script,
        tally: &mut Tally,
    ) -> Result<Reply, Reply> {
        let mut first_calls = messages(request).iter().filter_map(|it| it.pointer("/tool_calls/0"));
        if first_calls.any(|call| call["extra_content"]["google"]["thought_signature"].is_null()) {
            let message = "Function call is missing a thought_signature in functionCall parts.";
            return Err(error(400, "INVALID_ARGUMENT", message, json!([])));
        }
        self.admit(request, tally)?;
        let mut written = script.write(request, tally)?;
        if written.cut_call().is_some() {
            written.message = json!({"role": "assistant"});
        }
        if let Some(call) = written.message.pointer_mut("/tool_calls/0") {
            call["extra_content"] = json!({"google": {"thought_signature": "signed"}});
        }
        Ok(written.into_reply(request))
    }
}

impl Gemini {
    fn admit(&mut self, request: &Request, tally: &mut Tally) -> Result<(), Reply> {
        let (model, tokens) =
            (request.body["model"].as_str().unwrap_or_default(), prompt_tokens(request));
        let (a_minute, a_day) = if model.contains("flash-lite") { (15, 500) } else { (5, 20) };
        let recent = Vec::from_iter(self.0.iter().filter(|(at, _)| *at + MINUTE > tally.waited));
        let (id, metric, limit) = if self.0.len() as u64 >= a_day {
            ("GenerateRequestsPerDayPerProjectPerModel", "requests", a_day)
        } else if recent.iter().map(|(_, tokens)| tokens).sum::<u64>() + tokens > TOKENS_A_MINUTE {
            ("GenerateContentInputTokensPerModelPerMinute", "input_token_count", TOKENS_A_MINUTE)
        } else if recent.len() as u64 >= a_minute {
            ("GenerateRequestsPerMinutePerProjectPerModel", "requests", a_minute)
        } else {
            self.0.push((tally.waited, tokens));
            return Ok(());
        };
        let wait = recent.first().map_or(MINUTE, |(at, _)| *at + MINUTE - tally.waited);
        tally.waited += wait;
        let metric =
            format!("generativelanguage.googleapis.com/generate_content_free_tier_{metric}");
        let message = format!(
            "You exceeded your current quota, please check your plan and billing details. \n\
             * Quota exceeded for metric: {metric}, limit: {limit}, model: {model}\n\
             Please retry in {}s.",
            wait.as_secs_f64()
        );
        let quota = json!({"quotaMetric": metric, "quotaId": format!("{id}-FreeTier"), "quotaValue": limit.to_string()});
        let details = json!([
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [quota]},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.001s"},
        ]);
        Err(error(429, "RESOURCE_EXHAUSTED", &message, details))
    }
}

fn error(code: u16, status: &str, message: &str, details: Value) -> Reply {
    let error = json!({"code": code, "message": message, "status": status, "details": details});
    Reply::status(code, json!([{"error": error}]))
}
