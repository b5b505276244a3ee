//! OpenAI's Chat Completions format, which most servers speak.

mod reply;
mod request;
mod stream;

pub(super) use self::{
    reply::{completion, failure, read, read_usage},
    request::write,
    stream::Chunks,
};

/// DeepSeek and OpenRouter want these back. Groq and Mistral, which never send them, refuse them.
const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning_details"];
