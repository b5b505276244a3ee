//! What `agent-http` needs to know about a request to a model, and about a model's errors.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use agent_http::{Assembler, Diagnosis, Piece, Protocol, RefusalKind};
use parking_lot::Mutex;
use serde_json::Value;

use super::{
    Api, chat, entry,
    json::{list_of, text_of},
    limits::Limits,
    responses,
};
use crate::{Message, Request};

const NO_TOOLS: &[&str] =
    &["does not support tools", "support tool use", "--jinja", "--enable-auto-tool-choice"];
/// Groq's models without vision say only that the content must be a string.
const NO_IMAGES: &[&str] =
    &["image", "multimodal", "multi-modal", "must be a string", "after role"];

pub(super) struct Exchange<'a> {
    pub api: Api,
    pub request: Request<'a>,
    /// The estimated size of the request.
    pub prompt_tokens: u64,
    pub limits: &'a Mutex<Limits>,
    /// Whether any text has been shown, after which the model must not be asked again.
    pub has_shown: AtomicBool,
}

impl Protocol for Exchange<'_> {
    fn gist(&self, _: &Value) -> Value {
        entry::gist(self.request.messages)
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        self.api.assembler()
    }

    fn show(&self, piece: Piece) {
        match piece.call {
            Some(name) => self.request.show_call(&name, &piece.text),
            None => {
                self.has_shown.fetch_or(self.request.is_streamed(), Relaxed);
                self.request.show(&piece.text);
            }
        }
    }

    fn sending(&self) {
        self.request.count_tries(1);
    }

    fn not_served(&self) {
        self.request.count_tries(-1);
    }

    fn heed<'a>(&self, header: &dyn Fn(&str) -> Option<&'a str>) {
        self.limits.lock().learn_from_headers(header);
    }

    fn diagnose(&self, status: u16, reply: &Value) -> Option<Diagnosis> {
        let found = |kind, advice| Some(Diagnosis { kind, advice, message: None });
        let code = &reply["error"]["code"];
        if code == "tool_use_failed" || code == "output_parse_failed" {
            return found(RefusalKind::ToolCall, "Ask again.");
        }
        if let message @ Some(_) = chat::failure(reply).or_else(|| responses::failure(reply)) {
            let advice = "The reply is incomplete, so there is no answer. Ask again.";
            return Some(Diagnosis { kind: RefusalKind::Unfinished, advice, message });
        }
        if status == 429 && tokens_a_minute(reply).is_some_and(|tokens| self.prompt_tokens > tokens)
        {
            let advice = "Waiting cannot help. Send less at once, or use a larger plan.";
            return found(RefusalKind::TooBig, advice);
        }
        let said = match status {
            200 => reply["error"].to_string().to_lowercase(),
            400 | 404 | 422 | 500 => reply.to_string().to_lowercase(),
            _ => return None,
        };
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
        if says(&["reasoning_effort"]) && says(&["tools"]) {
            let advice = "Set the reasoning effort to none, or speak the Responses API to it.";
            found(RefusalKind::ReasoningEffort, advice)
        } else if says(&["output limit was reached"]) {
            found(RefusalKind::CutOff, "Allow a longer reply.")
        } else if says(NO_TOOLS) {
            let advice = "Name a model that has tools, or start llama.cpp with --jinja, \
                or vLLM with --enable-auto-tool-choice and --tool-call-parser.";
            found(RefusalKind::NoTools, advice)
        } else if says(NO_IMAGES) && self.request.messages.iter().any(Message::is_image) {
            let advice = "The model cannot see images, or cannot take this one. \
                Name a model with vision, or send another image or none.";
            found(RefusalKind::Image, advice)
        } else {
            None
        }
    }
}

/// Gemini says to wait even if one request is over a whole minute's allowance, which it names.
fn tokens_a_minute(reply: &Value) -> Option<u64> {
    let mut quotas =
        list_of(&reply["error"]["details"]).iter().flat_map(|it| list_of(&it["violations"]));
    let is_it =
        |quota: &&Value| text_of(&quota["quotaId"]).contains("InputTokensPerModelPerMinute");
    text_of(&quotas.find(is_it)?["quotaValue"]).parse().ok().filter(|&tokens| tokens > 0)
}
