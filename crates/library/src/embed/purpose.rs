//! What a text is embedded for.

/// Some models embed a question differently from the text that answers it.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Purpose {
    Document,
    Query,
}
