//! A small language model that runs in the process, on the processor, with no key or server.
//!
//! It is IBM's Granite 4.0 with 350 million parameters. It makes well-formed tool calls, and it is
//! often wrong: use it to learn and to test, and a larger model for answers that matter.
//!
//! A [`Loader`] says which model to load, and how. It gives a [`Local`], which is a
//! [`Backend`](agent_loop::Backend) like any other.
//!
//! ```no_run
//! use agent_local::Loader;
//! use agent_loop::{Agent, Model};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // The first run downloads 712 MB.
//! let local = Loader::default().load(|_bytes, _total| {}).await?;
//! let agent = Agent::new(Model::from_backend(local), "Answer briefly.", []);
//! println!("{:?}", agent.run("What is a derailleur?").await?.answer());
//! # Ok(()) }
//! ```
//!
//! A request goes through `template` to become tokens, `engine` has `network` and `sampler` write
//! more of them, and `draft` reads those as text and calls. `local` joins the three steps.
//!
//! That model cannot tell whether a page supports a claim. [`Entailment`] is a second one, which can.
//!
//! Unoptimised, the model is too slow to use: build with `--release`, or copy the profiles that
//! `docs/local-model.md` lists.

// Finding and reading a model.
mod config;
mod files;
mod loader;
mod weights;

// From tokens to the next token.
mod cores;
mod engine;
mod matrix;
mod memory;
mod network;
mod sampler;

// From a conversation to tokens, and from tokens to a reply.
mod draft;
mod local;
mod template;

// The judge.
mod deberta;
mod entailment;

mod error;

pub use entailment::Entailment;
pub use error::Error;
pub use files::DEFAULT_MODEL;
pub use loader::Loader;
pub use local::Local;
