//! [`Quirk`]: how a server departs from its format, and how a request is changed to suit it.

use agent_http::{Endpoint, Refusal};
use serde_json::{Map, Value, json};

use super::{Api, json::list_of};

/// How servers say that they do not take a field.
const UNKNOWN: &[&str] = &["extra", "not support", "unsupported", "unrecognized", "unknown"];
/// The placeholder that Google documents for a call that has no signature.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quirk {
    /// It refuses this field, which a request can do without.
    Refuses(&'static str),
    /// It knows the first field only by the second name.
    Renames(&'static str, &'static str),
    /// It refuses the marks for a prompt cache.
    HasNoCache,
    /// DeepSeek wants reasoning on every reply in the history, even on one that had none.
    WantsReasoning,
    /// Gemini wants a signature on each step's first call, even on one that it did not make.
    WantsSignatures,
    /// Groq checks each call against its schema, and models write null for "left out".
    ChecksNulls,
    /// OpenAI refuses a reply limit below 16 tokens, which a nearly spent budget can produce.
    RefusesTinyLimit,
    /// It refuses a tool choice. Claude and DeepSeek take some choices and not others.
    RefusesToolChoice,
    /// It refuses reasoning that it wrote, as Claude may once earlier messages have been trimmed.
    RefusesReasoning,
    /// Claude binds its thinking to the messages before it. It can be told to drop what a trim has
    /// made stale, in place of refusing it.
    BindsReasoning,
    /// It cannot be told that, as when a gateway drops the header.
    RefusesBinding,
}

use Quirk::*;

pub(super) const NEW_REPLY_LIMIT: Quirk = Renames("max_tokens", "max_completion_tokens");

/// How to recognise each quirk: the refusal contains the first text, and any text in the list.
const SIGNS: &[(&str, &[&str], Quirk)] = &[
    ("stream_options", UNKNOWN, Refuses("stream_options")),
    ("encrypted", &["not supported"], Refuses("include")),
    ("max_tokens", UNKNOWN, NEW_REPLY_LIMIT),
    ("max_completion_tokens", UNKNOWN, Renames("max_completion_tokens", "max_tokens")),
    ("\"seed\"", &["extra_forbidden"], Renames("seed", "random_seed")),
    ("cache_control", UNKNOWN, HasNoCache),
    ("reasoning_content", &["passed back", "missing"], WantsReasoning),
    ("thought_signature", &["missing"], WantsSignatures),
    ("max_output_tokens", &[">= 16"], RefusesTinyLimit),
    ("tool choice is required", &[""], RefusesToolChoice),
    ("tool_use_failed", &["null"], ChecksNulls),
    (
        "tool_choice",
        &["extra", "support", "unrecognized", "unknown", "thinking"],
        RefusesToolChoice,
    ),
    ("block_binding", UNKNOWN, RefusesBinding),
    ("thinking", &["bound to a different conversation"], BindsReasoning),
    ("thinking", &["signature", "cannot be modified", "invalid `data`"], RefusesReasoning),
    ("encrypted", &["invalid_encrypted_content", "could not be"], RefusesReasoning),
    ("rs_", &["not found", "without its required"], RefusesReasoning),
];

impl Quirk {
    /// The first quirk that `refusal` shows, of those that are not yet `known`.
    pub fn shown_by(refusal: &Refusal, api: Api, known: &[Self]) -> Option<Self> {
        // What the model wrote may hold any words.
        let mut body = refusal.body.clone();
        body.pointer_mut("/error/failed_generation").into_iter().for_each(|it| *it = "".into());
        let said = body.to_string().to_lowercase();
        let fits = |(subject, complaints, quirk): &&(&str, &[&str], Self)| {
            said.contains(subject)
                && complaints.iter().any(|words| said.contains(words))
                && !known.contains(quirk)
                && (api == Api::Chat
                    || !matches!(quirk, Renames(..) | WantsReasoning | WantsSignatures))
                && (api == Api::Messages || *quirk != BindsReasoning)
        };
        let sign =
            SIGNS.iter().find(fits).filter(|_| matches!(refusal.status, 200 | 400 | 404 | 422));
        sign.map(|&(.., quirk)| quirk)
    }

    /// Whether it holds for every request to the server, and not only for the one that was refused.
    pub fn lasts(self) -> bool {
        !matches!(self, RefusesTinyLimit | RefusesToolChoice | RefusesReasoning)
    }

    pub fn with_headers(self, endpoint: Endpoint) -> Endpoint {
        match self {
            BindsReasoning => {
                endpoint.with_header("anthropic-beta", "thinking-binding-controls-2026-08-01")
            }
            _ => endpoint,
        }
    }

    pub fn suit(self, body: &mut Map<String, Value>) {
        match self {
            Refuses(field) => drop(body.shift_remove(field)),
            Renames(field, name) => {
                if let Some(value) = body.shift_remove(field) {
                    body.entry(name).or_insert(value);
                }
            }
            HasNoCache => {
                body.shift_remove("cache_control");
                for block in items(body, "system").filter_map(Value::as_object_mut) {
                    block.shift_remove("cache_control");
                }
            }
            WantsReasoning => {
                let replies = items(body, "messages").filter(|it| it["role"] == "assistant");
                for reply in replies.filter_map(Value::as_object_mut) {
                    reply.entry("reasoning_content").or_insert("".into());
                }
            }
            WantsSignatures => {
                let calls =
                    items(body, "messages").filter_map(|it| it.pointer_mut("/tool_calls/0"));
                for call in calls.filter_map(Value::as_object_mut) {
                    let google = json!({"thought_signature": NO_SIGNATURE});
                    call.entry("extra_content").or_insert(json!({"google": google}));
                }
            }
            ChecksNulls => items(body, "tools").for_each(allow_nulls),
            RefusesTinyLimit => drop(body.insert("max_output_tokens".into(), 16.into())),
            RefusesToolChoice => {
                // The model must not call a tool, so offer it none.
                let choice = body.shift_remove("tool_choice").unwrap_or_default();
                if choice == "none" || choice["type"] == "none" {
                    body.shift_remove("tools");
                }
            }
            BindsReasoning => {
                let thinking = body.entry("thinking").or_insert(Value::Null);
                if thinking.is_null() {
                    *thinking = json!({"type": "adaptive"});
                }
                if thinking.is_object() && thinking["type"] != "disabled" {
                    thinking["block_binding"] = json!({"prefix_mismatch_behavior": "drop_block"});
                }
            }
            RefusesBinding => {
                let thinking = body.get_mut("thinking").and_then(Value::as_object_mut);
                thinking.into_iter().for_each(|it| drop(it.shift_remove("block_binding")));
            }
            // Nothing to change here: the messages are written without their reasoning.
            RefusesReasoning => {}
        }
    }
}

fn items<'a>(body: &'a mut Map<String, Value>, field: &str) -> impl Iterator<Item = &'a mut Value> {
    body.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Lets each optional property be null, at any depth of `schema`.
fn allow_nulls(schema: &mut Value) {
    let required = schema["required"].clone();
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for (name, property) in properties {
            if property["type"].is_string() && !list_of(&required).contains(&json!(name)) {
                property["type"] = json!([property["type"], "null"]);
                if let Some(Value::Array(choices)) = property.get_mut("enum") {
                    choices.push(Value::Null);
                }
            }
        }
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(allow_nulls),
        Value::Array(items) => items.iter_mut().for_each(allow_nulls),
        _ => {}
    }
}
