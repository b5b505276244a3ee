//! Ollama, which has no allowance and a small context window.

use serde_json::{Value, json};

use super::{
    Rules, Tally,
    written::{Script, messages, prompt_tokens},
};
use crate::{Reply, Request};

pub(super) struct Ollama {
    pub window: u64,
    /// The model that is in memory.
    pub loaded: Option<Value>,
}

impl Rules for Ollama {
    fn answer(
        &mut self,
        request: &Request,
        script: &mut Script,
        tally: &mut Tally,
    ) -> Result<Reply, Reply> {
        if request.path == "/api/ps" {
            let list = |name| json!({"name": name, "model": name, "context_length": self.window});
            return Ok(Reply::json(
                &json!({"models": Vec::from_iter(self.loaded.iter().map(list))}),
            ));
        }
        self.loaded = Some(request.body["model"].clone());
        if request.path == "/api/generate" {
            return Ok(Reply::json(&json!({"response": "", "done": true, "done_reason": "load"})));
        }
        let mut calls =
            messages(request).iter().filter_map(|it| it["tool_calls"].as_array()).flatten();
        let is_json = |text: &Value| text.as_str().is_some_and(|it| it.parse::<Value>().is_ok());
        if !calls.all(|call| is_json(&call["function"]["arguments"])) {
            let error = json!({"message": "invalid tool call arguments", "type": "invalid_request_error", "code": null});
            return Err(Reply::status(400, json!({"error": error})));
        }
        // It keeps the system prompt and the newest message, and drops the oldest of the others.
        let mut kept = request.clone();
        tally.truncated += u64::from(prompt_tokens(request) > self.window);
        while prompt_tokens(&kept) > self.window
            && let Some(oldest) = messages(&kept).iter().position(|it| it["role"] != "system")
            && oldest + 1 < messages(&kept).len()
        {
            kept.body["messages"].as_array_mut().unwrap().remove(oldest);
        }
        let mut written = script.write(&kept, tally)?;
        if written.cut_call().is_some() {
            written.message = json!({"role": "assistant", "content": ""});
        }
        Ok(written.into_reply(request))
    }
}
