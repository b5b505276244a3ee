//! Help for tests and for the exercises' checks: a loopback server, scripted chat replies, a way
//! to run a lesson, and assertions that a learner can read.
//!
//! Test-only crates are ordinary dependencies of this one. That way they are in the same feature
//! set for `run` as for `test`, and neither makes Cargo compile anything again.

pub mod chat;
mod expect;
mod process;
mod property;
mod recorded;
mod server;

pub use expect::{expect_contains, expect_eq, expect_lacks};
pub use process::{Lesson, Outcome, lesson};
pub use property::{any_json, seeded};
pub use recorded::{replies_in, wire};
pub use server::{Reply, Request, Server};
pub use {proptest, tempfile};
