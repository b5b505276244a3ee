//! The program in the folder above, as a library, for this lesson's command line and for lesson 14.

#![allow(missing_docs, reason = "it is written as a program")]

pub mod place;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;

pub use program::*;
