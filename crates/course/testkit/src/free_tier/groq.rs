//! Groq's free tier.
//!
//! A request is let in only if its prompt and the whole limit on its reply fit. Groq does not say
//! whether it gives back what the reply does not use. Here the minute is charged all of it, and
//! the day only what was used.

use serde_json::{Value, json};

use super::{
    Rules, Tally,
    allowance::{Allowance, DAY, MINUTE},
    written::{Script, messages, prompt_tokens, reply_limit},
};
use crate::{Reply, Request};

const UPGRADE: &str =
    "Need more tokens? Upgrade to Dev Tier today at https://console.groq.com/settings/billing";
const TPM: &str = "tokens per minute (TPM)";

pub(super) struct Groq {
    minute_tokens: Allowance,
    minute_requests: Allowance,
    day_tokens: Allowance,
    day_requests: Allowance,
}

impl Rules for Groq {
    fn answer(
        &mut self,
        request: &Request,
        script: &mut Script,
        tally: &mut Tally,
    ) -> Result<Reply, Reply> {
        let outcome =
            self.admit(request, tally).and_then(|()| self.generate(request, script, tally));
        let Allowance { limit, .. } = self.minute_tokens;
        let left = limit.saturating_sub(self.minute_tokens.used(tally.waited));
        let with_headers = |reply: Reply| {
            (reply.header("x-ratelimit-limit-tokens", &limit.to_string()))
                .header("x-ratelimit-remaining-tokens", &left.to_string())
        };
        outcome.map(with_headers).map_err(with_headers)
    }
}

impl Groq {
    pub fn new() -> Self {
        Self {
            minute_tokens: Allowance::new(8_000, MINUTE),
            minute_requests: Allowance::new(30, MINUTE),
            day_tokens: Allowance::new(200_000, DAY),
            day_requests: Allowance::new(1_000, DAY),
        }
    }

    fn admit(&mut self, request: &Request, tally: &mut Tally) -> Result<(), Reply> {
        if let Some(at) =
            messages(request).iter().position(|it| it.get("reasoning_content").is_some())
        {
            let message = format!("'messages.{at}' : property 'reasoning_content' is unsupported");
            let error = json!({"message": message, "type": "invalid_request_error"});
            return Err(Reply::status(400, json!({"error": error})));
        }
        let (now, model) = (tally.waited, request.body["model"].as_str().unwrap_or_default());
        let tokens = prompt_tokens(request) + reply_limit(request).unwrap_or(0);
        let whose = format!("for model `{model}` in organization `org_0` service tier `on_demand`");
        let refusal = |status, message: String| {
            let error =
                json!({"message": message, "type": "tokens", "code": "rate_limit_exceeded"});
            Reply::status(status, json!({"error": error}))
        };
        let Allowance { limit, .. } = self.minute_tokens;
        if tokens > limit {
            return Err(refusal(
                413,
                format!(
                    "Request too large {whose} on {TPM}: Limit {limit}, Requested {tokens}, \
                 please reduce your message size and try again. {UPGRADE}"
                ),
            ));
        }
        for (name, allowance, amount) in [
            ("tokens per day (TPD)", &self.day_tokens, tokens),
            ("requests per day (RPD)", &self.day_requests, 1),
            (TPM, &self.minute_tokens, tokens),
            ("requests per minute (RPM)", &self.minute_requests, 1),
        ] {
            let Some(wait) = allowance.wait_for(amount, now) else { continue };
            let (limit, used, seconds) = (allowance.limit, allowance.used(now), wait.as_secs_f64());
            let refusal = refusal(
                429,
                format!(
                    "Rate limit reached {whose} on {name}: Limit {limit}, Used {used}, \
                 Requested {amount}. Please try again in {seconds:.2}s. {UPGRADE}"
                ),
            );
            if name.contains("day") {
                return Err(refusal.header("retry-after", &seconds.ceil().to_string()));
            }
            tally.waited += wait;
            return Err(refusal.header("retry-after", "0.001"));
        }
        self.minute_tokens.take(tokens, now);
        self.minute_requests.take(1, now);
        self.day_requests.take(1, now);
        Ok(())
    }

    /// Groq reads each call before it passes it on, and answers 400 if it cannot.
    fn generate(
        &mut self,
        request: &Request,
        script: &mut Script,
        tally: &mut Tally,
    ) -> Result<Reply, Reply> {
        let written = script.write(request, tally)?;
        self.day_tokens.take(written.tokens, tally.waited);
        let failed = |message: &str, attempt: Value| {
            let error = json!({
                "message": message, "type": "invalid_request_error",
                "code": "tool_use_failed", "failed_generation": attempt,
            });
            Ok(Reply::status(400, json!({"error": error})))
        };
        if let Some(Value::Object(call)) = written.cut_call().map(|call| &call["function"]) {
            let (name, arguments) = (&call["name"], call["arguments"].as_str().unwrap());
            let attempt = format!(r#"{{"name": {name}, "arguments": {arguments}}}"#);
            return failed("Failed to parse tool call arguments as JSON", attempt.into());
        }
        let choice = &request.body["tool_choice"];
        if (choice == "required" || choice.is_object())
            && written.message["tool_calls"][0].is_null()
        {
            let message = "Tool choice is required, but model did not call a tool";
            return failed(message, written.message["content"].clone());
        }
        Ok(written.into_reply(request))
    }
}
