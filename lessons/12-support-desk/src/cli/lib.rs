//! The program in the folder above, as a library. Lesson 14 uses its tools and its database.

#![allow(missing_docs, reason = "it is written as a program")]

#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;

pub use program::*;
