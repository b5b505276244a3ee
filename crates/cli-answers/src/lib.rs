//! For a program that checks answers: the judge that the flags choose, and the printing.
//!
//! It is apart from `agent-cli` so that other programs do not compile the check.

mod choose;
mod recorded;
pub mod show;

pub use choose::{judge, model_and_judge, question, recipe};
