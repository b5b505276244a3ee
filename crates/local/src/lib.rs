//! A small language model that runs in the process, on the processor, with no key or server.
//!
//! It is IBM's Granite 4.0 with 350 million parameters. It makes well-formed tool calls, and it is
//! often wrong: use it to learn and to test, and a larger model for answers that matter.
//!
//! [`Loader::load`] gives a [`Local`], which [`agent_loop::Model::from_backend`] takes.
//! `examples/ask.rs` is a whole program. Unoptimised, the model is too slow to use: build with
//! `--release`, or copy the profiles that `docs/local-model.md` lists.

// Finding and reading a model.
mod config;
mod files;
mod loader;
mod weights;

// From tokens to the next token.
mod engine;
mod matrix;
mod memory;
mod network;
mod sampler;

// From a conversation to tokens, and from tokens to a reply.
mod draft;
mod local;
mod template;

mod error;

pub use error::Error;
pub use files::DEFAULT_MODEL;
pub use loader::Loader;
pub use local::Local;
