//! OpenAI's Chat Completions format, which most servers speak.

mod reply;
mod request;
mod stream;

pub(super) use self::{
    reply::{completion, failure, read, read_usage},
    request::write,
    stream::Chunks,
};
