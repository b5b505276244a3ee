//! What this crate needs to be told about one particular API.

use serde_json::{Value, json};

use crate::RefusalKind;

/// How one request and its reply are to be read, for [`Http::post_with`](crate::Http::post_with).
/// The defaults suit a plain JSON service.
pub trait Protocol: Sync {
    /// The part of `request` that its reply depends on, as an object. A recording keeps this, and
    /// a replay compares it. By default it is every field but the name of a model.
    fn gist(&self, request: &Value) -> Value {
        let mut fields = request.as_object().cloned().unwrap_or_default();
        fields.shift_remove("model");
        fields.into()
    }

    /// What puts a streamed reply together. By default the reply is `{"events": […]}`.
    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Vec::new())
    }

    /// Takes the next piece of a streamed reply's text.
    fn show(&self, _text: &str) {}

    /// Recognises a failure that only this API has. It is called for every reply, whatever the
    /// status.
    fn diagnose(&self, _status: u16, _reply: &Value) -> Option<Diagnosis> {
        None
    }
}

/// Builds a whole reply from the events of a stream.
pub trait Assembler: Send {
    /// Takes the next event, and returns the text that it adds.
    fn add(&mut self, event: Value) -> String;

    /// Whether the service has said that nothing more will come.
    fn is_over(&self) -> bool;

    /// The reply as it would have been unstreamed, or `None` if it broke off.
    /// `has_end_mark` says whether the stream ended with `[DONE]`.
    fn finish(self: Box<Self>, has_end_mark: bool) -> Option<Value>;
}

/// What a [`Protocol`] makes of a failure.
#[derive(Debug)]
pub struct Diagnosis {
    /// What the failure means.
    pub kind: RefusalKind,
    /// The next step.
    pub advice: &'static str,
    /// The cause, if the reply has it in an unusual place.
    pub message: Option<String>,
}

pub(crate) struct PlainJson;

impl Protocol for PlainJson {}

impl Assembler for Vec<Value> {
    fn add(&mut self, event: Value) -> String {
        self.push(event);
        String::new()
    }

    fn is_over(&self) -> bool {
        false
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Value> {
        Some(json!({"events": *self}))
    }
}
