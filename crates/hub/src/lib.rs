//! Pinned, checked downloads of a model's files into the Hugging Face cache.
//!
//! A [`Pinned`] file is named by its commit and its hash, so every machine gets the same bytes.
//! [`Hub::fetch`] downloads it once, to where Hugging Face's own clients look too.

mod error;
mod hub;
mod pinned;

pub use error::Error;
pub use hub::Hub;
pub use pinned::Pinned;
