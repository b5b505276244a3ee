//! [`Output`]: a tool's result, as text for the model and as data for code.

use serde_json::Value;

use crate::{Image, Passage};

/// What a tool returns. Most tools return only text, which converts into this.
///
/// The model reads the text. Code reads the other fields, and never has to parse the text.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// What the model reads.
    pub text: String,
    /// The parts of documents that the text shows. An answer can be checked against them.
    pub passages: Vec<Passage>,
    /// Pictures for the model to look at.
    pub images: Vec<Image>,
    /// The result as JSON, if the tool gives it.
    pub data: Option<Value>,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Output {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// The text shows each passage under its page's title.
impl From<Vec<Passage>> for Output {
    fn from(passages: Vec<Passage>) -> Self {
        let shown: Vec<String> = passages.iter().map(ToString::to_string).collect();
        Self { passages, ..shown.join("\n\n").into() }
    }
}
