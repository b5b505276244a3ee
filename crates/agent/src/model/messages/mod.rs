//! Anthropic's Messages format. The user and the model take turns, and each turn is a list of
//! blocks: text, images, thinking, calls and their results.

mod reply;
mod request;
mod stream;

pub(super) use self::{reply::read, request::write, stream::Events};
