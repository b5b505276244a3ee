//! Anthropic's Messages format. Messages alternate between the user and the model, and each is a
//! list of blocks: text, images, thinking, calls and their results.

mod reply;
mod request;
mod stream;

pub(super) use self::{reply::read, request::write, stream::Events};
