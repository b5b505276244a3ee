//! OpenAI's Responses format. A conversation is a list of items: messages, reasoning, calls and
//! their outputs.

mod reply;
mod request;
mod stream;

pub(super) use self::{
    reply::{failure, read},
    request::write,
    stream::Events,
};
