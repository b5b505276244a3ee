//! Lenient reading of a server's JSON, in which any field may be missing or of another type.

use serde_json::{Map, Value};

use crate::{Reply, ToolCall};

/// A reply, and the fields of it that must be sent back to the model that wrote it.
pub(super) type Reading = (Reply, Map<String, Value>);

pub(super) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn count_of(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// The arguments may be an object, or a string that holds one.
pub(super) fn call_of(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
    ToolCall { id: text_of(id).into(), ..ToolCall::new(text_of(name), arguments) }
}

/// Removes null fields. Some servers send nulls, but refuse them in a request.
pub(super) fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
    object
}
