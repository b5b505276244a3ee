//! What `agent-http` needs to know about a request to a model, and about a model's errors.

use agent_http::{Assembler, Diagnosis, Piece, Protocol, RefusalKind};
use serde_json::Value;

use super::{Api, chat, entry, responses};
use crate::{Message, Request};

const NO_TOOLS: &[&str] =
    &["does not support tools", "support tool use", "--jinja", "--enable-auto-tool-choice"];
/// Groq's models without vision say only that the content must be a string.
const NO_IMAGES: &[&str] =
    &["image", "multimodal", "multi-modal", "must be a string", "after role"];

pub(super) struct Exchange<'a>(pub Api, pub Request<'a>);

impl Protocol for Exchange<'_> {
    fn gist(&self, _: &Value) -> Value {
        entry::gist(self.1.messages)
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        self.0.assembler()
    }

    fn show(&self, piece: Piece) {
        match piece.call {
            Some(name) => self.1.show_call(&name, &piece.text),
            None => self.1.show(&piece.text),
        }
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
        } else if says(NO_IMAGES) && self.1.messages.iter().any(Message::is_image) {
            let advice = "The model cannot see images, or cannot take this one. \
                Name a model with vision, or send another image or none.";
            found(RefusalKind::Image, advice)
        } else {
            None
        }
    }
}
