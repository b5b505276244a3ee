//! The flags that open a document store, for the lessons that have one.
//!
//! It is apart from `lesson` so that the other lessons compile no driver or model runtime.
//! Everything that it prints goes to stderr.

mod progress;
mod samples;
mod search_flags;
mod store_flags;

pub use search_flags::SearchFlags;
pub use store_flags::StoreFlags;
