//! all-MiniLM-L6-v2, the embedding model: [`WordPiece`] turns a text into ids, and [`Network`] turns
//! those into a vector.
//!
//! The `tokenizers` and `rten` crates can do both, but each adds a minute to a first build. This is
//! a crate apart so that the dev profile can optimise it.

mod network;
mod weights;
mod word_piece;

pub use network::Network;
pub use word_piece::{END, START, WordPiece};

/// Why the model cannot be loaded or run.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
