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

    /// Takes the next piece of a streamed reply.
    fn show(&self, _piece: Piece) {}

    /// A try is about to be sent. The service may charge for it, even if it is cancelled.
    fn sending(&self) {}

    /// That try has failed, and [was not served](crate::Error::may_have_been_served).
    fn not_served(&self) {}

    /// Reads any of a live reply's headers, whatever its status. `header` looks one up by name.
    fn heed<'a>(&self, _header: &dyn Fn(&str) -> Option<&'a str>) {}

    /// Recognises a failure that only this API has. It is called for every reply, whatever the
    /// status.
    fn diagnose(&self, _status: u16, _reply: &Value) -> Option<Diagnosis> {
        None
    }
}

/// Builds a whole reply from the events of a stream.
pub trait Assembler: Send {
    /// Takes the next event, and returns what it adds that can be shown.
    fn add(&mut self, event: Value) -> Vec<Piece>;

    /// Whether the service has said that nothing more will come.
    fn is_over(&self) -> bool;

    /// The reply as it would have been unstreamed, or `None` if it broke off.
    /// `has_end_mark` says whether the stream ended with `[DONE]`.
    fn finish(self: Box<Self>, has_end_mark: bool) -> Option<Value>;
}

/// A piece of a streamed reply.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Piece {
    /// The tool, if this is a piece of a call's arguments and not of the reply's text.
    pub call: Option<String>,
    /// The piece itself. A call's first piece is empty, which tells it from the call before.
    pub text: String,
}

impl Piece {
    /// A piece of the reply's text, unless it is empty.
    pub fn of_text(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self { call: None, text: text.into() })
    }

    /// The start of a call.
    pub fn call_of(tool: &str) -> Self {
        Self { call: Some(tool.into()), text: String::new() }
    }

    /// A piece of the newest call's arguments, unless it is empty.
    pub fn of_arguments(tool: &str, text: &str) -> Option<Self> {
        Some(Self { call: Some(tool.into()), ..Self::of_text(text)? })
    }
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
    fn add(&mut self, event: Value) -> Vec<Piece> {
        self.push(event);
        Vec::new()
    }

    fn is_over(&self) -> bool {
        false
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Value> {
        Some(json!({"events": *self}))
    }
}
