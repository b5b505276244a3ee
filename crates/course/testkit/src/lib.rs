//! Help for tests and for the exercises' checks.
//!
//! ```
//! use std::{io::Write, net::TcpStream};
//!
//! use testkit::{Server, chat, expect_contains};
//!
//! let server = Server::start([chat::answer("Hello.")]);
//!
//! // A test would give `server.url()` to `Model::at`. Any client will do.
//! let mut client = TcpStream::connect(server.url().trim_start_matches("http://"))?;
//! client.write_all(b"POST /chat HTTP/1.1\r\ncontent-length: 2\r\n\r\n{}")?;
//!
//! expect_contains("the reply", "Hello.", &std::io::read_to_string(client)?);
//! assert_eq!(server.requests()[0].path, "/chat");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Play a service, or one of its faults | [`Server`], [`Reply`] |
//! | Play a model | [`chat`], [`Server::model`] for any format, or [`replies_in`] for real replies |
//! | Play Groq, Gemini or Ollama, with their free limits | [`FreeTier`] |
//! | Run a lesson's binary | [`lesson()`] |
//! | Fail in words that a learner can read | [`expect_eq`], [`expect_contains`], [`expect_lacks`] |
//! | Test a property | [`seeded`], [`any_json`] |
//!
//! Test-only crates are ordinary dependencies of this one. That way they are in the same feature
//! set for `run` as for `test`, and neither makes Cargo compile anything again.

pub mod chat;
mod expect;
mod formats;
mod free_tier;
mod mongod;
mod process;
mod property;
mod recorded;
mod server;

pub use expect::{expect_contains, expect_eq, expect_lacks};
pub use formats::APIS;
pub use free_tier::{FreeTier, Service, Tally};
pub use mongod::Mongod;
pub use process::{Lesson, Outcome, lesson};
pub use property::{any_json, seeded};
pub use recorded::{replies_in, wire};
pub use server::{Reply, Request, Server};
pub use {proptest, tempfile};
