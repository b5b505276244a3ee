//! What the lessons that check answers share: the judge that the flags choose, and the printing.
//!
//! It is apart from `lesson` so that the other lessons do not compile the check.

mod choose;
mod recorded;
pub mod show;

pub use choose::{judge, model_and_judge, question, recipe};
