//! BERT, the kind of network that reads a whole text at once. [`WordPiece`] turns a text into ids,
//! and [`MiniLm`], the embedding model, turns those into a vector. The judge in `agent-local` is
//! built from the same [`Layer`].
//!
//! The `tokenizers` and `rten` crates can run MiniLM too, but each adds a minute to a first build.
//! This is a crate apart so that the dev profile can optimise it.

mod layer;
mod minilm;
mod onnx;
mod steps;
mod word_piece;

pub use layer::{Head, Layer};
pub use minilm::MiniLm;
pub use steps::{Linear, Norm, Weights, gelu, softmax};
pub use word_piece::{END, START, WordPiece};

/// Why a model cannot be loaded or run.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
